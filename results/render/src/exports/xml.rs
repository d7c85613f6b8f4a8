//! Writes XML in which any name is harmless.

use std::fmt::Display;
use std::io::{self, Write};

use ducat_text::printable;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesStart, BytesText, Event};

pub(crate) type Attribute<'a> = (&'a str, &'a dyn Display);

/// It does not indent, since GitLab limits a report's size.
pub(crate) struct Xml<'w>(Writer<&'w mut dyn Write>);

impl<'w> Xml<'w> {
    pub fn document(
        out: &'w mut dyn Write,
        doctype: Option<&str>,
        root: impl FnOnce(&mut Self) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut xml = Self(Writer::new(out));
        xml.0.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        if let Some(doctype) = doctype {
            xml.0.write_event(Event::DocType(BytesText::from_escaped(doctype)))?;
        }
        root(&mut xml)?;
        writeln!(xml.0.get_mut())
    }

    pub fn element(
        &mut self,
        name: &str,
        attributes: &[Attribute],
        children: impl FnOnce(&mut Self) -> io::Result<()>,
    ) -> io::Result<()> {
        let start = tag(name, attributes);
        self.0.write_event(Event::Start(start.borrow()))?;
        children(self)?;
        self.0.write_event(Event::End(start.to_end()))
    }

    pub fn leaf(&mut self, name: &str, attributes: &[Attribute]) -> io::Result<()> {
        self.0.write_event(Event::Empty(tag(name, attributes)))
    }

    pub fn text(&mut self, text: &str) -> io::Result<()> {
        self.0.write_event(Event::Text(BytesText::new(&legal(text))))
    }
}

fn tag<'n>(name: &'n str, attributes: &[Attribute]) -> BytesStart<'n> {
    let mut tag = BytesStart::new(name);
    for (key, value) in attributes {
        tag.push_attribute((*key, legal(&value.to_string()).as_str()));
    }
    tag
}

/// XML 1.0 has no way at all to write most control characters, or these two.
fn legal(text: &str) -> String {
    printable(text).replace('\u{fffe}', r"\u{fffe}").replace('\u{ffff}', r"\u{ffff}")
}

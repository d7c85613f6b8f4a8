//! Writes Graphviz's language.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Write};

use super::{Arrangement, Drawing, Row, legible};

/// The colours are those of `style.css` on a light page.
pub(crate) const BLUE: Attribute = Attribute::word("color", "\"#0b62c4\"");
pub(crate) const GREY: Attribute = Attribute::word("color", "\"#667283\"");
const ORANGE: Attribute = Attribute::word("color", "\"#b93a00\"");

pub(crate) const DOTTED: Attribute = Attribute::word("style", "dotted");
pub(crate) const DASHED: Attribute = Attribute::word("style", "dashed");
pub(crate) const ROUNDED: Attribute = Attribute::word("style", "rounded");
pub(crate) const THICK: Attribute = Attribute::word("penwidth", "2");
pub(crate) const MISSED: &[Attribute] = &[DASHED, THICK, ORANGE];

/// A setting of a graph, a node or an edge, such as `style=dashed`.
#[derive(Clone)]
pub(crate) struct Attribute {
    name: &'static str,
    /// As it is written, with any quotes.
    value: Cow<'static, str>,
}

impl Attribute {
    /// An attribute whose value is written as it is.
    pub const fn word(name: &'static str, value: &'static str) -> Self {
        Self { name, value: Cow::Borrowed(value) }
    }

    /// A centred label.
    pub fn label(text: &str) -> Self {
        Self { name: "label", value: quoted(text).into() }
    }

    /// A label whose rows are aligned to the left.
    fn label_of_rows(rows: &[Row]) -> Self {
        let text: String = rows.iter().map(|row| escaped(&row.text) + "\\l").collect();
        Self { name: "label", value: format!("\"{text}\"").into() }
    }
}

impl fmt::Display for Attribute {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}={}", self.name, self.value)
    }
}

/// Any text as the id of a node, or as a value.
pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(&legible(text)))
}

/// Graphviz also reads HTML's entities in a quoted string.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

/// Writes the statements of a graph or of a cluster in it.
pub(crate) struct Writer<'w> {
    out: &'w mut dyn Write,
    indent: &'static str,
}

impl Writer<'_> {
    /// Writes a whole directed graph, whose nodes and edges `body` writes.
    pub fn digraph(
        out: &mut dyn Write,
        title: &str,
        attributes: &[Attribute],
        body: impl FnOnce(&mut Writer) -> io::Result<()>,
    ) -> io::Result<()> {
        writeln!(out, "digraph {} {{", quoted(title))?;
        let mut graph = Writer { out, indent: "  " };
        graph.set(&Attribute::label(title))?;
        for attribute in attributes {
            graph.set(attribute)?;
        }
        let font = Attribute::word("fontname", "monospace");
        graph.statement(
            "node",
            &[Attribute::word("shape", "box"), font.clone(), Attribute::word("fontsize", "11")],
        )?;
        graph.statement("edge", &[font, Attribute::word("fontsize", "10")])?;
        body(&mut graph)?;
        writeln!(out, "}}")
    }

    /// Writes a frame around the nodes that `body` writes. Each of a graph's clusters needs its own number.
    pub fn cluster(
        &mut self,
        number: usize,
        label: &str,
        body: impl FnOnce(&mut Writer) -> io::Result<()>,
    ) -> io::Result<()> {
        writeln!(self.out, "  subgraph cluster_{number} {{")?;
        let mut cluster = Writer { out: self.out, indent: "    " };
        cluster.set(&Attribute::label(label))?;
        cluster.set(&Attribute::word("color", "gray"))?;
        body(&mut cluster)?;
        writeln!(self.out, "  }}")
    }

    pub fn node(&mut self, id: &str, attributes: &[Attribute]) -> io::Result<()> {
        self.statement(id, attributes)
    }

    pub fn edge(&mut self, from: &str, to: &str, attributes: &[Attribute]) -> io::Result<()> {
        self.statement(&format!("{from} -> {to}"), attributes)
    }

    fn set(&mut self, attribute: &Attribute) -> io::Result<()> {
        writeln!(self.out, "{}{attribute};", self.indent)
    }

    fn statement(&mut self, subject: &str, attributes: &[Attribute]) -> io::Result<()> {
        let list: Vec<_> = attributes.iter().map(Attribute::to_string).collect();
        writeln!(self.out, "{}{subject} [{}];", self.indent, list.join(", "))
    }
}

impl Drawing {
    pub fn write_dot(&self, out: &mut impl Write) -> io::Result<()> {
        let id = |node: usize| format!("n{node}");
        Writer::digraph(out, &self.title, &[Attribute::word("labelloc", "t")], |graph| {
            if self.arrangement == Arrangement::SidewaysFlow {
                graph.set(&Attribute::word("rankdir", "LR"))?;
            }
            for (index, node) in self.nodes.iter().enumerate() {
                let label = Attribute::label_of_rows(&node.rows);
                graph.node(&id(index), &[&[label], &node.style.dot[..]].concat())?;
            }
            for edge in &self.edges {
                let label = match edge.label.as_slice() {
                    [only] if !self.arrangement.is_flow() => Attribute::label(&only.text),
                    rows => Attribute::label_of_rows(rows),
                };
                graph.edge(&id(edge.from), &id(edge.to), &[&[label], &edge.style.dot[..]].concat())?;
            }
            Ok(())
        })
    }
}

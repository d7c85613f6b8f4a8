//! The graph in Graphviz's language.

use std::io::{self, Write};

use ducat_report::Status;

use super::rows::{Row, legible};
use super::{Graph, Kind, LinkKind, Role};

const MISSED: &str = r##", style=dashed, penwidth=2, color="#b93a00""##;
const FRAME: &str = r##", style=rounded, penwidth=2, color="#0b62c4""##;
const CALL: &str = r##", color="#0b62c4""##;
const RETURN: &str = r##", arrowhead=empty, color="#0b62c4""##;

impl Graph<'_> {
    pub fn write_dot(&self, out: &mut impl Write) -> io::Result<()> {
        let title = escaped(&legible(&if self.kind == Kind::Flow { self.subject() } else { self.title() }));
        writeln!(out, "digraph \"{title}\" {{\n  label=\"{title}\";\n  labelloc=t;")?;
        writeln!(
            out,
            "  node [shape=box, fontname=monospace, fontsize=11];\n  edge [fontname=monospace, fontsize=10];"
        )?;
        if self.kind == Kind::Calls {
            writeln!(out, "  rankdir=LR;")?;
        }
        for (index, node) in self.nodes.iter().enumerate() {
            let style = match node.role {
                _ if node.status == Some(Status::Missed) => MISSED,
                Role::Frame(_) => FRAME,
                _ => "",
            };
            writeln!(out, "  n{index} [label=\"{}\"{style}];", label(self.node_rows(index)))?;
        }
        for link in &self.links {
            let style = match link.kind {
                LinkKind::Exception => ", style=dotted",
                LinkKind::Call => CALL,
                LinkKind::Return => RETURN,
                _ if link.status == Some(Status::Missed) => MISSED,
                _ => "",
            };
            // The nodes of a joined graph are in an order that Graphviz would not find.
            let free = if self.kind != Kind::Flow && link.to < link.from { ", constraint=false" } else { "" };
            writeln!(
                out,
                "  n{} -> n{} [label=\"{}\"{style}{free}];",
                link.from,
                link.to,
                label(self.link_rows(link))
            )?;
        }
        writeln!(out, "}}")
    }
}

fn label(rows: Vec<Row>) -> String {
    rows.iter().map(|row| escaped(&row.text) + "\\l").collect()
}

/// Graphviz also reads HTML's entities in a quoted string.
pub(crate) fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

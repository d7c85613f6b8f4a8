//! The graph in Graphviz's language.

use std::io::{self, Write};

use ducat_report::Status;
use ducat_report::text::signature;

use super::rows::{Row, legible};
use super::{Graph, LinkKind};

const MISSED: &str = r##", style=dashed, penwidth=2, color="#b93a00""##;

impl Graph<'_> {
    pub fn write_dot(&self, out: &mut impl Write) -> io::Result<()> {
        let title = escaped(&legible(&signature(self.class, self.method)));
        writeln!(out, "digraph \"{title}\" {{\n  label=\"{title}\";\n  labelloc=t;")?;
        writeln!(
            out,
            "  node [shape=box, fontname=monospace, fontsize=11];\n  edge [fontname=monospace, fontsize=10];"
        )?;
        for (index, node) in self.nodes.iter().enumerate() {
            let style = if node.status == Some(Status::Missed) { MISSED } else { "" };
            writeln!(out, "  n{index} [label=\"{}\"{style}];", label(self.node_rows(node)))?;
        }
        for link in &self.links {
            let style = match link.kind {
                LinkKind::Exception => ", style=dotted",
                _ if link.status == Some(Status::Missed) => MISSED,
                _ => "",
            };
            writeln!(
                out,
                "  n{} -> n{} [label=\"{}\"{style}];",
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
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

//! The words of Graphviz's language.

use std::io::{self, Write};

use super::rows::{Row, legible};

pub(crate) const FONTS: &str =
    "  node [shape=box, fontname=monospace, fontsize=11];\n  edge [fontname=monospace, fontsize=10];";
pub(crate) const MISSED: &str = r##", style=dashed, penwidth=2, color="#b93a00""##;

pub(super) fn write_heading(title: &str, out: &mut impl Write) -> io::Result<()> {
    let title = escaped(&legible(title));
    writeln!(out, "digraph \"{title}\" {{\n  label=\"{title}\";\n  labelloc=t;")?;
    writeln!(out, "{FONTS}")
}

pub(super) fn label(rows: &[Row]) -> String {
    rows.iter().map(|row| escaped(&row.text) + "\\l").collect()
}

/// Graphviz also reads HTML's entities in a quoted string.
pub(crate) fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

//! The diagram in Graphviz's language, with a cluster for each package.

use std::io::{self, Write};

use ducat_program::relations::{Edge, Kind};

use super::{View, label, packages_of, split};
use crate::graph::dot::{FONTS, escaped};
use crate::graph::rows::legible;

fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(&legible(text)))
}

impl View<'_> {
    pub fn write_dot(&self, out: &mut impl Write) -> io::Result<()> {
        let caption = quoted(&self.caption());
        let (packages, homes) = packages_of(self.diagram);
        writeln!(out, "digraph {caption} {{\n  label={caption};\n  labelloc=b;\n  rankdir=BT;")?;
        writeln!(out, "{FONTS}")?;
        for (number, package) in packages.iter().enumerate() {
            writeln!(out, "  subgraph cluster_{number} {{\n    label={};\n    color=gray;", quoted(package))?;
            for (class, _) in self.diagram.classes.iter().zip(&homes).filter(|(_, home)| **home == number) {
                writeln!(out, "    {} [label={}];", quoted(class), quoted(split(class).1))?;
            }
            writeln!(out, "  }}")?;
        }
        for edges in self.diagram.plain_edges() {
            let shown = if self.is_extended { edges } else { &edges[..1] };
            shown.iter().try_for_each(|edge| self.write_edge(edge, out))?;
        }
        writeln!(out, "}}")
    }

    fn write_edge(&self, edge: &Edge, out: &mut impl Write) -> io::Result<()> {
        let style = match edge.kind {
            Kind::Inheritance => r##"arrowhead=empty, color="#0b62c4""##,
            Kind::Aggregation => "dir=both, arrowtail=odiamond, arrowhead=vee",
            Kind::Association => r##"arrowhead=vee, color="#667283""##,
        };
        let site = edge.site.as_ref().filter(|_| self.is_extended);
        let label = site.map_or(String::new(), |site| format!(", label={}", quoted(&label(site))));
        let [from, to] = [edge.from, edge.to].map(|class| quoted(&self.diagram.classes[class]));
        writeln!(out, "  {from} -> {to} [class={}, {style}{label}];", edge.kind.name())
    }
}

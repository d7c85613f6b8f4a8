//! The diagram in Graphviz's language, with a cluster for each package.

use std::io::{self, Write};

use ducat_program::relations::{Edge, Kind};

use super::View;
use super::packages::{Packages, split_package};
use super::statement_label;
use crate::drawing::dot::{Attribute, BLUE, GREY, Writer, quoted};

impl View<'_> {
    pub fn write_dot(&self, out: &mut impl Write) -> io::Result<()> {
        let packages = Packages::of(self.diagram);
        // What a class depends on stands above it.
        let settings = [Attribute::word("labelloc", "b"), Attribute::word("rankdir", "BT")];
        Writer::digraph(out, &self.caption(), &settings, |graph| {
            for (number, package) in packages.names.iter().enumerate() {
                graph.cluster(number, package, |cluster| {
                    for class in packages.classes_in(number).map(|class| &self.diagram.classes[class]) {
                        cluster.node(&quoted(class), &[Attribute::label(split_package(class).1)])?;
                    }
                    Ok(())
                })?;
            }
            for edges in self.diagram.plain_edges() {
                let shown = if self.is_extended { edges } else { &edges[..1] };
                for edge in shown {
                    let [from, to] = [edge.from, edge.to].map(|class| quoted(&self.diagram.classes[class]));
                    graph.edge(&from, &to, &self.attributes(edge))?;
                }
            }
            Ok(())
        })
    }

    fn attributes(&self, edge: &Edge) -> Vec<Attribute> {
        let arrowhead = |shape| Attribute::word("arrowhead", shape);
        let mut attributes = vec![Attribute::word("class", edge.kind.name())];
        attributes.extend(match edge.kind {
            Kind::Inheritance => vec![arrowhead("empty"), BLUE],
            Kind::Aggregation => {
                vec![
                    Attribute::word("dir", "both"),
                    Attribute::word("arrowtail", "odiamond"),
                    arrowhead("vee"),
                ]
            }
            Kind::Association => vec![arrowhead("vee"), GREY],
        });
        if let Some(statement) = &edge.site
            && self.is_extended
        {
            attributes.push(Attribute::label(&statement_label(statement)));
        }
        attributes
    }
}

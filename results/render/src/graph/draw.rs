//! The graph as a drawing, and so as DOT or a picture.

use std::io::{self, Write};

use ducat_coverage::Status;

use super::{Edge, EdgeKind, Error, Graph, GraphKind, MAX_DRAWN_NODES, NodeKind};
use crate::drawing::dot::{Attribute, BLUE, DOTTED, MISSED, ROUNDED, THICK};
use crate::drawing::{self, Arrangement, Drawing, Style};

impl Graph<'_> {
    pub fn write_dot(&self, out: &mut impl Write) -> io::Result<()> {
        let title = if self.kind == GraphKind::Flow { self.subject() } else { self.title() };
        self.drawing(title).write_dot(out)
    }

    /// A picture that needs no other file.
    pub fn svg(&self) -> Result<String, Error> {
        Ok(self.picture()?.svg_file())
    }

    /// The drawing, unless it is too large to lay out.
    pub(crate) fn picture(&self) -> Result<Drawing, Error> {
        let nodes = self.nodes.len();
        if nodes <= MAX_DRAWN_NODES {
            Ok(self.drawing(self.title()))
        } else if self.kind == GraphKind::Flow {
            Err(Error::MethodTooLarge { method: self.subject(), nodes })
        } else {
            Err(Error::JoinedTooLarge {
                graph: format!("the {} graph of {}", self.kind.name(), self.subject()),
                nodes,
            })
        }
    }

    /// As in "Framed graph of Cart".
    fn title(&self) -> String {
        let kind = match self.kind {
            GraphKind::Flow => "Def-use",
            GraphKind::Interprocedural => "Interprocedural",
            GraphKind::Framed => "Framed",
            GraphKind::Calls => "Call",
        };
        format!("{kind} graph of {}", self.subject())
    }

    fn drawing(&self, title: String) -> Drawing {
        Drawing {
            title,
            arrangement: if self.kind == GraphKind::Calls {
                Arrangement::SidewaysFlow
            } else {
                Arrangement::Flow
            },
            nodes: (0..self.nodes.len()).map(|index| self.drawn_node(index)).collect(),
            edges: self.edges.iter().map(|edge| self.drawn_edge(edge)).collect(),
        }
    }

    fn drawn_node(&self, index: usize) -> drawing::Node {
        let node = &self.nodes[index];
        let style = match (node.kind, node.status) {
            (NodeKind::Frame(_), _) => Style::new("frame", &[ROUNDED, THICK, BLUE]),
            (_, Some(Status::Missed)) => Style::new(Status::Missed.name(), MISSED),
            (_, status) => Style::new(status.map_or("", Status::name), &[]),
        };
        drawing::Node { rows: self.node_rows(index), style }
    }

    fn drawn_edge(&self, edge: &Edge) -> drawing::Edge {
        let attributes: &[_] = match edge.kind {
            EdgeKind::Exception => &[DOTTED],
            EdgeKind::Call => &[BLUE],
            EdgeKind::Return => &[Attribute::word("arrowhead", "empty"), BLUE],
            EdgeKind::Next | EdgeKind::Branch if edge.status == Some(Status::Missed) => MISSED,
            EdgeKind::Next | EdgeKind::Branch => &[],
        };
        let classes = format!("{} {}", edge.kind.name(), edge.status.map_or("", Status::name));
        let mut style = Style::new(classes, attributes);
        // The nodes of a joined graph are in an order that Graphviz would not find.
        if self.kind != GraphKind::Flow && edge.to < edge.from {
            style.dot.push(Attribute::word("constraint", "false"));
        }
        drawing::Edge::new(edge.from, edge.to, self.edge_rows(edge), style)
    }
}

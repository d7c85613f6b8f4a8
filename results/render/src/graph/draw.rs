//! The graph as a drawing, and so as DOT or a picture.

use std::io::{self, Write};

use ducat_coverage::Status;

use super::{Error, Graph, Kind, Link, LinkKind, MAX_DRAWN_NODES, Role};
use crate::drawing::dot::{Attribute, BLUE, DOTTED, MISSED, ROUNDED, THICK};
use crate::drawing::{Arrangement, Drawing, Edge, Node, Style};

impl Graph<'_> {
    pub fn write_dot(&self, out: &mut impl Write) -> io::Result<()> {
        let title = if self.kind == Kind::Flow { self.subject() } else { self.title() };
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
        } else if self.kind == Kind::Flow {
            Err(Error::TooLarge { method: self.subject(), nodes })
        } else {
            Err(Error::TooWide {
                graph: format!("the {} graph of {}", self.kind.name(), self.subject()),
                nodes,
            })
        }
    }

    fn drawing(&self, title: String) -> Drawing {
        Drawing {
            title,
            arrangement: if self.kind == Kind::Calls { Arrangement::SidewaysFlow } else { Arrangement::Flow },
            nodes: (0..self.nodes.len()).map(|index| self.drawn_node(index)).collect(),
            edges: self.links.iter().map(|link| self.drawn_edge(link)).collect(),
        }
    }

    fn drawn_node(&self, index: usize) -> Node {
        let node = &self.nodes[index];
        let style = match (node.role, node.status) {
            (Role::Frame(_), _) => Style::new("frame", &[ROUNDED, THICK, BLUE]),
            (_, Some(Status::Missed)) => Style::new(Status::Missed.name(), MISSED),
            (_, status) => Style::new(status.map_or("", Status::name), &[]),
        };
        Node { rows: self.node_rows(index), style }
    }

    fn drawn_edge(&self, link: &Link) -> Edge {
        let attributes: &[_] = match link.kind {
            LinkKind::Exception => &[DOTTED],
            LinkKind::Call => &[BLUE],
            LinkKind::Return => &[Attribute::word("arrowhead", "empty"), BLUE],
            LinkKind::Next | LinkKind::Branch if link.status == Some(Status::Missed) => MISSED,
            LinkKind::Next | LinkKind::Branch => &[],
        };
        let classes = format!("{} {}", link.kind.name(), link.status.map_or("", Status::name));
        let mut style = Style::new(classes, attributes);
        // The nodes of a joined graph are in an order that Graphviz would not find.
        if self.kind != Kind::Flow && link.to < link.from {
            style.dot.push(Attribute::word("constraint", "false"));
        }
        Edge::new(link.from, link.to, self.link_rows(link), style)
    }
}

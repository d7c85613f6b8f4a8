//! The graph as a figure, and so as DOT or a picture.

use std::io::{self, Write};

use ducat_coverage::Status;
use maud::{Markup, PreEscaped, html};

use super::dot::MISSED;
use super::figure::{Figure, Order, Part};
use super::shapes::STYLE;
use super::{Error, Graph, Kind, Link, LinkKind, MAX_DRAWN_NODES, Role};

const FRAME: &str = r##", style=rounded, penwidth=2, color="#0b62c4""##;
const CALL: &str = r##", color="#0b62c4""##;
const RETURN: &str = r##", arrowhead=empty, color="#0b62c4""##;

impl Graph<'_> {
    pub fn write_dot(&self, out: &mut impl Write) -> io::Result<()> {
        self.figure(if self.kind == Kind::Flow { self.subject() } else { self.title() }).write_dot(out)
    }

    /// A file's worth, with its own style.
    pub fn svg(&self) -> Result<String, Error> {
        self.picture(html! { style { (PreEscaped(STYLE)) } }).map(|picture| picture + "\n")
    }

    pub(crate) fn picture(&self, head: Markup) -> Result<String, Error> {
        match self.nodes.len() {
            ..=MAX_DRAWN_NODES => {}
            nodes if self.kind == Kind::Flow => {
                return Err(Error::TooLarge { method: self.subject(), nodes });
            }
            nodes => {
                return Err(Error::TooWide {
                    graph: format!("the {} graph of {}", self.kind.name(), self.subject()),
                    nodes,
                });
            }
        }
        Ok(self.figure(self.title()).picture(head))
    }

    fn figure(&self, title: String) -> Figure {
        Figure {
            title,
            order: if self.kind == Kind::Calls { Order::Sideways } else { Order::Flow },
            boxes: (0..self.nodes.len()).map(|index| self.box_of(index)).collect(),
            arrows: self.links.iter().map(|link| (link.from, link.to, self.arrow_of(link))).collect(),
        }
    }

    fn box_of(&self, index: usize) -> Part {
        let node = &self.nodes[index];
        let (class, style) = if matches!(node.role, Role::Frame(_)) { ("frame", FRAME) } else { ("", "") };
        Part {
            rows: self.node_rows(index),
            class: node.status.map_or(class, Status::name).into(),
            style: if node.status == Some(Status::Missed) { MISSED } else { style }.into(),
        }
    }

    fn arrow_of(&self, link: &Link) -> Part {
        let style = match link.kind {
            LinkKind::Exception => ", style=dotted",
            LinkKind::Call => CALL,
            LinkKind::Return => RETURN,
            _ if link.status == Some(Status::Missed) => MISSED,
            _ => "",
        };
        // The nodes of a joined graph are in an order that Graphviz would not find.
        let free = if self.kind != Kind::Flow && link.to < link.from { ", constraint=false" } else { "" };
        let class = format!("{} {}", link.kind.name(), link.status.map_or("", Status::name));
        Part { rows: self.link_rows(link), class, style: format!("{style}{free}") }
    }
}

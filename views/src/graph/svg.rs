//! The graph as a picture.

use ducat_report::Status;

use maud::{Markup, PreEscaped, html};

use super::layout::{Layout, Route, Wire};
use super::shapes::{LABEL_PADDING, NODE_PADDING, STYLE, canvas, line, size, text_box};
use super::{Error, Graph, Kind, Link, MAX_DRAWN_NODES, Role};

impl Graph<'_> {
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
        let node_rows: Vec<_> = (0..self.nodes.len()).map(|node| self.node_rows(node)).collect();
        let link_rows: Vec<_> = self.links.iter().map(|link| self.link_rows(link)).collect();
        let sizes: Vec<_> = node_rows.iter().map(|rows| size(rows, NODE_PADDING)).collect();
        let wire = |(it, rows): (&Link, &Vec<_>)| Wire {
            from: it.from,
            to: it.to,
            label: size(rows, LABEL_PADDING),
        };
        let wires: Vec<_> = self.links.iter().zip(&link_rows).map(wire).collect();
        let layout = Layout::of(&sizes, &wires);
        let content = html! {
            (head)
            @for (link, route) in self.links.iter().zip(&layout.routes) {
                (edge(link, route))
            }
            @for (index, rows) in link_rows.iter().enumerate().filter(|(_, rows)| !rows.is_empty()) {
                g.label { (text_box(rows, layout.routes[index].label, LABEL_PADDING)) }
            }
            @for (index, node) in self.nodes.iter().enumerate() {
                @let is_frame = matches!(node.role, Role::Frame(_));
                g class={ "node " (node.status.map_or(if is_frame { "frame" } else { "" }, Status::name)) } {
                    (text_box(&node_rows[index], layout.nodes[index], NODE_PADDING))
                }
            }
        };
        Ok(canvas(&layout, &self.title(), content))
    }
}

fn edge(link: &Link, route: &Route) -> Markup {
    let (line, tip) = line(route, link.from == link.to);
    html! {
        g class={ "edge " (link.kind.name()) " " (link.status.map_or("", Status::name)) } {
            path d=(line) {}
            path.head d=(tip.triangle()) {}
        }
    }
}

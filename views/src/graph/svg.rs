//! The graph as a picture.

use ducat_report::Status;

use maud::{Markup, PreEscaped, html};

use super::layout::{Layout, Point, Route, Size, Wire};
use super::rows::{Row, legible};
use super::{Error, Graph, Kind, Link, MAX_DRAWN_NODES, Role};

/// Those of the monospaced font in `graph.css`.
const LETTER_WIDTH: f32 = 7.3;
const ROW_HEIGHT: f32 = 16.0;
const NODE_PADDING: f32 = 7.0;
const LABEL_PADDING: f32 = 2.0;
const MARGIN: f32 = 12.0;
const ARROW: f32 = 7.0;

pub(crate) const STYLE: &str = include_str!("graph.css");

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
        let [width, height] = [layout.size.width, layout.size.height].map(|it| (it + 2.0 * MARGIN).ceil());
        let picture = html! {
            svg.graph xmlns="http://www.w3.org/2000/svg" width=(width) height=(height)
                viewBox={ "-" (MARGIN) " -" (MARGIN) " " (width) " " (height) } {
                title { (legible(&self.title())) }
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
            }
        };
        Ok(picture.into_string())
    }
}

fn size(rows: &[Row], padding: f32) -> Size {
    rows.iter().map(|row| crate::columns_of(&row.text)).max().map_or(Size::default(), |columns| Size {
        width: (columns as f32 * LETTER_WIDTH).ceil() + 2.0 * padding + 4.0,
        height: rows.len() as f32 * ROW_HEIGHT + 2.0 * padding,
    })
}

fn text_box(rows: &[Row], corner: Point, padding: f32) -> Markup {
    let (Size { width, height }, x, y) = (size(rows, padding), corner.x.round(), corner.y.round());
    html! {
        rect x=(x) y=(y) width=(width) height=(height) rx="5" {}
        @for (index, row) in rows.iter().enumerate() {
            text class=[row.is_missed.then_some("gap")] x=(x + padding + 2.0)
                y=(y + padding + (index as f32 + 0.75) * ROW_HEIGHT) { (row.text) }
        }
    }
}

fn edge(link: &Link, route: &Route) -> Markup {
    let points: Vec<_> = route.points.iter().map(|it| (it.x.round(), it.y.round())).collect();
    let ((start_x, start_y), (x, y)) = (points[0], points[points.len() - 1]);
    let mut line = format!("M{start_x} {start_y}");
    let head = if link.from == link.to {
        line += &format!("C{0} {start_y} {0} {y} {1} {y}", x + 30.0, x + ARROW);
        format!("M{x} {y}l{ARROW} -4v8z")
    } else {
        let back = if link.to < link.from { ARROW } else { -ARROW };
        for (index, pair) in points.windows(2).enumerate() {
            let ((from_x, from_y), (to_x, mut to_y)) = (pair[0], pair[1]);
            if index == points.len() - 2 {
                to_y += back;
            }
            let middle = (from_y + to_y) / 2.0;
            line += &match from_x == to_x {
                true => format!("V{to_y}"),
                false => format!("C{from_x} {middle} {to_x} {middle} {to_x} {to_y}"),
            };
        }
        format!("M{x} {y}l-4 {back}h8z")
    };
    html! {
        g class={ "edge " (link.kind.name()) " " (link.status.map_or("", Status::name)) } {
            path d=(line) {}
            path.head d=(head) {}
        }
    }
}

//! Paints a drawing as SVG: first the edges, then their labels, then the nodes, so that no line crosses a text.

use maud::{Markup, PreEscaped, html};

use super::layout::{self, EdgePlacement, Layout, Point, Size};
use super::{Arrangement, Drawing, Edge, Row, Style, legible};

/// The style sheet of all pictures. A page that has pictures must include it.
const STYLE: &str = include_str!("style.css");

/// The measures of the monospaced font in `style.css`.
const LETTER_WIDTH: f32 = 7.3;
const ROW_HEIGHT: f32 = 16.0;

const NODE_PADDING: f32 = 7.0;
const LABEL_PADDING: f32 = 2.0;
/// More room to the left and the right of a text.
const SIDE_PADDING: f32 = 2.0;
const MARGIN: f32 = 12.0;
const ARROWHEAD_LENGTH: f32 = 7.0;
/// How far to the right the control points of an edge from a node to itself are.
const LOOP_REACH: f32 = 30.0;

/// The way in which an edge runs where it starts and where it ends.
#[derive(Clone, Copy)]
enum Direction {
    Down,
    Up,
    /// Out of the right side of a node, and back into it.
    Loop,
}

impl Drawing {
    /// A picture that needs no other file.
    pub fn svg_file(&self) -> String {
        self.svg(html! { style { (PreEscaped(STYLE)) } }) + "\n"
    }

    /// A picture for a page that has [`STYLE`].
    pub fn svg_element(&self) -> String {
        self.svg(html! {})
    }

    fn svg(&self, style_sheet: Markup) -> String {
        let layout = self.layout();
        let width = (layout.size.width + 2.0 * MARGIN).ceil();
        let height = (layout.size.height + 2.0 * MARGIN).ceil();
        let label_classes = if self.arrangement.is_flow() { "label" } else { "label remark" };
        let edges = || self.edges.iter().zip(&layout.edges);
        let picture = html! {
            svg.graph xmlns="http://www.w3.org/2000/svg" width=(width) height=(height)
                viewBox={ "-" (MARGIN) " -" (MARGIN) " " (width) " " (height) } {
                title { (legible(&self.title)) }
                (style_sheet)
                @for (edge, placement) in edges() {
                    (arrow(edge, placement))
                }
                @for (edge, placement) in edges().filter(|(edge, _)| !edge.label.is_empty()) {
                    g class=(label_classes) { (text_box(&edge.label, placement.label, LABEL_PADDING)) }
                }
                @for (node, &corner) in self.nodes.iter().zip(&layout.nodes) {
                    g class=(classes("node", &node.style)) { (text_box(&node.rows, corner, NODE_PADDING)) }
                }
            }
        };
        picture.into_string()
    }

    fn layout(&self) -> Layout {
        let nodes: Vec<_> = self.nodes.iter().map(|node| size(&node.rows, NODE_PADDING)).collect();
        let measured = |edge: &Edge| layout::Edge {
            from: edge.from,
            to: edge.to,
            label: size(&edge.label, LABEL_PADDING),
        };
        let edges: Vec<_> = self.edges.iter().map(measured).collect();
        let ranks = match &self.arrangement {
            Arrangement::Flow | Arrangement::SidewaysFlow => layout::flow_ranks(nodes.len(), &edges),
            Arrangement::Compact => layout::compact_ranks(nodes.len(), &edges),
            Arrangement::Ranks(ranks) => ranks.clone(),
        };
        Layout::of(&nodes, &edges, &ranks)
    }
}

fn classes(first: &str, style: &Style) -> String {
    match &style.classes {
        Some(others) => format!("{first} {others}"),
        None => first.into(),
    }
}

/// The size of a box around some rows. With no rows there is no box.
fn size(rows: &[Row], padding: f32) -> Size {
    let Some(columns) = rows.iter().map(|row| ducat_text::width(&row.text)).max() else {
        return Size::default();
    };
    Size {
        width: (columns as f32 * LETTER_WIDTH).ceil() + 2.0 * (padding + SIDE_PADDING),
        height: rows.len() as f32 * ROW_HEIGHT + 2.0 * padding,
    }
}

fn text_box(rows: &[Row], corner: Point, padding: f32) -> Markup {
    let Size { width, height } = size(rows, padding);
    let Point { x, y } = corner.rounded();
    let baseline = |row: usize| y + padding + (row as f32 + 0.75) * ROW_HEIGHT;
    html! {
        rect x=(x) y=(y) width=(width) height=(height) rx="5" {}
        @for (index, row) in rows.iter().enumerate() {
            text class=[row.is_missed.then_some("gap")] x=(x + padding + SIDE_PADDING) y=(baseline(index)) { (row.text) }
        }
    }
}

fn arrow(edge: &Edge, placement: &EdgePlacement) -> Markup {
    let points: Vec<_> = placement.points.iter().map(|point| point.rounded()).collect();
    let start = points[0];
    let tip = points[points.len() - 1];
    let direction = if edge.from == edge.to {
        Direction::Loop
    } else if tip.y < start.y {
        Direction::Up
    } else {
        Direction::Down
    };
    html! {
        g class=(classes("edge", &edge.style)) {
            @if let Some(tooltip) = &edge.tooltip { title { (tooltip) } }
            path d=(line(points, direction)) {}
            path.head d=(arrowhead(tip, direction)) {}
            @if edge.starts_with_diamond { path.diamond d=(diamond(start, direction)) {} }
        }
    }
}

/// The path through the points of an edge, which stops where its arrowhead starts.
fn line(mut points: Vec<Point>, direction: Direction) -> String {
    let start = points[0];
    let last = points.len() - 1;
    let mut path = format!("M{} {}", start.x, start.y);
    match direction {
        Direction::Down => points[last].y -= ARROWHEAD_LENGTH,
        Direction::Up => points[last].y += ARROWHEAD_LENGTH,
        Direction::Loop => {
            let Point { x, y } = points[last];
            let reach = x + LOOP_REACH;
            return format!("{path}C{reach} {} {reach} {y} {} {y}", start.y, x + ARROWHEAD_LENGTH);
        }
    }
    for (from, &Point { x, y }) in points.iter().zip(&points[1..]) {
        let middle = (from.y + y) / 2.0;
        path +=
            &if from.x == x { format!("V{y}") } else { format!("C{} {middle} {x} {middle} {x} {y}", from.x) };
    }
    path
}

fn arrowhead(Point { x, y }: Point, direction: Direction) -> String {
    match direction {
        Direction::Down => format!("M{x} {y}l-4 -{ARROWHEAD_LENGTH}h8z"),
        Direction::Up => format!("M{x} {y}l-4 {ARROWHEAD_LENGTH}h8z"),
        Direction::Loop => format!("M{x} {y}l{ARROWHEAD_LENGTH} -4v8z"),
    }
}

fn diamond(Point { x, y }: Point, direction: Direction) -> String {
    match direction {
        Direction::Down => format!("M{x} {y}l4 6l-4 6l-4 -6z"),
        Direction::Up => format!("M{x} {y}l4 -6l-4 -6l-4 6z"),
        Direction::Loop => format!("M{x} {y}l6 4l6 -4l-6 -4z"),
    }
}

//! The boxes and lines that pictures are made of.

use maud::{Markup, html};

use super::layout::{Layout, Point, Route, Size};
use super::rows::{Row, legible};

/// Those of the monospaced font in `graph.css`.
const LETTER_WIDTH: f32 = 7.3;
const ROW_HEIGHT: f32 = 16.0;
pub(crate) const NODE_PADDING: f32 = 7.0;
pub(crate) const LABEL_PADDING: f32 = 2.0;
const MARGIN: f32 = 12.0;
const ARROW: f32 = 7.0;

pub(crate) const STYLE: &str = include_str!("graph.css");

/// Where a line meets a node.
pub(crate) struct Tip {
    pub x: f32,
    pub y: f32,
    /// From there to the start of its arrowhead. 0 if it comes from the right.
    pub back: f32,
}

pub(crate) fn canvas(layout: &Layout, title: &str, content: Markup) -> String {
    let [width, height] = [layout.size.width, layout.size.height].map(|it| (it + 2.0 * MARGIN).ceil());
    let picture = html! {
        svg.graph xmlns="http://www.w3.org/2000/svg" width=(width) height=(height)
            viewBox={ "-" (MARGIN) " -" (MARGIN) " " (width) " " (height) } {
            title { (legible(title)) }
            (content)
        }
    };
    picture.into_string()
}

pub(crate) fn size(rows: &[Row], padding: f32) -> Size {
    rows.iter().map(|row| crate::columns_of(&row.text)).max().map_or(Size::default(), |columns| Size {
        width: (columns as f32 * LETTER_WIDTH).ceil() + 2.0 * padding + 4.0,
        height: rows.len() as f32 * ROW_HEIGHT + 2.0 * padding,
    })
}

pub(crate) fn text_box(rows: &[Row], corner: Point, padding: f32) -> Markup {
    let Size { width, height } = size(rows, padding);
    let x = corner.x.round();
    let y = corner.y.round();
    html! {
        rect x=(x) y=(y) width=(width) height=(height) rx="5" {}
        @for (index, row) in rows.iter().enumerate() {
            text class=[row.is_missed.then_some("gap")] x=(x + padding + 2.0)
                y=(y + padding + (index as f32 + 0.75) * ROW_HEIGHT) { (row.text) }
        }
    }
}

/// The path of an edge, which leaves room for an arrowhead.
pub(crate) fn line(route: &Route, is_loop: bool) -> (String, Tip) {
    let points: Vec<_> = route.points.iter().map(|it| (it.x.round(), it.y.round())).collect();
    let (start_x, start_y) = points[0];
    let (x, y) = points[points.len() - 1];
    let mut line = format!("M{start_x} {start_y}");
    if is_loop {
        line += &format!("C{0} {start_y} {0} {y} {1} {y}", x + 30.0, x + ARROW);
        return (line, Tip { x, y, back: 0.0 });
    }
    let back = if y < start_y { ARROW } else { -ARROW };
    for (index, pair) in points.windows(2).enumerate() {
        let (from_x, from_y) = pair[0];
        let (to_x, mut to_y) = pair[1];
        if index == points.len() - 2 {
            to_y += back;
        }
        let middle = (from_y + to_y) / 2.0;
        line += &if from_x == to_x {
            format!("V{to_y}")
        } else {
            format!("C{from_x} {middle} {to_x} {middle} {to_x} {to_y}")
        };
    }
    (line, Tip { x, y, back })
}

impl Tip {
    pub fn triangle(&self) -> String {
        let Self { x, y, back } = self;
        if *back == 0.0 { format!("M{x} {y}l{ARROW} -4v8z") } else { format!("M{x} {y}l-4 {back}h8z") }
    }
}

//! Any boxes of text with labelled arrows between them, as DOT or as a picture.

use std::io::{self, Write};

use maud::{Markup, html};

use super::dot::{label, write_heading};
use super::layout::{Layout, Wire};
use super::rows::Row;
use super::shapes::{LABEL_PADDING, NODE_PADDING, canvas, line, size, text_box};

pub(crate) struct Figure {
    pub title: String,
    pub order: Order,
    pub boxes: Vec<Part>,
    /// Each with the boxes at its ends. In a picture, a box has room for one to itself.
    pub arrows: Vec<(usize, usize, Part)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    /// That of code. Its labels are part of the flow.
    Flow,
    /// The same, but from left to right in DOT.
    Sideways,
    /// Each box stands below the earlier ones that it has an arrow with.
    Ranks,
}

pub(crate) struct Part {
    pub rows: Vec<Row>,
    /// Its classes in `graph.css`.
    pub class: String,
    /// Its attributes in DOT, each after a comma.
    pub style: String,
}

impl Figure {
    pub fn write_dot(&self, out: &mut impl Write) -> io::Result<()> {
        write_heading(&self.title, out)?;
        if self.order == Order::Sideways {
            writeln!(out, "  rankdir=LR;")?;
        }
        for (index, part) in self.boxes.iter().enumerate() {
            writeln!(out, "  n{index} [label=\"{}\"{}];", label(&part.rows), part.style)?;
        }
        for (from, to, part) in &self.arrows {
            let text = label(&part.rows);
            let is_centred = self.order == Order::Ranks && part.rows.len() == 1;
            let text = if is_centred { text.strip_suffix("\\l").unwrap_or(&text) } else { &text };
            writeln!(out, "  n{from} -> n{to} [label=\"{text}\"{}];", part.style)?;
        }
        writeln!(out, "}}")
    }

    pub fn picture(&self, head: Markup) -> String {
        let sizes: Vec<_> = self.boxes.iter().map(|part| size(&part.rows, NODE_PADDING)).collect();
        let wires = self.arrows.iter().map(|&(from, to, ref part)| Wire {
            from,
            to,
            label: size(&part.rows, LABEL_PADDING),
        });
        let wires = Vec::from_iter(wires);
        let (layout, label_class) = match self.order {
            Order::Ranks => (Layout::in_ranks(&sizes, &wires, &ranks(sizes.len(), &wires)), "label remark"),
            Order::Flow | Order::Sideways => (Layout::of(&sizes, &wires), "label"),
        };
        let content = html! {
            (head)
            @for ((from, to, part), route) in self.arrows.iter().zip(&layout.routes) {
                @let (path, tip) = line(route, from == to);
                g class={ "edge " (part.class) } { path d=(path) {} path.head d=(tip.triangle()) {} }
            }
            @for ((_, _, part), route) in self.arrows.iter().zip(&layout.routes).filter(|it| !it.0.2.rows.is_empty()) {
                g class=(label_class) { (text_box(&part.rows, route.label, LABEL_PADDING)) }
            }
            @for (part, &corner) in self.boxes.iter().zip(&layout.nodes) {
                g class={ "node " (part.class) } { (text_box(&part.rows, corner, NODE_PADDING)) }
            }
        };
        canvas(&layout, &self.title, content)
    }
}

fn ranks(boxes: usize, wires: &[Wire]) -> Vec<usize> {
    let mut ranks = vec![0; boxes];
    for node in 0..boxes {
        let above = wires.iter().filter(|it| it.from != it.to && it.from.max(it.to) == node);
        ranks[node] = above.map(|it| ranks[it.from.min(it.to)] + 1).max().unwrap_or(0);
    }
    ranks
}

//! Boxes of text with labelled arrows between them, as a picture in SVG or as Graphviz's DOT.
//!
//! Def-use graphs, relation diagrams, state machines and points-to graphs each describe themselves as a [`Drawing`].
//! This module knows none of them: `layout` places the boxes, `svg` paints them, and `dot` leaves both to Graphviz.

pub(crate) mod dot;
mod layout;
mod rows;
mod svg;

pub(crate) use rows::{Row, legible, shortened};

pub(crate) struct Drawing {
    pub title: String,
    pub arrangement: Arrangement,
    pub nodes: Vec<Node>,
    /// In a picture, a node has room for only one edge to itself.
    pub edges: Vec<Edge>,
}

/// How the nodes are put into ranks, from the top down. Of the two ends of an edge, the earlier node is always above.
#[derive(PartialEq)]
pub(crate) enum Arrangement {
    /// As code is read: a node that has no edge with an earlier one still stands below the one before it.
    Flow,
    /// As [`Self::Flow`], but from left to right in DOT.
    SidewaysFlow,
    /// Each node stands as high as its edges allow.
    Compact,
    /// The rank of each node is given.
    Ranks(Vec<usize>),
}

pub(crate) struct Node {
    /// The first is its heading.
    pub rows: Vec<Row>,
    pub style: Style,
}

pub(crate) struct Edge {
    pub from: usize,
    pub to: usize,
    pub label: Vec<Row>,
    pub style: Style,
    /// What a picture shows when the pointer is on the edge.
    pub tooltip: Option<String>,
    /// Whether a picture has a diamond where the edge starts, as UML has for an aggregation.
    pub starts_with_diamond: bool,
}

/// How a node or an edge looks, in each of the two formats.
#[derive(Default)]
pub(crate) struct Style {
    /// Its classes in `style.css`, besides `node` or `edge`.
    pub classes: Option<String>,
    pub dot: Vec<dot::Attribute>,
}

impl Edge {
    pub fn new(from: usize, to: usize, label: Vec<Row>, style: Style) -> Self {
        Self { from, to, label, style, tooltip: None, starts_with_diamond: false }
    }
}

impl Style {
    pub fn new(classes: impl Into<String>, dot: &[dot::Attribute]) -> Self {
        Self { classes: Some(classes.into()), dot: dot.to_vec() }
    }
}

impl Arrangement {
    /// Whether the labels of edges are steps to read, like the nodes, and not only remarks.
    fn is_flow(&self) -> bool {
        matches!(self, Self::Flow | Self::SidewaysFlow)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawing(name: &str) -> Drawing {
        let node = |text| Node { rows: vec![Row::plain(text)], style: Style::default() };
        let edge = Edge::new(0, 1, vec![Row::plain("true")], Style::new("missed", dot::MISSED));
        let nodes = vec![node(name), node("exit")];
        Drawing { title: name.into(), arrangement: Arrangement::Flow, nodes, edges: vec![edge] }
    }

    #[test]
    fn no_name_breaks_out_of_dot() {
        let mut written = Vec::new();
        drawing(r#"a"\&"#).write_dot(&mut written).unwrap();
        let expected = r##"digraph "a\"\\&amp;" {
  label="a\"\\&amp;";
  labelloc=t;
  node [shape=box, fontname=monospace, fontsize=11];
  edge [fontname=monospace, fontsize=10];
  n0 [label="a\"\\&amp;\l"];
  n1 [label="exit\l"];
  n0 -> n1 [label="true\l", style=dashed, penwidth=2, color="#b93a00"];
}
"##;
        assert_eq!(String::from_utf8(written).unwrap(), expected);
    }

    #[test]
    fn no_name_breaks_out_of_svg() {
        let svg = drawing("<script>\u{ffff}").svg_element();
        assert!(svg.contains("<title>&lt;script&gt;\u{fffd}</title>") && !svg.contains("<script"), "{svg}");
        assert_eq!(svg.matches(r#"<g class="node">"#).count(), 2);
        assert_eq!(svg.matches(r#"<g class="edge missed">"#).count(), 1);
    }

    #[test]
    fn a_box_is_as_wide_as_its_text_is_shown() {
        let width = |name| {
            drawing(name).svg_element().split(" width=").nth(1).unwrap().split(' ').next().map(String::from)
        };
        assert_eq!(width("価格価格"), width("abcdefgh"));
        assert_eq!(width("cafe\u{301}tier"), width("abcdefgh"));
        assert_ne!(width("abcdefg"), width("abcdefgh"));
    }
}

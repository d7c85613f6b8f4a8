//! Draws a method's annotated points-to escape graph. Outside nodes and edges are dashed.

use std::io::{self, Write};

use ducat_program::contexts::{
    AnnotatedEdge, AnnotatedGraph, AnnotatedNode, Annotation, ComponentClass, MethodLine, NodeKind,
};
use serde_json::{Value, json};

use crate::drawing::dot::{Attribute, DASHED};
use crate::drawing::{Arrangement, Drawing, Edge, Node, Row, Style};
use crate::json::SCHEMA;
use crate::json::tuples::LineJson;

const MAX_NODES: usize = 200;
const MAX_EDGES: usize = 1000;
const SHOWN_ANNOTATIONS: usize = 24;
const SHOWN_CREATIONS: usize = 3;

pub struct EscapeGraph<'p> {
    pub graph: &'p AnnotatedGraph,
    pub classes: &'p [ComponentClass],
    /// The signature of the method.
    pub method: String,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "the graph of {0} is too large for a picture, which takes {MAX_NODES} nodes and {MAX_EDGES} edges. Use --format dot or json."
)]
pub struct TooLarge(String);

/// Whether the method itself makes an object or a reference, or finds it there.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Inside,
    Outside,
}

/// The fields that a picture shows on one arrow.
struct Bundle<'g> {
    from: usize,
    to: usize,
    side: Side,
    fields: Vec<&'g str>,
}

impl EscapeGraph<'_> {
    pub fn write_dot(&self, out: &mut impl Write) -> io::Result<()> {
        let bundles = self.graph.edges.iter().map(|edge| Bundle::of(edge, Side::of_edge(edge)));
        self.drawing(bundles.collect()).write_dot(out)
    }

    pub fn svg(&self) -> Result<String, TooLarge> {
        if self.graph.nodes.len() > MAX_NODES || self.graph.edges.len() > MAX_EDGES {
            return Err(TooLarge(self.method.clone()));
        }
        let mut drawing = self.drawing(bundles(&self.graph.edges));
        if drawing.nodes.is_empty() {
            drawing
                .nodes
                .push(Node { rows: vec![Row::plain("It follows no object.")], style: Side::Inside.style() });
        }
        Ok(drawing.svg_file())
    }

    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let edge_json = |edge: &AnnotatedEdge| json!({ "from": edge.from, "to": edge.to, "field": edge.field, "kind": Side::of_edge(edge).name() });
        let nodes: Value = self.graph.nodes.iter().map(|node| self.node_json(node)).collect();
        let edges: Value = self.graph.edges.iter().map(edge_json).collect();
        let graph =
            json!({ "schema": SCHEMA, "kind": "ape", "method": self.method, "nodes": nodes, "edges": edges });
        writeln!(out, "{graph}")
    }

    fn node_json(&self, node: &AnnotatedNode) -> Value {
        json!({
            "kind": kind_name(node.kind),
            "name": node.name,
            "creation": Value::from_iter(node.creation.iter().map(|chain| self.chain_json(chain.iter().copied()))),
            "returned": node.is_returned,
            "escapes": node.escapes,
            "annotations": Value::from_iter(node.annotations.iter().map(|annotation| self.annotation_json(annotation))),
        })
    }

    fn annotation_json(&self, Annotation { field, is_store, chain: steps }: &Annotation) -> Value {
        let chain = self.chain_json(steps.iter().map(|&(at, _)| at));
        if *is_store {
            let visible: Vec<_> = steps.iter().map(|&(at, visible)| visible.unwrap_or(at.line)).collect();
            json!({ "field": field, "kind": "store", "chain": chain, "earliest_visible": visible })
        } else {
            json!({ "field": field, "kind": "load", "chain": chain })
        }
    }

    fn chain_json(&self, chain: impl Iterator<Item = MethodLine>) -> Value {
        chain.map(|line| json!(LineJson::of(self.classes, line))).collect()
    }

    fn drawing(&self, bundles: Vec<Bundle>) -> Drawing {
        let edge = |Bundle { from, to, side, fields }| {
            Edge::new(from, to, fields.into_iter().map(Row::plain).collect(), side.style())
        };
        Drawing {
            title: format!("APE graph of {}", self.method),
            arrangement: Arrangement::Compact,
            nodes: self.graph.nodes.iter().map(drawn_node).collect(),
            edges: bundles.into_iter().map(edge).collect(),
        }
    }
}

impl Side {
    fn of_edge(edge: &AnnotatedEdge) -> Self {
        if edge.is_inside { Self::Inside } else { Self::Outside }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Inside => "inside",
            Self::Outside => "outside",
        }
    }

    fn style(self) -> Style {
        let line = if self == Self::Inside { Attribute::word("style", "solid") } else { DASHED };
        Style::new(self.name(), &[Attribute::word("class", self.name()), line])
    }
}

impl<'g> Bundle<'g> {
    fn of(edge: &'g AnnotatedEdge, side: Side) -> Self {
        Self { from: edge.from, to: edge.to, side, fields: vec![&edge.field] }
    }
}

/// One bundle for the edges of one side between two nodes.
fn bundles(edges: &[AnnotatedEdge]) -> Vec<Bundle<'_>> {
    let has_inside_loop =
        |node| edges.iter().any(|edge| edge.is_inside && edge.from == node && edge.to == node);
    let mut bundles = Vec::<Bundle>::new();
    for edge in edges {
        // A node has room for only one edge to itself.
        let side = if edge.from == edge.to && has_inside_loop(edge.from) {
            Side::Inside
        } else {
            Side::of_edge(edge)
        };
        match bundles
            .iter_mut()
            .find(|known| known.from == edge.from && known.to == edge.to && known.side == side)
        {
            Some(known) if known.fields.contains(&edge.field.as_str()) => {}
            Some(known) => known.fields.push(&edge.field),
            None => bundles.push(Bundle::of(edge, side)),
        }
    }
    bundles
}

fn drawn_node(node: &AnnotatedNode) -> Node {
    let side = if node.kind == NodeKind::Inside { Side::Inside } else { Side::Outside };
    let mut style = side.style();
    if node.is_returned {
        style.classes = Some(format!("{} returned", side.name()));
        style.dot.push(Attribute::word("peripheries", "2"));
    }
    let (name, kind) = match side {
        Side::Inside => (format!("new {}", node.name), "inside node".into()),
        Side::Outside => (node.name.clone(), format!("outside: {} node", kind_name(node.kind))),
    };
    let fate = match side {
        _ if node.is_returned => ", returned",
        Side::Inside if node.escapes => ", escapes",
        Side::Inside => ", captured",
        Side::Outside => "",
    };
    let mut texts = vec![name, kind + fate];
    for chain in node.creation.iter().take(SHOWN_CREATIONS) {
        let lines: Vec<_> = chain.iter().map(|at| at.line.to_string()).collect();
        texts.push(format!("created {}", lines.join("-")));
    }
    texts.extend(node.annotations.iter().take(SHOWN_ANNOTATIONS).map(annotation_text));
    let others = node.creation.len().saturating_sub(SHOWN_CREATIONS)
        + node.annotations.len().saturating_sub(SHOWN_ANNOTATIONS);
    if others > 0 {
        texts.push(format!("and {others} more"));
    }
    Node { rows: texts.iter().map(|text| Row::plain(text)).collect(), style }
}

/// As in `total: store 20(19)-4`, where 19 is the earliest line from which the store is visible.
fn annotation_text(Annotation { field, is_store, chain }: &Annotation) -> String {
    let step = |&(at, visible): &(MethodLine, Option<u16>)| match visible {
        Some(visible) => format!("{}({visible})", at.line),
        None => at.line.to_string(),
    };
    let access = if *is_store { "store" } else { "load" };
    format!("{field}: {access} {}", chain.iter().map(step).collect::<Vec<_>>().join("-"))
}

fn kind_name(kind: NodeKind) -> &'static str {
    match kind {
        NodeKind::Inside => "inside",
        NodeKind::Parameter => "parameter",
        NodeKind::Load => "load",
        NodeKind::Shared => "shared",
    }
}

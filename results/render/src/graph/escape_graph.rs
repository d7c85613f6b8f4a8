//! Draws a method's annotated points-to escape graph. Outside nodes and edges are dashed.

use std::io::{self, Write};

use ducat_program::contexts::{
    AnnotatedGraph, AnnotatedNode, Annotation, ComponentClass, MethodLine, NodeKind,
};
use maud::{PreEscaped, html};
use serde_json::json;

use crate::graph::figure::{Figure, Order, Part};
use crate::graph::rows::{Row, plain_row};
use crate::graph::shapes::STYLE;
use crate::json::SCHEMA;
use crate::json::tuples::LineJson;

const MAX_NODES: usize = 200;
const MAX_EDGES: usize = 1000;
const SHOWN_ANNOTATIONS: usize = 24;
const SHOWN_CREATIONS: usize = 3;

pub struct EscapeGraph<'p> {
    pub graph: &'p AnnotatedGraph,
    pub classes: &'p [ComponentClass],
    pub method: String,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "the graph of {0} is too large for a picture, which takes {MAX_NODES} nodes and {MAX_EDGES} edges. Use --format dot or json."
)]
pub struct TooLarge(String);

fn side(is_inside: bool) -> &'static str {
    if is_inside { "inside" } else { "outside" }
}

fn kind_name(kind: NodeKind) -> &'static str {
    match kind {
        NodeKind::Inside => "inside",
        NodeKind::Parameter => "parameter",
        NodeKind::Load => "load",
        NodeKind::Shared => "shared",
    }
}

/// The lines of a chain, as in `20(19)-4`.
fn lines(chain: impl Iterator<Item = (MethodLine, Option<u16>)>) -> String {
    let line = |(site, visible): (MethodLine, Option<u16>)| {
        visible.map_or(site.line.to_string(), |it| format!("{}({it})", site.line))
    };
    Vec::from_iter(chain.map(line)).join("-")
}

impl EscapeGraph<'_> {
    /// `edges` have their ends, whether they are inside edges, and their labels.
    fn figure(&self, edges: impl Iterator<Item = ((usize, usize, bool), Vec<Row>)>) -> Figure {
        let part = |rows, is_inside, is_returned| {
            let line = if is_inside { "solid" } else { "dashed" };
            let rim = if is_returned { ", peripheries=2" } else { "" };
            let class = format!("{}{}", side(is_inside), if is_returned { " returned" } else { "" });
            Part { rows, class, style: format!(", class={}, style={line}{rim}", side(is_inside)) }
        };
        Figure {
            order: Order::Ranks,
            title: format!("APE graph of {}", self.method),
            boxes: self
                .graph
                .nodes
                .iter()
                .map(|it| part(self.rows(it), it.kind == NodeKind::Inside, it.is_returned))
                .collect(),
            arrows: edges
                .map(|((from, to, is_inside), rows)| (from, to, part(rows, is_inside, false)))
                .collect(),
        }
    }

    fn rows(&self, node: &AnnotatedNode) -> Vec<Row> {
        let is_inside = node.kind == NodeKind::Inside;
        let fate = match (node.is_returned, node.escapes) {
            (true, _) => ", returned",
            (_, true) if is_inside => ", escapes",
            _ if is_inside => ", captured",
            _ => "",
        };
        let kind =
            if is_inside { "inside node".into() } else { format!("outside: {} node", kind_name(node.kind)) };
        let mut rows = vec![
            plain_row(&if is_inside { format!("new {}", node.name) } else { node.name.clone() }),
            plain_row(&(kind + fate)),
        ];
        let created = node.creation.iter().take(SHOWN_CREATIONS);
        rows.extend(
            created.map(|chain| {
                plain_row(&format!("created {}", lines(chain.iter().map(|&site| (site, None)))))
            }),
        );
        for Annotation { field, is_store, chain } in node.annotations.iter().take(SHOWN_ANNOTATIONS) {
            rows.push(plain_row(&format!(
                "{field}: {} {}",
                if *is_store { "store" } else { "load" },
                lines(chain.iter().copied())
            )));
        }
        let others = node.creation.len().saturating_sub(SHOWN_CREATIONS)
            + node.annotations.len().saturating_sub(SHOWN_ANNOTATIONS);
        rows.extend((others > 0).then(|| plain_row(&format!("and {others} more"))));
        rows
    }

    pub fn write_dot(&self, out: &mut impl Write) -> io::Result<()> {
        self.figure(
            self.graph.edges.iter().map(|it| ((it.from, it.to, it.is_inside), vec![plain_row(&it.field)])),
        )
        .write_dot(out)
    }

    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let site = |&site: &MethodLine| LineJson::of(self.classes, site);
        let annotation = |it: &Annotation| {
            let (chain, visible): (Vec<_>, Vec<_>) =
                it.chain.iter().map(|step| (site(&step.0), step.1.unwrap_or(step.0.line))).unzip();
            if it.is_store {
                json!({ "field": it.field, "kind": "store", "chain": chain, "earliest_visible": visible })
            } else {
                json!({ "field": it.field, "kind": "load", "chain": chain })
            }
        };
        let nodes = self.graph.nodes.iter().map(|node| {
            json!({
                "kind": kind_name(node.kind),
                "name": node.name,
                "creation": Vec::from_iter(node.creation.iter().map(|chain| Vec::from_iter(chain.iter().map(site)))),
                "returned": node.is_returned,
                "escapes": node.escapes,
                "annotations": Vec::from_iter(node.annotations.iter().map(annotation)),
            })
        });
        let edges = self.graph.edges.iter();
        let edges = edges
            .map(|it| json!({ "from": it.from, "to": it.to, "field": it.field, "kind": side(it.is_inside) }));
        let nodes = Vec::from_iter(nodes);
        let edges = Vec::from_iter(edges);
        writeln!(
            out,
            "{}",
            json!({ "schema": SCHEMA, "kind": "ape", "method": self.method, "nodes": nodes, "edges": edges })
        )
    }

    pub fn svg(&self) -> Result<String, TooLarge> {
        let AnnotatedGraph { nodes, edges } = self.graph;
        if nodes.len() > MAX_NODES || edges.len() > MAX_EDGES {
            return Err(TooLarge(self.method.clone()));
        }
        // A node has room for one edge to itself.
        let mut bundles: Vec<(_, Vec<Row>)> = Vec::new();
        for edge in edges {
            let key = (
                edge.from,
                edge.to,
                edge.is_inside
                    || edge.from == edge.to
                        && edges.iter().any(|it| it.is_inside && (it.from, it.to) == (edge.from, edge.to)),
            );
            match bundles.iter_mut().find(|bundle| bundle.0 == key) {
                Some((_, rows)) => rows.extend(
                    Some(plain_row(&edge.field)).filter(|new| rows.iter().all(|it| it.text != new.text)),
                ),
                None => bundles.push((key, vec![plain_row(&edge.field)])),
            }
        }
        let mut figure = self.figure(bundles.into_iter());
        let nothing = || Part {
            rows: vec![plain_row("It follows no object.")],
            class: "inside".into(),
            style: String::new(),
        };
        figure.boxes.extend(nodes.is_empty().then(nothing));
        Ok(figure.picture(html! { style { (PreEscaped(STYLE)) } }) + "\n")
    }
}

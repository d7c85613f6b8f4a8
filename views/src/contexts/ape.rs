//! Draws a method's annotated points-to escape graph. Outside nodes and edges are dashed.

use std::io::{self, Write};

use ducat_program::contexts::{Annotation, ComponentClass, NodeKind, Picture, PictureNode, Site};
use ducat_report::json::{SCHEMA, SiteJson};
use maud::{PreEscaped, html};
use serde_json::json;

use crate::graph::dot::escaped;
use crate::graph::layout::{Layout, Wire};
use crate::graph::rows::{Row, legible, plain_row};
use crate::graph::shapes::{LABEL_PADDING, NODE_PADDING, STYLE, canvas, line, size, text_box};

const MAX_NODES: usize = 200;
const MAX_EDGES: usize = 1000;
const SHOWN_ANNOTATIONS: usize = 24;
const SHOWN_CREATIONS: usize = 3;

pub struct Ape<'p> {
    pub picture: &'p Picture,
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
fn lines(chain: impl Iterator<Item = (Site, Option<u16>)>) -> String {
    let line = |(site, visible): (Site, Option<u16>)| {
        visible.map_or(site.line.to_string(), |it| format!("{}({it})", site.line))
    };
    Vec::from_iter(chain.map(line)).join("-")
}

impl Ape<'_> {
    fn title(&self) -> String {
        legible(&format!("APE graph of {}", self.method))
    }

    fn rows(&self, node: &PictureNode) -> Vec<Row> {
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
        let title = escaped(&self.title());
        writeln!(out, "digraph \"{title}\" {{\n  label=\"{title}\";\n  labelloc=t;")?;
        writeln!(
            out,
            "  node [shape=box, fontname=monospace, fontsize=11];\n  edge [fontname=monospace, fontsize=10];"
        )?;
        let style = |is_inside| {
            format!("class={}, style={}", side(is_inside), if is_inside { "solid" } else { "dashed" })
        };
        for (index, node) in self.picture.nodes.iter().enumerate() {
            let label: String = self.rows(node).iter().map(|row| escaped(&row.text) + "\\l").collect();
            let rim = if node.is_returned { ", peripheries=2" } else { "" };
            writeln!(out, "  n{index} [label=\"{label}\", {}{rim}];", style(node.kind == NodeKind::Inside))?;
        }
        for edge in &self.picture.edges {
            let label = escaped(&legible(&edge.field));
            writeln!(
                out,
                "  n{} -> n{} [label=\"{label}\", {}];",
                edge.from,
                edge.to,
                style(edge.is_inside)
            )?;
        }
        writeln!(out, "}}")
    }

    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let site = |&site: &Site| SiteJson::of(self.classes, site);
        let annotation = |it: &Annotation| {
            let (chain, visible): (Vec<_>, Vec<_>) =
                it.chain.iter().map(|step| (site(&step.0), step.1.unwrap_or(step.0.line))).unzip();
            match it.is_store {
                true => {
                    json!({ "field": it.field, "kind": "store", "chain": chain, "earliest_visible": visible })
                }
                false => json!({ "field": it.field, "kind": "load", "chain": chain }),
            }
        };
        let nodes = self.picture.nodes.iter().map(|node| {
            json!({
                "kind": kind_name(node.kind),
                "name": node.name,
                "creation": Vec::from_iter(node.creation.iter().map(|chain| Vec::from_iter(chain.iter().map(site)))),
                "returned": node.is_returned,
                "escapes": node.escapes,
                "annotations": Vec::from_iter(node.annotations.iter().map(annotation)),
            })
        });
        let edges = self.picture.edges.iter();
        let edges = edges
            .map(|it| json!({ "from": it.from, "to": it.to, "field": it.field, "kind": side(it.is_inside) }));
        let (nodes, edges) = (Vec::from_iter(nodes), Vec::from_iter(edges));
        writeln!(
            out,
            "{}",
            json!({ "schema": SCHEMA, "kind": "ape", "method": self.method, "nodes": nodes, "edges": edges })
        )
    }

    pub fn svg(&self) -> Result<String, TooLarge> {
        let Picture { nodes, edges } = self.picture;
        if nodes.len() > MAX_NODES || edges.len() > MAX_EDGES {
            return Err(TooLarge(self.method.clone()));
        }
        let mut boxes: Vec<_> = nodes.iter().map(|node| self.rows(node)).collect();
        boxes.extend(nodes.is_empty().then(|| vec![plain_row("It follows no object.")]));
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
        let sizes: Vec<_> = boxes.iter().map(|rows| size(rows, NODE_PADDING)).collect();
        let wires = bundles.iter().map(|&((from, to, _), ref rows)| Wire {
            from,
            to,
            label: size(rows, LABEL_PADDING),
        });
        let wires: Vec<_> = wires.collect();
        let mut ranks = vec![0; boxes.len()];
        for node in 0..boxes.len() {
            let above = wires.iter().filter(|it| it.from != it.to && it.from.max(it.to) == node);
            ranks[node] = above.map(|it| ranks[it.from.min(it.to)] + 1).max().unwrap_or(0);
        }
        let layout = Layout::in_ranks(&sizes, &wires, &ranks);
        let content = html! {
            style { (PreEscaped(STYLE)) }
            @for (((from, to, is_inside), _), route) in bundles.iter().zip(&layout.routes) {
                @let (path, tip) = line(route, from == to);
                g class={ "edge " (side(*is_inside)) } { path d=(path) {} path.head d=(tip.triangle()) {} }
            }
            @for ((_, rows), route) in bundles.iter().zip(&layout.routes) {
                g.label.remark { (text_box(rows, route.label, LABEL_PADDING)) }
            }
            @for (index, rows) in boxes.iter().enumerate() {
                @let node = nodes.get(index);
                g.node.(side(node.is_none_or(|it| it.kind == NodeKind::Inside))).returned[node.is_some_and(|it| it.is_returned)] {
                    (text_box(rows, layout.nodes[index], NODE_PADDING))
                }
            }
        };
        Ok(canvas(&layout, &self.title(), content) + "\n")
    }
}

//! The text on nodes and edges.

use ducat_classfile::without_package;
use ducat_coverage::{ClassReport, Criterion, DefinitionIndex, Status};

use super::{Access, Edge, Graph, Node, NodeKind};
use crate::drawing::{Row, shortened};

/// A use names no more definitions than this, and the missed ones first.
const SHOWN_DEFINITIONS: usize = 5;
const SHOWN_LETTERS: usize = 40;

impl Graph<'_> {
    /// A node's heading, and then its definitions and uses.
    pub(super) fn node_rows(&self, index: usize) -> Vec<Row> {
        let node = &self.nodes[index];
        let named = self.method_of(index);
        let name = named.map_or(String::new(), |named| short(&named.name));
        let mut rows = vec![row_with_status(heading(node, name), node.status, ", never ran")];
        let Some(named) = named else { return rows };
        let count = named.method.totals[Criterion::AllUses];
        if node.kind == NodeKind::Method && count.total > 0 {
            rows.push(Row {
                text: format!("{}/{} pairs", count.covered, count.total),
                is_missed: count.missed() > 0,
            });
        }
        rows.extend(node.accesses.iter().map(|access| access_row(named.class, access)));
        rows
    }

    /// An edge's label, and then its p-uses.
    pub(super) fn edge_rows(&self, edge: &Edge) -> Vec<Row> {
        let mut rows = Vec::new();
        if !edge.label.is_empty() {
            rows.push(row_with_status(short(&edge.label), edge.status, ", never taken"));
        }
        if let Some(named) = self.method_of(edge.from) {
            rows.extend(edge.p_uses.iter().map(|access| access_row(named.class, access)));
        }
        rows
    }
}

/// As in "lines 8–10", or "total() entry" if the method has a name in this graph.
fn heading(node: &Node, method_name: String) -> String {
    let place = match (node.kind, node.lines.as_slice()) {
        (NodeKind::Method, _) => return method_name,
        (NodeKind::Frame(part), _) => format!("frame {part}"),
        (NodeKind::Entry, _) => "entry".into(),
        (NodeKind::Exit, _) => "exit".into(),
        (NodeKind::Block, []) => format!("offset {}", node.offset.unwrap_or_default()),
        (NodeKind::Block, [only]) => format!("line {only}"),
        (NodeKind::Block, [first, .., last]) => format!("lines {first}–{last}"),
    };
    if method_name.is_empty() { place } else { format!("{method_name} {place}") }
}

/// As in "def rate", or "use rate ← 8 ✓ 10 ✗".
fn access_row(class: &ClassReport, access @ Access { variable, pairs, .. }: &Access) -> Row {
    if access.is_definition() {
        return Row { text: format!("def {}", short(variable)), is_missed: false };
    }
    let mut shown = pairs.clone();
    if shown.len() > SHOWN_DEFINITIONS {
        shown.sort_by_key(|pair| !pair.is_missed());
        shown.truncate(SHOWN_DEFINITIONS);
    }
    let mut text = format!("use {} ←", short(variable));
    for pair in &shown {
        text += &format!(" {} {}", place_of(class, pair.definition), crate::mark_of(pair.status));
    }
    if shown.len() < pairs.len() {
        text += &format!(" +{}", pairs.len() - shown.len());
    }
    Row { text, is_missed: pairs.iter().any(|pair| pair.is_missed()) }
}

/// A definition's line, with its class if that is in another file.
fn place_of(class: &ClassReport, definition: DefinitionIndex) -> String {
    let followed = class.site_of(definition);
    let place = match (class.definitions[definition].at, followed) {
        (None, Some(followed)) if followed.is_default => return "default".into(),
        (None, Some(followed)) if let Some(framework) = followed.framework => return framework.name().into(),
        (None, Some(followed)) => return format!("{}:entry", short(&followed.method_name)),
        (None, None) => return "entry".into(),
        (Some(at), _) if at.line == 0 => format!("@{}", at.offset),
        (Some(at), _) => at.line.to_string(),
    };
    match followed {
        Some(followed) if class.line_of(definition).is_none() => {
            format!("{}:{place}", short(without_package(&followed.class)))
        }
        _ => place,
    }
}

fn row_with_status(mut text: String, status: Option<Status>, if_missed: &str) -> Row {
    text += match status {
        Some(Status::Missed) => if_missed,
        Some(Status::Ignored) => ", ignored",
        _ => "",
    };
    Row { text, is_missed: status == Some(Status::Missed) }
}

fn short(name: &str) -> String {
    shortened(name, SHOWN_LETTERS)
}

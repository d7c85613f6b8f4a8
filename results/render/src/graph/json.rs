//! The graph for scripts. Its names and shapes are a promise: add to them, and change none.

use std::io::{self, Write};

use ducat_coverage::{Pair, Status};
use serde_json::{Value, json};

use super::{Access, Edge, Graph, NodeKind};
use crate::json::{SCHEMA, members};

impl Graph<'_> {
    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let mut value = match self.method {
            Some(method) => members::method(self.class, method),
            None => json!({"class": self.class.name, "source": self.class.source}),
        };
        value["kind"] = self.kind.name().into();
        value["methods"] =
            self.methods.iter().map(|named| members::method(named.class, named.method)).collect();
        value["schema"] = SCHEMA.into();
        value["nodes"] = (0..self.nodes.len()).map(|id| self.node_json(id)).collect();
        value["edges"] = self.edges.iter().map(|edge| self.edge_json(edge)).collect();
        serde_json::to_writer(&mut *out, &value)?;
        writeln!(out)
    }

    fn node_json(&self, id: usize) -> Value {
        let node = &self.nodes[id];
        let kind = match node.kind {
            NodeKind::Entry => "entry".into(),
            NodeKind::Block => "block".into(),
            NodeKind::Exit => "exit".into(),
            NodeKind::Method => "method".into(),
            NodeKind::Frame(part) => format!("frame-{part}"),
        };
        let (definitions, uses): (Vec<_>, Vec<_>) =
            node.accesses.iter().partition(|access| access.is_definition());
        let definition_json = |access: &Access| json!({"variable": access.variable, "line": access.line});
        json!({
            "id": id,
            "kind": kind,
            "method": node.method,
            "offset": node.offset,
            "lines": node.lines,
            "status": node.status.map(Status::name),
            "defs": definitions.into_iter().map(definition_json).collect::<Value>(),
            "uses": uses.into_iter().filter_map(|access| self.use_json(id, access)).collect::<Value>(),
        })
    }

    fn edge_json(&self, edge: &Edge) -> Value {
        json!({
            "from": edge.from,
            "to": edge.to,
            "kind": edge.kind.name(),
            "label": edge.label,
            "status": edge.status.map(Status::name),
            "uses": edge.p_uses.iter().filter_map(|access| self.use_json(edge.from, access)).collect::<Value>(),
        })
    }

    fn use_json(&self, node: usize, access: &Access) -> Option<Value> {
        let (class, method) = self.method_of(node)?.member();
        let pair_json = |pair: &Pair| {
            let definition = members::definition(class, pair.definition, method);
            json!({"id": pair.id.to_string(), "def": definition, "status": pair.status.name()})
        };
        let pairs: Value = access.pairs.iter().map(pair_json).collect();
        Some(json!({"variable": access.variable, "line": access.line, "pairs": pairs}))
    }
}

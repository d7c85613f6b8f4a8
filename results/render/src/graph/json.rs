//! The graph for scripts. Its names and shapes are a promise: add to them, and change none.

use std::io::{self, Write};

use crate::json::SCHEMA;
use ducat_coverage::{Pair, Status};
use serde_json::{Value, json};

use super::{Access, Graph, Link, Node, Role};

impl Graph<'_> {
    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let whole = || json!({"class": self.class.name, "source": self.class.source});
        let mut value =
            self.method.map_or_else(whole, |method| crate::json::members::method(self.class, method));
        value["kind"] = self.kind.name().into();
        value["methods"] = self
            .methods
            .iter()
            .map(|&((class, method), _)| crate::json::members::method(class, method))
            .collect();
        value["schema"] = SCHEMA.into();
        value["nodes"] = self.nodes.iter().enumerate().map(|(id, node)| self.node_json(id, node)).collect();
        value["edges"] = self.links.iter().map(|link| self.link_json(link)).collect();
        serde_json::to_writer(&mut *out, &value)?;
        writeln!(out)
    }

    fn node_json(&self, id: usize, node: &Node) -> Value {
        let (definitions, reads): (Vec<_>, Vec<_>) = node.accesses.iter().partition(|it| it.pairs.is_empty());
        json!({
            "id": id,
            "kind": match node.role {
                Role::Entry => "entry".into(),
                Role::Block => "block".into(),
                Role::Exit => "exit".into(),
                Role::Method => "method".into(),
                Role::Frame(part) => format!("frame-{part}"),
            },
            "method": node.method,
            "offset": node.offset,
            "lines": node.lines,
            "status": node.status.map(Status::name),
            "defs": definitions.iter().map(|it| json!({"variable": it.variable, "line": it.line})).collect::<Value>(),
            "uses": reads.into_iter().filter_map(|read| self.read_json(id, read)).collect::<Value>(),
        })
    }

    fn link_json(&self, link: &Link) -> Value {
        json!({
            "from": link.from,
            "to": link.to,
            "kind": link.kind.name(),
            "label": link.label,
            "status": link.status.map(Status::name),
            "uses": link.reads.iter().filter_map(|read| self.read_json(link.from, read)).collect::<Value>(),
        })
    }

    fn read_json(&self, node: usize, read: &Access) -> Option<Value> {
        let (class, method) = self.member_at(node)?;
        let pair = |pair: &Pair| {
            let definition = crate::json::members::definition(class, pair.definition, method);
            json!({"id": pair.id.to_string(), "def": definition, "status": pair.status.name()})
        };
        let pairs: Value = read.pairs.iter().map(pair).collect();
        Some(json!({"variable": read.variable, "line": read.line, "pairs": pairs}))
    }
}

//! The graph for scripts. Its names and shapes are a promise: add to them, and change none.

use std::io::{self, Write};

use ducat_report::json::SCHEMA;
use ducat_report::{PairReport, Status};
use serde_json::{Value, json};

use super::{Access, Graph, Link, Node};

impl Graph<'_> {
    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let mut value = crate::json::method(self.class, self.method);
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
            "offset": node.offset,
            "lines": node.lines,
            "status": node.status.map(Status::name),
            "defs": definitions.iter().map(|it| json!({"variable": it.variable, "line": it.line})).collect::<Value>(),
            "uses": reads.into_iter().map(|read| self.read_json(read)).collect::<Value>(),
        })
    }

    fn link_json(&self, link: &Link) -> Value {
        json!({
            "from": link.from,
            "to": link.to,
            "kind": link.kind.name(),
            "label": link.label,
            "status": link.status.map(Status::name),
            "uses": link.reads.iter().map(|read| self.read_json(read)).collect::<Value>(),
        })
    }

    fn read_json(&self, read: &Access) -> Value {
        let pair = |pair: &&PairReport| {
            let definition = crate::json::definition(&self.class.definitions[pair.definition], self.method);
            json!({"id": crate::id_of(pair), "def": definition, "status": pair.status.name()})
        };
        json!({"variable": read.variable, "line": read.line, "pairs": read.pairs.iter().map(pair).collect::<Value>()})
    }
}

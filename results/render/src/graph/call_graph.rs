//! The graph with one node for each method.

use std::collections::BTreeMap;

use ducat_coverage::{ClassReport, MethodReport};

use super::unit_calls::UnitCalls;
use super::{EdgeKind, Error, Graph, GraphKind, Node, NodeKind};
use crate::witness::OutlinedReport;

impl<'r> Graph<'r> {
    /// The call graph of a class, or the part of it that one method leads to.
    pub fn calls(
        outlined: &'r OutlinedReport<'r>,
        class: &'r ClassReport,
        method: Option<&'r MethodReport>,
    ) -> Result<Self, Error> {
        let calls = UnitCalls::around(outlined, class)?;
        let mut graph = Self::empty(GraphKind::Calls, class, method);
        let (starts, frame) = match method {
            Some(method) => (vec![calls.position_of((class, method))?], None),
            None => (calls.entries(), Some(graph.add_frame_node("call"))),
        };
        let mut nodes = BTreeMap::new();
        for method in calls.reached_from(&starts) {
            let Some(named) = calls.named(method) else { continue };
            let status = named.method.blocks.iter().map(|block| block.status).max();
            let node = Node { status, ..Node::new(NodeKind::Method, Some(graph.methods.len())) };
            nodes.insert(method, graph.add_node(node));
            graph.methods.push(named);
        }
        if let Some(frame) = frame {
            for start in &starts {
                graph.add_edge(frame, nodes[start], EdgeKind::Call);
            }
        }
        for (&method, &node) in &nodes {
            for callee in calls.callees(method) {
                graph.add_edge(node, nodes[&callee], EdgeKind::Call);
            }
        }
        Ok(graph.in_order())
    }
}

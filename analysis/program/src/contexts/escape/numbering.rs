//! Chooses the nodes of a graph that go into its summary, and numbers them anew.
//!
//! A summary is applied at every call, so it must be small. It keeps the nodes nearest to the parameters and results,
//! and then a few that callers only reach from the shared node. Any others that they can reach are merged. A node
//! that they cannot reach is *captured*, and simply left out.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::graph::{EdgeKind, EscapeGraph, NodeId, NodeRole};
use super::summary::{SummaryEdge, SummaryNodeId};

const MAX_NODES_FROM_FORMALS: usize = 64;
const MAX_NODES_FROM_SHARED: usize = 16;

/// The default keeps no node, which suits an SCC that has no caller.
#[derive(Default)]
pub struct Numbering {
    pub kept: IndexVec<SummaryNodeId, NodeId>,
    numbers: FxHashMap<NodeId, SummaryNodeId>,
    /// The nodes that callers can reach and need, whether kept or merged.
    reached: FixedBitSet,
}

impl Numbering {
    /// `formals` are the nodes of the parameters and results. `accessed` are those that a store or a load is on.
    pub fn of(graph: &mut EscapeGraph, formals: &[NodeId], accessed: FixedBitSet) -> Self {
        let needed = needed_nodes(graph, formals, accessed);
        let shared: Vec<_> =
            graph.nodes.indices().filter(|&node| graph.representative(node) == NodeId::SHARED).collect();
        let mut needed_apart = needed.clone();
        for node in &shared {
            needed_apart.remove(node.index());
        }
        let mut numbering =
            Self { reached: FixedBitSet::with_capacity(graph.nodes.len()), ..Self::default() };
        numbering.keep(NodeId::SHARED);
        numbering.keep_nearest(graph, formals, &needed_apart, MAX_NODES_FROM_FORMALS);
        numbering.keep_nearest(graph, &shared, &needed, MAX_NODES_FROM_SHARED);
        numbering
    }

    fn keep(&mut self, node: NodeId) {
        self.numbers.insert(node, self.kept.push(node));
    }

    /// Searches the `allowed` nodes breadth first. It keeps the first `limit` that it finds, and merges the rest.
    fn keep_nearest(
        &mut self,
        graph: &mut EscapeGraph,
        starts: &[NodeId],
        allowed: &FixedBitSet,
        limit: usize,
    ) {
        let full = self.kept.len() + limit;
        let mut queue = VecDeque::from_iter(starts.iter().copied());
        while let Some(node) = queue.pop_front() {
            if !allowed[node.index()] || self.reached.put(node.index()) {
                continue;
            }
            if graph.representative(node) != NodeId::SHARED {
                if self.kept.len() < full {
                    self.keep(node);
                } else {
                    graph.nodes[node].is_merged = true;
                }
            }
            queue.extend(graph.edges_from(node).map(|edge| edge.to));
        }
    }

    /// `None` for a node that no caller can reach or needs.
    pub fn number_of(&self, graph: &EscapeGraph, node: NodeId) -> Option<SummaryNodeId> {
        self.numbers.get(&graph.representative(node)).copied()
    }

    /// The edges of one kind between the nodes of the summary, in order.
    pub fn edges(&self, graph: &EscapeGraph, kind: EdgeKind) -> Vec<SummaryEdge> {
        let mut edges = Vec::new();
        for node in self.reached.ones().map(NodeId::from_usize) {
            let Some(from) = self.number_of(graph, node) else { continue };
            for edge in graph.edges_from(node).filter(|edge| edge.kind == kind) {
                if let Some(to) = self.number_of(graph, edge.to) {
                    edges.push(SummaryEdge { from, field: edge.field, to });
                }
            }
        }
        edges.sort_unstable();
        edges.dedup();
        edges.shrink_to_fit();
        edges
    }
}

/// All nodes but the load nodes that nothing is done with, neither directly nor with a node loaded from them.
fn needed_nodes(graph: &EscapeGraph, formals: &[NodeId], accessed: FixedBitSet) -> FixedBitSet {
    let mut needed = accessed;
    needed.extend(formals.iter().map(|node| node.index()));
    for (id, node) in graph.nodes.iter_enumerated() {
        if node.is_merged || !matches!(node.role, NodeRole::Load { .. }) {
            needed.insert(id.index());
        }
        for edge in graph.edges_from(id) {
            // An outside edge that leads back closes a cycle, or ends at the shared node.
            if edge.kind == EdgeKind::Inside || edge.to <= id {
                needed.extend([id.index(), edge.to.index()]);
            }
        }
    }
    // A load node comes after its base, so one pass backwards reaches the whole path.
    for (id, node) in graph.nodes.iter_enumerated().rev() {
        if let NodeRole::Load { base, .. } = node.role
            && needed[id.index()]
        {
            needed.insert(base.index());
        }
    }
    needed
}

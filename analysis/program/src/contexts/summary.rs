//! What a unit's callers need of its graph: the nodes that they can reach, and what it does with their fields.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::calls::{CallGraph, ProcedureId};
use super::component::FieldIndex;
use super::graph::{Graph, Kind, NodeId};
use super::trails::{Trail, Twin};
use crate::points_to::{FieldId, Id, TypeId};

/// The nodes that callers reach from parameters and results, and those that they reach only from the shared node.
const MAX_NODES: [usize; 2] = [64, 16];

/// What holds when a call returns, and when it throws.
pub(super) type ByExit<T> = [Option<T>; 2];

/// Its nodes have numbers of their own. The shared node is the first.
#[derive(Default)]
pub(super) struct Summary {
    /// `None` for an outside node.
    pub nodes: Vec<Option<Made>>,
    /// Outside edges.
    pub loads: Vec<(NodeId, FieldId, NodeId)>,
    /// Inside edges.
    pub stores: Vec<(NodeId, FieldId, NodeId)>,
    pub ports: FxHashMap<ProcedureId, Port>,
    pub effects: Vec<(NodeId, FieldIndex, Effect)>,
    /// The creations that have joined the shared node, by class.
    pub loose: Vec<(TypeId, ByExit<Trail>)>,
    /// Whether a `throw` of its own or of a callee can end it.
    pub throws: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Made {
    pub class: TypeId,
    pub trail: Trail,
    /// Whether each call makes only one.
    pub is_single: bool,
}

/// How a call enters and leaves one member.
#[derive(Default)]
pub(super) struct Port {
    pub parameters: Vec<Option<NodeId>>,
    pub results: Vec<NodeId>,
}

/// What a unit does with one field of one node.
#[derive(Default, Clone, Copy, PartialEq, Eq)]
pub(super) struct Effect {
    /// Those that can see a store from before the call.
    pub loads: Option<Trail>,
    /// Those that can be the last.
    pub stores: ByExit<Trail>,
    /// Stores and the loads that they reach, which only lack the object's creation.
    pub pairs: Option<Twin>,
    /// Of the shared node: creations that have joined it, with the stores to that very object.
    pub born: ByExit<Twin>,
    /// Whether it stores on every path to its return.
    pub kills: bool,
}

impl Summary {
    /// All that a tangle is given or returns is the shared node.
    pub fn of_tangle(calls: &CallGraph, members: &[ProcedureId]) -> Self {
        let port = |&id: &ProcedureId| {
            let parameters = calls[id].body.parameters.iter().map(|it| it.map(|_| NodeId::SHARED)).collect();
            (id, Port { parameters, results: vec![NodeId::SHARED] })
        };
        Self { nodes: vec![None], ports: members.iter().map(port).collect(), throws: true, ..Self::default() }
    }
}

/// The numbers that a graph's nodes have in its summary.
pub(super) struct Numbering {
    /// In order of their new numbers.
    pub kept: Vec<NodeId>,
    numbers: FxHashMap<NodeId, NodeId>,
    reached: FixedBitSet,
}

impl Numbering {
    /// Keeps what the `roots` lead to, nearest first. What is past the limit joins the shared node.
    pub fn of(graph: &mut Graph, roots: &[NodeId], accessed: FixedBitSet) -> Self {
        let matters = what_matters(graph, roots, accessed);
        let mut kept = vec![NodeId::SHARED];
        let mut reached = FixedBitSet::with_capacity(graph.nodes.len());
        let joined = (0..graph.nodes.len()).map(NodeId::at).filter(|&it| graph.leader(it) == NodeId::SHARED);
        let mut open = VecDeque::from_iter(roots.iter().copied());
        let mut later = VecDeque::from_iter(joined);
        for (phase, mut room) in MAX_NODES.into_iter().enumerate() {
            while let Some(node) = open.pop_front() {
                let is_shared = graph.leader(node) == NodeId::SHARED;
                if !matters[node.position()] || is_shared && phase == 0 || reached.put(node.position()) {
                    continue;
                }
                match room.checked_sub(1) {
                    _ if is_shared => {}
                    Some(left) => {
                        room = left;
                        kept.push(node);
                    }
                    None => graph.nodes[node.position()].has_joined = true,
                }
                open.extend(edges_from(graph, node).map(|edge| edge.2));
            }
            std::mem::swap(&mut open, &mut later);
        }
        let numbers = kept.iter().enumerate().map(|(at, &node)| (node, NodeId::at(at))).collect();
        Self { kept, numbers, reached }
    }

    /// For the unit at the top, which has no caller.
    pub fn none() -> Self {
        Self { kept: Vec::new(), numbers: FxHashMap::default(), reached: FixedBitSet::new() }
    }

    /// `None` for a node that no caller can reach or needs.
    pub fn get(&self, graph: &Graph, node: NodeId) -> Option<NodeId> {
        self.numbers.get(&graph.leader(node)).copied()
    }

    pub fn add_edges(&self, graph: &Graph, summary: &mut Summary) {
        for node in self.reached.ones().map(NodeId::at) {
            for (is_inside, field, to) in edges_from(graph, node) {
                let edge = self.get(graph, node).zip(self.get(graph, to)).map(|(from, to)| (from, field, to));
                if is_inside { &mut summary.stores } else { &mut summary.loads }.extend(edge);
            }
        }
        for edges in [&mut summary.stores, &mut summary.loads] {
            edges.sort_unstable();
            edges.dedup();
            edges.shrink_to_fit();
        }
    }
}

/// Each with whether it is an inside edge.
pub(super) fn edges_from<'g>(
    graph: &'g Graph,
    node: NodeId,
) -> impl Iterator<Item = (bool, FieldId, NodeId)> + 'g {
    graph.nodes[node.position()].fields.iter().flat_map(move |&field| {
        let slot = graph.slots[&(node, field)];
        let loaded = slot.read.and_then(|read| read.1).map(|to| (false, field, to));
        loaded.into_iter().chain(graph.held_by(slot.written).iter().map(move |&to| (true, field, to)))
    })
}

/// All but the load nodes from which nothing is done.
fn what_matters(graph: &Graph, roots: &[NodeId], mut matters: FixedBitSet) -> FixedBitSet {
    matters.extend(roots.iter().map(|root| root.position()));
    for (at, node) in graph.nodes.iter().enumerate() {
        if node.has_joined || !matches!(node.kind, Kind::Load { .. }) {
            matters.insert(at);
        }
        for (is_inside, _, to) in edges_from(graph, NodeId::at(at)) {
            matters.extend([at, to.position()].into_iter().filter(|_| is_inside || to.position() <= at));
        }
    }
    // A load node comes after its base.
    for (at, node) in graph.nodes.iter().enumerate().rev() {
        if let (Kind::Load { base, .. }, true) = (node.kind, matters[at]) {
            matters.insert(base.position());
        }
    }
    matters
}

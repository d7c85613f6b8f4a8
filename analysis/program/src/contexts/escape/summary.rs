//! What the callers of an SCC need to know: the nodes that they can reach, and what it does with the fields of those.

use index_vec::{IndexVec, define_index_type, index_vec};
use rustc_hash::FxHashMap;

use super::order::Exit;
use crate::contexts::call_graph::{CallGraph, ProcedureId, SccId};
use crate::contexts::chain_sets::{ChainPairSet, ChainSet};
use crate::contexts::component::FieldIndex;
use crate::points_to::{FieldId, TypeId};

define_index_type! {
    /// A node of a summary. It has another number than in the graph.
    pub struct SummaryNodeId = u32;
}

impl SummaryNodeId {
    pub const SHARED: Self = Self::from_raw_unchecked(0);
}

pub type Summaries = IndexVec<SccId, Summary>;

#[derive(Default)]
pub struct Summary {
    pub nodes: IndexVec<SummaryNodeId, SummaryNode>,
    /// A caller repeats each outside edge as a load.
    pub outside_edges: Vec<SummaryEdge>,
    /// A caller repeats each inside edge as a store.
    pub inside_edges: Vec<SummaryEdge>,
    pub formals: FxHashMap<ProcedureId, Formals>,
    pub effects: Vec<NodeEffect>,
    pub merged_creations: Vec<MergedCreations>,
    /// Whether a `throw` of its own or of a callee can end a call of the SCC.
    pub throws: bool,
}

#[derive(Clone, Copy)]
pub enum SummaryNode {
    /// A caller binds it to nodes of its own.
    Outside,
    /// A caller makes a new inside node of it for each call statement.
    Inside {
        class: TypeId,
        creations: ChainSet,
        /// Whether one call can create more than one such object.
        is_many: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SummaryEdge {
    pub from: SummaryNodeId,
    pub field: FieldId,
    pub to: SummaryNodeId,
}

/// The nodes by which objects enter and leave one member of the SCC.
pub struct Formals {
    /// By position. `None` for a parameter that is not followed.
    pub parameters: Vec<Option<SummaryNodeId>>,
    pub results: Vec<SummaryNodeId>,
}

pub struct NodeEffect {
    pub node: SummaryNodeId,
    pub field: FieldIndex,
    pub effect: Effect,
}

/// What a statement, or a whole SCC, does with one field of one node.
#[derive(Default, Clone, Copy, PartialEq, Eq)]
pub struct Effect {
    /// The loads that can see a store from before.
    pub exposed_loads: Option<ChainSet>,
    /// The stores whose value can still be there afterwards.
    pub last_stores: ByExit<ChainSet>,
    /// The pairs of a store and a load that it reaches. They still lack the creation of their object.
    pub store_load_pairs: Option<ChainPairSet>,
    /// Only on the shared node: the pairs of a merged object's creation and a last store to that very object. They
    /// still lack a load.
    pub creation_store_pairs: ByExit<ChainPairSet>,
    /// Whether it overwrites the field on every path to its return.
    pub kills: bool,
}

/// The creations of the objects of one class that have been merged into the shared node.
pub struct MergedCreations {
    pub class: TypeId,
    pub creations: ByExit<ChainSet>,
}

/// What a call leaves behind when it returns, and when it throws.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ByExit<T> {
    pub on_return: Option<T>,
    pub on_throw: Option<T>,
}

impl<T> Default for ByExit<T> {
    fn default() -> Self {
        Self { on_return: None, on_throw: None }
    }
}

impl<T: Copy> ByExit<T> {
    pub fn from_fn(mut at_exit: impl FnMut(Exit) -> Option<T>) -> Self {
        Self { on_return: at_exit(Exit::Return), on_throw: at_exit(Exit::Throw) }
    }

    pub fn get(&self, exit: Exit) -> Option<T> {
        match exit {
            Exit::Return => self.on_return,
            Exit::Throw => self.on_throw,
        }
    }

    pub fn map<U: Copy>(self, convert: impl Fn(T) -> U) -> ByExit<U> {
        ByExit::from_fn(|exit| self.get(exit).map(&convert))
    }

    pub fn is_empty(&self) -> bool {
        self.on_return.is_none() && self.on_throw.is_none()
    }
}

impl Summary {
    /// An oversized recursion gets no graph. All that it is given or returns is the shared node.
    pub fn of_oversized(calls: &CallGraph, scc: SccId) -> Self {
        let mut summary = Self { nodes: index_vec![SummaryNode::Outside], throws: true, ..Self::default() };
        for &member in &calls.sccs[scc] {
            let variables = calls[member].body.parameters.iter();
            let parameters = variables.map(|variable| variable.and(Some(SummaryNodeId::SHARED))).collect();
            summary.formals.insert(member, Formals { parameters, results: vec![SummaryNodeId::SHARED] });
        }
        summary
    }
}

//! The points-to escape graph of one SCC, and the solver that grows it.
//!
//! The solver is inclusion-based and ignores the order of statements. A *pointer* is a variable or a field of a node.
//! It holds a set of nodes, and has [`Constraint`]s, each of which is applied once to each of those nodes.
//!
//! One node, [`NodeId::SHARED`], stands for the static fields and for all objects that the SCC cannot tell apart. A
//! node is *merged* into it when it escapes to unanalysed code, or when a limit is passed. That keeps every graph
//! small. A merged node stays in its pointers and keeps its creation, but its fields are those of the shared node.

use index_vec::{IndexVec, define_index_type};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::order::Position;
use crate::contexts::chain_sets::ChainSet;
use crate::points_to::{FieldId, TypeId, Types};

/// A pointer that would hold more nodes collapses.
const MAX_NODES_OF_POINTER: usize = 48;
/// The loads between a parameter and a load node.
const MAX_LOAD_DEPTH: usize = 6;
const MAX_LOAD_NODES: usize = 2000;

define_index_type! {
    pub struct NodeId = u32;
}

define_index_type! {
    /// A variable, or a field of a node.
    pub struct PointerId = u32;
}

define_index_type! {
    /// A call statement of the SCC.
    pub struct CallSiteId = u32;
}

impl NodeId {
    pub const SHARED: Self = Self::from_raw_unchecked(0);
}

impl PointerId {
    /// Holds the shared node. Any other node that flows into it is merged.
    pub const SHARED: Self = Self::from_raw_unchecked(0);
}

/// What a node stands for. All but `Inside` are outside nodes.
#[derive(Debug, Clone, Copy)]
pub enum NodeRole {
    Shared,
    /// The parameter at this position. The receiver's is 0.
    Parameter(usize),
    /// What a field of an outside node held before the SCC was called.
    Load {
        base: NodeId,
        field: FieldId,
    },
    Inside(Creation),
}

#[derive(Debug, Clone, Copy)]
pub struct Creation {
    pub class: TypeId,
    pub chains: ChainSet,
    /// The position of the constructor's call, or of the call of the callee that creates the object.
    pub at: Position,
    pub is_in_callee: bool,
}

pub struct Node {
    pub role: NodeRole,
    pub is_merged: bool,
    /// Whether it stands for several objects even if the SCC runs each statement once.
    pub is_many: bool,
    /// The fields that have been stored to or loaded from.
    fields: SmallVec<[FieldId; 2]>,
}

impl Node {
    /// `None` for an outside node.
    pub fn creation(&self) -> Option<Creation> {
        match self.role {
            NodeRole::Inside(creation) => Some(creation),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EdgeKind {
    /// A reference that the SCC or a callee stores.
    Inside,
    /// A reference that it finds, which leads to a load node.
    Outside,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub kind: EdgeKind,
    pub field: FieldId,
    pub to: NodeId,
}

/// What is done with each node of a pointer.
#[derive(Clone, Copy)]
pub enum Constraint {
    /// `to = node`
    Copy { to: PointerId },
    /// `to = node.field`
    Load { field: FieldId, to: PointerId },
    /// `node.field = from`
    Store { field: FieldId, from: PointerId },
    /// `node.method()`. The graph does not know the targets, and reports the node as a [`Receiver`].
    Call(CallSiteId),
}

/// A node that has reached the receiver of a virtual call.
pub struct Receiver {
    pub call: CallSiteId,
    pub node: NodeId,
}

#[derive(Default)]
struct Pointer {
    nodes: SmallVec<[NodeId; 2]>,
    /// The constraints have been applied to so many of the first nodes.
    propagated: usize,
    constraints: SmallVec<[Constraint; 1]>,
    /// It takes no inside node of another type.
    declared_type: Option<TypeId>,
    /// A collapsed pointer holds the shared node, and any node that it has or gets is merged.
    is_collapsed: bool,
}

/// The pointers of one field of one node.
#[derive(Clone, Copy)]
struct FieldPointers {
    /// Holds what is stored. These are the inside edges.
    stored: PointerId,
    /// Holds what a load gets: all that is stored, and the load node. It is made for the first load.
    loaded: Option<PointerId>,
    /// The end of the outside edge.
    load_node: Option<NodeId>,
}

/// What the fields of the outside nodes hold when the SCC starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InitialHeap {
    /// Nothing has run before it.
    Empty,
    /// Whatever the callers have stored, which load nodes stand for.
    Unknown,
}

pub struct EscapeGraph<'g, 'a> {
    types: &'g Types<'a>,
    initial_heap: InitialHeap,
    pub nodes: IndexVec<NodeId, Node>,
    load_node_count: usize,
    pointers: IndexVec<PointerId, Pointer>,
    fields: FxHashMap<(NodeId, FieldId), FieldPointers>,
    /// The two ends of each [`Constraint::Copy`] that [`Self::flow`] has added.
    flows: FxHashSet<(PointerId, PointerId)>,
    /// Has a pointer once for each of its nodes that is still to be propagated.
    work_list: Vec<PointerId>,
    to_merge: Vec<NodeId>,
    new_receivers: Vec<Receiver>,
}

impl<'g, 'a> EscapeGraph<'g, 'a> {
    pub fn new(types: &'g Types<'a>, initial_heap: InitialHeap) -> Self {
        let mut graph = Self {
            types,
            initial_heap,
            nodes: IndexVec::new(),
            load_node_count: 0,
            pointers: IndexVec::new(),
            fields: FxHashMap::default(),
            flows: FxHashSet::default(),
            work_list: Vec::new(),
            to_merge: Vec::new(),
            new_receivers: Vec::new(),
        };
        let shared_node = graph.new_node(NodeRole::Shared);
        graph.nodes[shared_node].is_many = true;
        let shared_pointer = graph.new_pointer(None);
        graph.collapse(shared_pointer);
        graph
    }

    pub fn new_node(&mut self, role: NodeRole) -> NodeId {
        self.nodes.push(Node { role, is_merged: false, is_many: false, fields: SmallVec::new() })
    }

    pub fn new_pointer(&mut self, declared_type: Option<TypeId>) -> PointerId {
        self.pointers.push(Pointer { declared_type, ..Pointer::default() })
    }

    pub fn points_to(&self, pointer: PointerId) -> &[NodeId] {
        &self.pointers[pointer].nodes
    }

    /// The class of an outside node is not known, so it may have any type.
    pub fn may_have_type(&self, node: NodeId, class: TypeId) -> bool {
        self.nodes[node].creation().is_none_or(|creation| self.types.fits(creation.class, class))
    }

    /// The shared node for a node that is merged, and otherwise the node itself.
    pub fn representative(&self, node: NodeId) -> NodeId {
        if self.nodes[node].is_merged { NodeId::SHARED } else { node }
    }

    pub fn edges_from(&self, node: NodeId) -> impl Iterator<Item = Edge> {
        self.nodes[node].fields.iter().flat_map(move |&field| {
            let FieldPointers { stored, load_node, .. } = self.fields[&(node, field)];
            let outside = load_node.map(|to| Edge { kind: EdgeKind::Outside, field, to });
            let inside =
                self.points_to(stored).iter().map(move |&to| Edge { kind: EdgeKind::Inside, field, to });
            outside.into_iter().chain(inside)
        })
    }

    /// Makes a pointer hold a node, if its type allows.
    pub fn add(&mut self, id: PointerId, node: NodeId) {
        let pointer = &self.pointers[id];
        let fits = || pointer.declared_type.is_none_or(|class| self.may_have_type(node, class));
        if pointer.nodes.contains(&node) || !fits() {
            return;
        }
        if pointer.is_collapsed || pointer.nodes.len() == MAX_NODES_OF_POINTER {
            self.to_merge.push(node);
            self.collapse(id);
        } else {
            self.pointers[id].nodes.push(node);
            self.work_list.push(id);
        }
    }

    fn collapse(&mut self, id: PointerId) {
        let pointer = &mut self.pointers[id];
        if pointer.is_collapsed {
            return;
        }
        pointer.is_collapsed = true;
        self.to_merge.extend(&pointer.nodes);
        if !pointer.nodes.contains(&NodeId::SHARED) {
            pointer.nodes.push(NodeId::SHARED);
            self.work_list.push(id);
        }
    }

    /// Makes `to` hold all that `from` does.
    pub fn flow(&mut self, from: PointerId, to: PointerId) {
        if from != to && self.flows.insert((from, to)) {
            self.constrain(from, Constraint::Copy { to });
        }
    }

    pub fn constrain(&mut self, id: PointerId, constraint: Constraint) {
        // The shared pointer never gets another node, so it need not keep its constraints.
        if id == PointerId::SHARED {
            self.apply(constraint, NodeId::SHARED);
            return;
        }
        self.pointers[id].constraints.push(constraint);
        for position in 0..self.pointers[id].propagated {
            self.apply(constraint, self.pointers[id].nodes[position]);
        }
    }

    /// Solves the constraints, and then gives a new receiver for the caller to bind. `None` once there is none left.
    pub fn solve_for_receiver(&mut self) -> Option<Receiver> {
        loop {
            if let Some(node) = self.to_merge.pop() {
                self.merge(node);
            } else if let Some(pointer) = self.work_list.pop() {
                self.propagate_next_node(pointer);
            } else {
                return self.new_receivers.pop();
            }
        }
    }

    fn propagate_next_node(&mut self, id: PointerId) {
        let pointer = &mut self.pointers[id];
        let node = pointer.nodes[pointer.propagated];
        pointer.propagated += 1;
        for position in 0..pointer.constraints.len() {
            self.apply(self.pointers[id].constraints[position], node);
        }
    }

    fn apply(&mut self, constraint: Constraint, node: NodeId) {
        match constraint {
            Constraint::Copy { to } => self.add(to, node),
            Constraint::Load { field, to } => {
                let loaded = self.loaded_pointer(self.representative(node), field);
                self.flow(loaded, to);
            }
            Constraint::Store { field, from } => {
                let stored = self.field_pointers(self.representative(node), field).stored;
                self.flow(from, stored);
            }
            Constraint::Call(call) => self.new_receivers.push(Receiver { call, node }),
        }
    }

    fn field_pointers(&mut self, node: NodeId, field: FieldId) -> FieldPointers {
        if let Some(&known) = self.fields.get(&(node, field)) {
            return known;
        }
        let pointers = FieldPointers { stored: self.new_pointer(None), loaded: None, load_node: None };
        self.nodes[node].fields.push(field);
        self.fields.insert((node, field), pointers);
        pointers
    }

    fn loaded_pointer(&mut self, base: NodeId, field: FieldId) -> PointerId {
        let mut pointers = self.field_pointers(base, field);
        if let Some(loaded) = pointers.loaded {
            return loaded;
        }
        let loaded = self.new_pointer(None);
        pointers.loaded = Some(loaded);
        if self.initial_heap == InitialHeap::Unknown && self.nodes[base].creation().is_none() {
            let load_node = self.load_node(base, field);
            pointers.load_node = Some(load_node);
            self.add(loaded, load_node);
        }
        self.fields.insert((base, field), pointers);
        self.flow(pointers.stored, loaded);
        loaded
    }

    /// The node for what `base.field` held at first. A field that is already on the path to `base` leads back to its
    /// earlier node, so `list.next.next` is `list.next`, and that stands for all links of the list.
    fn load_node(&mut self, base: NodeId, field: FieldId) -> NodeId {
        let mut path = SmallVec::<[NodeId; MAX_LOAD_DEPTH]>::new();
        let mut node = base;
        while let NodeRole::Load { base: previous, field: passed } = self.nodes[node].role {
            path.push(node);
            if passed == field {
                for on_cycle in path {
                    self.nodes[on_cycle].is_many = true;
                }
                return node;
            }
            node = previous;
        }
        if path.len() == MAX_LOAD_DEPTH || self.load_node_count == MAX_LOAD_NODES {
            return NodeId::SHARED;
        }
        self.load_node_count += 1;
        self.new_node(NodeRole::Load { base, field })
    }

    /// What was stored to the node's fields goes to the shared node's, and its loads get what those hold.
    fn merge(&mut self, node: NodeId) {
        if self.representative(node) == NodeId::SHARED {
            return;
        }
        self.nodes[node].is_merged = true;
        for field in self.nodes[node].fields.clone() {
            let own = self.fields[&(node, field)];
            let shared = self.field_pointers(NodeId::SHARED, field);
            self.flow(own.stored, shared.stored);
            if let Some(loaded) = own.loaded {
                let shared = self.loaded_pointer(NodeId::SHARED, field);
                self.flow(shared, loaded);
            }
        }
    }
}

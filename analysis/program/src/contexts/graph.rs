//! The points-to escape graph of one unit, and the solver that grows it.
//!
//! One node, [`NodeId::SHARED`], stands for the static fields and for all that the unit cannot tell apart. A node
//! *joins* it by escaping to unanalysed code, or when a limit is passed. That keeps every graph small.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::order::Position;
use super::trails::Trail;
use crate::points_to::{FieldId, Id, TypeId, Types, id};

/// The nodes that one variable or field can hold apart.
const MAX_IN_CELL: usize = 48;
/// The loads between a parameter and a node.
const MAX_DEPTH: usize = 6;
const MAX_LOAD_NODES: usize = 2000;

id!(NodeId);
id!(
    /// A variable or a field, which holds nodes.
    CellId
);

#[derive(Debug, Clone, Copy)]
pub(super) enum Kind {
    Shared,
    /// By position, from the receiver on.
    Parameter(usize),
    /// What a field of an outside node held before.
    Load {
        base: NodeId,
        field: FieldId,
    },
    Inside(Creation),
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Creation {
    pub class: TypeId,
    pub trail: Trail,
    pub at: Position,
    /// Whether a callee creates it.
    pub is_imported: bool,
}

pub(super) struct Node {
    pub kind: Kind,
    pub has_joined: bool,
    /// Whether it stands for several objects even if its unit runs each statement once.
    pub is_summary: bool,
    pub fields: SmallVec<[FieldId; 2]>,
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub written: CellId,
    /// Once it is read: the cell that readers see, and the load node in it.
    pub read: Option<(CellId, Option<NodeId>)>,
}

#[derive(Clone, Copy)]
pub(super) enum Action {
    Flow(CellId),
    Load(FieldId, CellId),
    Store(FieldId, CellId),
    /// Each node is a receiver of the call with this number.
    Receive(usize),
}

#[derive(Default)]
struct Cell {
    nodes: SmallVec<[NodeId; 2]>,
    /// How many of those the actions have seen.
    done: usize,
    actions: SmallVec<[Action; 1]>,
    declared: Option<TypeId>,
    /// Whatever comes into it joins the shared node.
    is_sink: bool,
}

pub(super) struct Graph<'g, 'a> {
    types: &'g Types<'a>,
    /// Whether anything can have run before the unit.
    has_outside: bool,
    pub nodes: Vec<Node>,
    pub slots: FxHashMap<(NodeId, FieldId), Slot>,
    cells: Vec<Cell>,
    flows: FxHashSet<(CellId, CellId)>,
    unsettled: Vec<CellId>,
    joining: Vec<NodeId>,
    receivers: Vec<(usize, NodeId)>,
    load_nodes: usize,
}

impl NodeId {
    pub const SHARED: Self = Self(0);
}

impl CellId {
    /// It holds the shared node, which all that flows into it joins.
    pub const SINK: Self = Self(0);
}

impl Node {
    pub fn creation(&self) -> Option<Creation> {
        if let Kind::Inside(creation) = self.kind { Some(creation) } else { None }
    }
}

impl<'g, 'a> Graph<'g, 'a> {
    pub fn new(types: &'g Types<'a>, has_outside: bool) -> Self {
        let (nodes, slots, cells, flows, unsettled, joining, receivers) = Default::default();
        let mut graph = Self {
            types,
            has_outside,
            nodes,
            slots,
            cells,
            flows,
            unsettled,
            joining,
            receivers,
            load_nodes: 0,
        };
        graph.node(Kind::Shared, true);
        graph.cell(None);
        graph.overflow(CellId::SINK);
        graph
    }

    pub fn node(&mut self, kind: Kind, is_summary: bool) -> NodeId {
        self.nodes.push(Node { kind, has_joined: false, is_summary, fields: SmallVec::new() });
        NodeId::at(self.nodes.len() - 1)
    }

    pub fn cell(&mut self, declared: Option<TypeId>) -> CellId {
        self.cells.push(Cell { declared, ..Cell::default() });
        CellId::at(self.cells.len() - 1)
    }

    pub fn held_by(&self, cell: CellId) -> &[NodeId] {
        &self.cells[cell.position()].nodes
    }

    pub fn may_be(&self, node: NodeId, class: TypeId) -> bool {
        self.nodes[node.position()].creation().is_none_or(|it| self.types.fits(it.class, class))
    }

    /// The shared node for one that has joined it.
    pub fn leader(&self, node: NodeId) -> NodeId {
        if self.nodes[node.position()].has_joined { NodeId::SHARED } else { node }
    }

    pub fn add(&mut self, id: CellId, node: NodeId) {
        let cell = &self.cells[id.position()];
        if cell.nodes.contains(&node) || cell.declared.is_some_and(|class| !self.may_be(node, class)) {
            return;
        }
        if cell.is_sink || cell.nodes.len() == MAX_IN_CELL {
            self.joining.push(node);
            return self.overflow(id);
        }
        self.cells[id.position()].nodes.push(node);
        self.unsettled.push(id);
    }

    fn overflow(&mut self, id: CellId) {
        let cell = &mut self.cells[id.position()];
        if !std::mem::replace(&mut cell.is_sink, true) {
            self.joining.extend(&cell.nodes);
            if !cell.nodes.contains(&NodeId::SHARED) {
                cell.nodes.push(NodeId::SHARED);
                self.unsettled.push(id);
            }
        }
    }

    pub fn flow(&mut self, from: CellId, to: CellId) {
        if from != to && self.flows.insert((from, to)) {
            self.act(from, Action::Flow(to));
        }
    }

    pub fn act(&mut self, id: CellId, action: Action) {
        // The sink gets no other node.
        if id == CellId::SINK {
            return self.apply(action, NodeId::SHARED);
        }
        self.cells[id.position()].actions.push(action);
        for at in 0..self.cells[id.position()].done {
            self.apply(action, self.cells[id.position()].nodes[at]);
        }
    }

    /// Solves until a call has a new receiver, or nothing is left to do.
    pub fn next_receiver(&mut self) -> Option<(usize, NodeId)> {
        loop {
            if let Some(node) = self.joining.pop() {
                self.join(node);
            } else if let Some(id) = self.unsettled.pop() {
                let cell = &mut self.cells[id.position()];
                let node = cell.nodes[cell.done];
                cell.done += 1;
                for at in 0..cell.actions.len() {
                    self.apply(self.cells[id.position()].actions[at], node);
                }
            } else {
                return self.receivers.pop();
            }
        }
    }

    fn apply(&mut self, action: Action, node: NodeId) {
        match action {
            Action::Flow(to) => self.add(to, node),
            Action::Load(field, to) => {
                let read = self.read(self.leader(node), field);
                self.flow(read, to);
            }
            Action::Store(field, from) => {
                let written = self.slot(self.leader(node), field).written;
                self.flow(from, written);
            }
            Action::Receive(call) => self.receivers.push((call, node)),
        }
    }

    fn slot(&mut self, node: NodeId, field: FieldId) -> Slot {
        self.slots.get(&(node, field)).copied().unwrap_or_else(|| {
            let slot = Slot { written: self.cell(None), read: None };
            self.nodes[node.position()].fields.push(field);
            *self.slots.entry((node, field)).or_insert(slot)
        })
    }

    fn read(&mut self, base: NodeId, field: FieldId) -> CellId {
        let Slot { written, read } = self.slot(base, field);
        if let Some((read, _)) = read {
            return read;
        }
        let is_outside = self.has_outside && self.nodes[base.position()].creation().is_none();
        let read = self.cell(None);
        let before = is_outside.then(|| self.load_node(base, field));
        self.slots.insert((base, field), Slot { written, read: Some((read, before)) });
        if let Some(node) = before {
            self.add(read, node);
        }
        self.flow(written, read);
        read
    }

    /// A field that is already on the way to `base` leads back there, so a list has one node for all its links.
    fn load_node(&mut self, base: NodeId, field: FieldId) -> NodeId {
        let mut way = SmallVec::<[NodeId; MAX_DEPTH]>::new();
        let mut node = base;
        while let Kind::Load { base, field: passed } = self.nodes[node.position()].kind {
            way.push(node);
            if passed == field {
                for it in way.iter() {
                    self.nodes[it.position()].is_summary = true;
                }
                return node;
            }
            node = base;
        }
        if way.len() == MAX_DEPTH || self.load_nodes == MAX_LOAD_NODES {
            return NodeId::SHARED;
        }
        self.load_nodes += 1;
        self.node(Kind::Load { base, field }, false)
    }

    fn join(&mut self, node: NodeId) {
        if node == NodeId::SHARED || std::mem::replace(&mut self.nodes[node.position()].has_joined, true) {
            return;
        }
        for field in self.nodes[node.position()].fields.clone() {
            let own = self.slots[&(node, field)];
            let shared = self.slot(NodeId::SHARED, field);
            self.flow(own.written, shared.written);
            if let Some((read, _)) = own.read {
                let shared = self.read(NodeId::SHARED, field);
                self.flow(shared, read);
            }
        }
    }
}

//! Annotates the nodes of an SCC's graph with the stores and loads of the SCC and of its callees.

use rustc_hash::FxHashMap;

use super::graph::{Creation, NodeId, PointerId};
use super::order::{Order, Position};
use super::scc_graph::{AppliedSummaryId, Member, SccGraph};
use super::summary::{ByExit, Effect, NodeEffect, SummaryNode, SummaryNodeId};
use super::tables::Tables;
use crate::contexts::chain_sets::{ChainSet, Prefix, Tail, Term};
use crate::contexts::component::FieldIndex;

/// What one statement does with one field of one node. The statement is a store, a load or a call.
#[derive(Clone, Copy)]
pub struct Access {
    pub field: FieldIndex,
    pub node: NodeId,
    pub at: Position,
    /// The statement's line. The chains of `effect` do not have it yet.
    pub prefix: Prefix,
    pub effect: Effect,
    /// Present if a callee accesses the node as one of its outside nodes.
    pub callee_node: Option<CalleeNode>,
}

/// An outside node of a callee. The caller may bind two of these to the same node of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct CalleeNode {
    pub callee: AppliedSummaryId,
    pub node: SummaryNodeId,
}

impl Access {
    pub fn exposed_loads(&self) -> Option<Term> {
        self.effect.exposed_loads.map(|loads| Term::prefixed(self.prefix, loads))
    }

    pub fn last_stores(&self) -> ByExit<Term> {
        self.effect.last_stores.map(|stores| Term::prefixed(self.prefix, stores))
    }

    /// The callee that accesses the node as one of its outside nodes.
    pub fn callee(&self) -> Option<AppliedSummaryId> {
        self.callee_node.map(|callee_node| callee_node.callee)
    }
}

/// The accesses that can still give associations, in order of field, node and position.
pub fn accesses_of(scc: &SccGraph, order: &mut Order, tables: &mut Tables) -> Vec<Access> {
    let mut annotator = Annotator { scc, order, accesses: Vec::new() };
    for member in &scc.members {
        if scc.inputs.component.has_method(member.procedure.kind) {
            annotator.add_own(member, tables);
        }
    }
    for callee in scc.callees.indices() {
        annotator.add_of_callee(callee);
    }
    let mut accesses = annotator.accesses;
    accesses.retain(|access| match access.node {
        NodeId::SHARED => !tables.associations.falls_back(access.field),
        _ => !tables.associations.has_too_many(access.field),
    });
    accesses.sort_by_key(|access| (access.field, access.node, access.at));
    accesses
}

struct Annotator<'r, 'g, 'a> {
    scc: &'r SccGraph<'g, 'a>,
    order: &'r mut Order,
    accesses: Vec<Access>,
}

impl Annotator<'_, '_, '_> {
    fn add_own(&mut self, member: &Member, tables: &mut Tables) {
        let inputs = self.scc.inputs;
        let mut objects = FxHashMap::default();
        for (number, access) in member.procedure.body.accesses.iter().enumerate() {
            let Some(field) = inputs.component.index_of_field(access.field) else { continue };
            let object = *objects.entry(access.base).or_insert_with(|| {
                tables.allocations.of_variable(inputs.solver, member.procedure, access.base)
            });
            let end = tables.sets.of_term(Term { prefix: Prefix::NONE, tail: Tail::End(object) });
            let effect = if access.writes { effect_of_store(end) } else { effect_of_load(end) };
            let at = member.position_of_access(number);
            let prefix = member.prefixes.at(access.at, &mut tables.sets);
            let on_node = |node| Access { field, node, at, prefix, effect, callee_node: None };
            self.add_to_nodes(member.pointers[access.base], on_node);
        }
    }

    fn add_of_callee(&mut self, id: AppliedSummaryId) {
        let callee = &self.scc.callees[id];
        for &NodeEffect { node, field, effect } in &callee.summary.effects {
            let callee_node = match callee.summary.nodes[node] {
                SummaryNode::Outside => Some(CalleeNode { callee: id, node }),
                SummaryNode::Inside { .. } => None,
            };
            let on_node =
                |node| Access { field, node, at: callee.at, prefix: callee.prefix, effect, callee_node };
            self.add_to_nodes(callee.pointers[node], on_node);
        }
    }

    /// Adds an access for each node of `base` that can have the field at that time.
    fn add_to_nodes(&mut self, base: PointerId, on_node: impl Fn(NodeId) -> Access) {
        let graph = &self.scc.graph;
        let nodes = graph.points_to(base);
        let is_strong_update = matches!(*nodes, [only] if self.scc.is_one_object(only, self.order));
        for &node in nodes {
            let mut access = on_node(node);
            access.effect.kills &= is_strong_update;
            if !graph.may_have_type(node, self.scc.inputs.component.declaring_type(access.field)) {
                continue;
            }
            match graph.nodes[node].creation() {
                None => self.accesses.push(Access { node: graph.representative(node), ..access }),
                // An inside node keeps its accesses even if it is merged, since its creation is known.
                Some(creation) if self.exists_at(creation, &access) => self.accesses.push(access),
                Some(_) => {}
            }
        }
    }

    /// Whether an object can have been created by the time of an access.
    fn exists_at(&mut self, creation: Creation, access: &Access) -> bool {
        // What a callee finds in a field is not what that same call creates.
        let is_found_by_creator = creation.is_in_callee && access.callee_node.is_some();
        creation.at == access.at && !is_found_by_creator || self.order.can_follow(creation.at, access.at)
    }
}

fn effect_of_store(store: ChainSet) -> Effect {
    let last_stores = ByExit { on_return: Some(store), on_throw: None };
    Effect { last_stores, kills: true, ..Effect::default() }
}

fn effect_of_load(load: ChainSet) -> Effect {
    Effect { exposed_loads: Some(load), ..Effect::default() }
}

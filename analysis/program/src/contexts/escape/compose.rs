//! Builds the escape graph of an SCC from its statements and the summaries of its callees.
//!
//! Each statement becomes a constraint of the graph. A call within the SCC connects the arguments to the callee's own
//! variables. A call of another SCC applies its summary: each inside node is copied, each outside node becomes a
//! pointer, and the edges are repeated as loads and stores. A virtual call is only bound to a target once a receiver
//! for it turns up, so the graph leaves out many calls that the points-to analysis has.

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{
    CallSiteId, Constraint, Creation, EscapeGraph, InitialHeap, NodeId, NodeRole, PointerId, Receiver,
};
use super::order::Position;
use super::prefixes::Prefixes;
use super::scc_graph::{AppliedSummary, AppliedSummaryId, Member, MemberId, Positions, SccGraph};
use super::summary::{Summaries, SummaryEdge, SummaryNode, SummaryNodeId};
use super::tables::Tables;
use crate::contexts::call_graph::{Procedure, ProcedureId, SccId, Target, is_followed};
use crate::contexts::chain_sets::{Tail, Term};
use crate::contexts::component::code_of;
use crate::contexts::inputs::Inputs;
use crate::points_to::{Call, Field, MethodKind, Shape, Statement, StatementId, TypeId, Var};

/// In a recursion of more procedures, all parameters are the shared node.
const MAX_MEMBERS_WITH_PARAMETER_NODES: usize = 24;

/// `summaries` has those of all SCCs before `id`.
pub fn compose<'g, 'a>(
    id: SccId,
    inputs: &'g Inputs<'g, 'a>,
    summaries: &'g Summaries,
    tables: &mut Tables,
) -> SccGraph<'g, 'a> {
    let members = &inputs.calls.sccs[id];
    let is_top = id == inputs.calls.top();
    let code = match members.first().map(|&first| &inputs.calls[first]) {
        Some(&Procedure { kind: MethodKind::Code(declaration), scc, .. }) if !scc.is_recursive => {
            code_of(inputs.program(), declaration)
        }
        _ => None,
    };
    let initial_heap = if is_top { InitialHeap::Empty } else { InitialHeap::Unknown };
    let graph = EscapeGraph::new(&inputs.program().types, initial_heap);
    let prefixes = Prefixes::of_members(members, inputs, &mut tables.sets);
    let mut composer = Composer {
        scc: SccGraph { inputs, graph, members: IndexVec::new(), callees: IndexVec::new(), code },
        summaries,
        tables,
        has_parameter_nodes: !is_top && members.len() <= MAX_MEMBERS_WITH_PARAMETER_NODES,
        call_sites: IndexVec::new(),
        bound: FxHashSet::default(),
        applied: FxHashMap::default(),
    };
    for (&member, prefixes) in members.iter().zip(prefixes) {
        composer.add_member(member, prefixes);
    }
    for member in composer.scc.members.indices() {
        composer.add_statements(member);
    }
    while let Some(receiver) = composer.scc.graph.solve_for_receiver() {
        composer.dispatch(receiver);
    }
    composer.scc
}

#[derive(Clone, Copy)]
struct CallSite<'g> {
    caller: MemberId,
    statement: StatementId,
    call: &'g Call,
    targets: &'g [Target],
}

/// The pointers that stand for a callee's parameters and results at one call site.
struct CalleePointers {
    parameters: Vec<Option<PointerId>>,
    results: Vec<PointerId>,
}

struct Composer<'c, 'g, 'a> {
    scc: SccGraph<'g, 'a>,
    summaries: &'g Summaries,
    tables: &'c mut Tables,
    has_parameter_nodes: bool,
    call_sites: IndexVec<CallSiteId, CallSite<'g>>,
    /// The targets whose arguments and results have been connected.
    bound: FxHashSet<(CallSiteId, ProcedureId)>,
    /// The targets of one call that are in the same SCC share one application of its summary.
    applied: FxHashMap<(Position, SccId), AppliedSummaryId>,
}

impl<'g> Composer<'_, 'g, '_> {
    fn add_member(&mut self, id: ProcedureId, prefixes: Prefixes) {
        let procedure = &self.scc.inputs.calls[id];
        let body = &procedure.body;
        let graph = &mut self.scc.graph;
        let variables = body.variables.indices();
        let mut pointers: IndexVec<Var, _> =
            variables.map(|variable| graph.new_pointer(body.declared_type(variable))).collect();
        // Exceptions pass through so many calls that they would crowd out all other nodes.
        pointers[Var::THROWN] = PointerId::SHARED;
        let mut parameters = vec![None; body.parameters.len()];
        for (position, parameter) in body.parameters.iter().enumerate() {
            let Some(variable) = parameter.filter(|&variable| procedure.follows(variable)) else { continue };
            if self.has_parameter_nodes {
                let node = graph.new_node(NodeRole::Parameter(position));
                graph.add(pointers[variable], node);
                parameters[position] = Some(node);
            } else {
                pointers[variable] = PointerId::SHARED;
                parameters[position] = Some(NodeId::SHARED);
            }
        }
        let positions = match self.scc.code {
            Some(_) => Positions::Labels,
            None => Positions::From(Position::from_usize(self.scc.position_count())),
        };
        self.scc.members.push(Member { id, procedure, pointers, parameters, prefixes, positions });
    }

    fn add_statements(&mut self, member: MemberId) {
        let procedure = self.scc.members[member].procedure;
        for (id, statement) in procedure.statements() {
            match *statement {
                Statement::New { class, to } => self.add_creation(member, id, class, to),
                Statement::Call(ref call) => self.add_call(member, id, call),
                _ => self.add_assignment(member, statement),
            }
        }
    }

    fn add_assignment(&mut self, member: MemberId, statement: &Statement) {
        let Member { procedure, ref pointers, .. } = self.scc.members[member];
        let graph = &mut self.scc.graph;
        // A static field is a field of the shared node. What a library's callers hold is that node itself.
        let is_held = |global| self.scc.inputs.program().fields[global] == Field::Held;
        match *statement {
            Statement::Move { from, to } if procedure.follows(to) => graph.flow(pointers[from], pointers[to]),
            Statement::Load { base, field, to } if procedure.follows(to) => {
                graph.constrain(pointers[base], Constraint::Load { field, to: pointers[to] });
            }
            Statement::Store { base, field, from } if procedure.follows(from) => {
                graph.constrain(pointers[base], Constraint::Store { field, from: pointers[from] });
            }
            Statement::Get { global, to } if procedure.follows(to) => {
                if is_held(global) {
                    graph.add(pointers[to], NodeId::SHARED);
                } else {
                    graph.constrain(PointerId::SHARED, Constraint::Load { field: global, to: pointers[to] });
                }
            }
            Statement::Put { global, from } if procedure.follows(from) => {
                let from = pointers[from];
                if is_held(global) {
                    graph.flow(from, PointerId::SHARED);
                } else {
                    graph.constrain(PointerId::SHARED, Constraint::Store { field: global, from });
                }
            }
            _ => {}
        }
    }

    fn add_creation(&mut self, member: MemberId, new: StatementId, class: TypeId, to: Var) {
        let types = &self.scc.inputs.program().types;
        let member = &self.scc.members[member];
        let procedure = member.procedure;
        if !is_followed(types, class) {
            return;
        }
        if matches!(types[class].shape, Shape::Held(_)) {
            self.scc.graph.add(member.pointers[to], NodeId::SHARED);
            return;
        }
        let call = procedure.constructor_call(new, types);
        let object = self.tables.allocations.of_creation(procedure.method, new);
        let prefix = member.prefixes.at(procedure.label(call), &mut self.tables.sets);
        let chains = self.tables.sets.of_term(Term { prefix, tail: Tail::End(object) });
        let creation = Creation { class, chains, at: member.position_of(call), is_in_callee: false };
        let node = self.scc.graph.new_node(NodeRole::Inside(creation));
        self.scc.graph.add(member.pointers[to], node);
    }

    fn add_call(&mut self, caller: MemberId, statement: StatementId, call: &'g Call) {
        let Member { procedure, ref pointers, .. } = self.scc.members[caller];
        let Some(targets) = procedure.targets.get(&statement) else { return };
        let call_site = self.call_sites.push(CallSite { caller, statement, call, targets });
        let receiver = call.arguments.first().copied().flatten().map(|variable| pointers[variable]);
        if procedure.follows(call.thrown) {
            self.scc.graph.add(pointers[call.thrown], NodeId::SHARED);
        }
        for target in targets.iter().filter(|target| target.receivers.is_none()) {
            let this = self.bind(call_site, target.callee);
            if let (Some(receiver), Some(this)) = (receiver, this) {
                self.scc.graph.flow(receiver, this);
            }
        }
        if let Some(receiver) = receiver
            && targets.iter().any(|target| target.receivers.is_some())
        {
            self.scc.graph.constrain(receiver, Constraint::Call(call_site));
        }
    }

    /// Passes a node to the targets that its class dispatches to. An outside node may have any class.
    fn dispatch(&mut self, Receiver { call, node }: Receiver) {
        let class = self.scc.graph.nodes[node].creation().map(|creation| creation.class);
        for target in self.call_sites[call].targets {
            if let Some(receivers) = &target.receivers
                && class.is_none_or(|class| receivers.binary_search(&class).is_ok())
                && let Some(this) = self.bind(call, target.callee)
            {
                self.scc.graph.add(this, node);
            }
        }
    }

    /// Connects a call's result and all its arguments but the receiver. Gives the pointer of the callee's `this`.
    fn bind(&mut self, id: CallSiteId, callee: ProcedureId) -> Option<PointerId> {
        let call_site @ CallSite { caller, call, .. } = self.call_sites[id];
        let CalleePointers { parameters, results } = self.callee_pointers(call_site, callee);
        if self.bound.insert((id, callee)) {
            let caller = &self.scc.members[caller];
            for (&argument, &parameter) in call.arguments.iter().zip(&parameters).skip(1) {
                if let (Some(argument), Some(parameter)) = (argument, parameter) {
                    self.scc.graph.flow(caller.pointers[argument], parameter);
                }
            }
            if let Some(to) = call.result.filter(|&variable| caller.procedure.follows(variable)) {
                for result in results {
                    self.scc.graph.flow(result, caller.pointers[to]);
                }
            }
        }
        parameters.first().copied().flatten()
    }

    fn callee_pointers(&mut self, call_site: CallSite, id: ProcedureId) -> CalleePointers {
        let callee = &self.scc.inputs.calls[id];
        let variables = callee.body.parameters.iter();
        if callee.starts_chains {
            let parameters = variables.map(|variable| variable.and(Some(PointerId::SHARED))).collect();
            return CalleePointers { parameters, results: vec![PointerId::SHARED] };
        }
        if callee.scc == self.scc.members[call_site.caller].procedure.scc {
            let pointers = &self.scc.member(id).expect("it is in this SCC").pointers;
            let parameters = variables.map(|variable| variable.map(|variable| pointers[variable])).collect();
            return CalleePointers { parameters, results: vec![pointers[Var::RESULT]] };
        }
        let applied = self.applied_summary(call_site, callee.scc.id);
        let AppliedSummary { summary, pointers, .. } = &self.scc.callees[applied];
        let formals = &summary.formals[&id];
        CalleePointers {
            parameters: formals.parameters.iter().map(|node| node.map(|node| pointers[node])).collect(),
            results: formals.results.iter().map(|&node| pointers[node]).collect(),
        }
    }

    fn applied_summary(&mut self, call_site: CallSite, callee: SccId) -> AppliedSummaryId {
        let at = self.scc.members[call_site.caller].position_of(call_site.statement);
        if let Some(&known) = self.applied.get(&(at, callee)) {
            return known;
        }
        let applied = self.apply_summary(call_site, callee, at);
        let id = self.scc.callees.push(applied);
        self.applied.insert((at, callee), id);
        id
    }

    fn apply_summary(&mut self, call_site: CallSite, callee: SccId, at: Position) -> AppliedSummary<'g> {
        let summary = &self.summaries[callee];
        let caller = &self.scc.members[call_site.caller];
        let graph = &mut self.scc.graph;
        let sets = &mut self.tables.sets;
        let prefix = caller.prefixes.at(caller.procedure.label(call_site.statement), sets);
        let mut pointers: IndexVec<SummaryNodeId, _> = index_vec![PointerId::SHARED];
        for &node in summary.nodes.iter().skip(1) {
            let pointer = graph.new_pointer(None);
            pointers.push(pointer);
            if let SummaryNode::Inside { class, creations, is_many } = node {
                let chains = sets.prefixed(prefix, creations);
                let copy =
                    graph.new_node(NodeRole::Inside(Creation { class, chains, at, is_in_callee: true }));
                graph.nodes[copy].is_many = is_many;
                graph.add(pointer, copy);
            }
        }
        for &SummaryEdge { from, field, to } in &summary.outside_edges {
            graph.constrain(pointers[from], Constraint::Load { field, to: pointers[to] });
        }
        for &SummaryEdge { from, field, to } in &summary.inside_edges {
            graph.constrain(pointers[from], Constraint::Store { field, from: pointers[to] });
        }
        AppliedSummary { summary, at, prefix, pointers }
    }
}

//! Andersen's inclusion-based analysis, field-sensitive, with the call graph built on the fly.
//!
//! Each variable of a method in a context, each field of an object and each global is a *pointer* in the
//! [flow graph](flow_graph). The solver repeats two steps until neither has work left:
//!
//! 1. A method has become reachable in a new context. Its statements that depend on no object become edges:
//!    `b = a` is one from `a` to `b`.
//! 2. A pointer has new objects. They flow along its edges. If it is the base of `b = a.f`, `a.f = b` or `a.m()`,
//!    each new object also makes an edge from or to its field `f`, or a call of its own `m`.
//!
//! The [context selector](context_selector) and the [heap model](heap_model) decide what is told apart. Since a
//! method's contexts are capped, the order of the work can change the result, so that order is deterministic.

mod context_selector;
mod elements;
mod flow_graph;
mod heap_model;
mod points_to_set;
mod results;

use std::collections::BTreeSet;
use std::rc::Rc;

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ir::{
    Body, Call, Callee, Field, FieldId, Filter, MessageId, MethodId, MethodKind, Shape, Statement, TypeId,
    Var,
};
use super::program::Program;
use crate::budget::{Limit, Meter};
use context_selector::ContextSelector;
pub(crate) use context_selector::{Callbacks, Precision};
pub(crate) use elements::{AllocationSite, CallEdge, CsMethodId, Object};
use elements::{CsCallSite, ObjectId};
use flow_graph::{CsVar, FlowGraph, PointerId, Propagated};
use points_to_set::PointsToSet;

/// Reading the clock costs more than most steps.
const STEPS_PER_BUDGET_CHECK: u64 = 256;

/// A reachable method in one context.
struct ReachedMethod {
    body: Rc<Body>,
    /// The pointer of its first variable. Those of the others follow.
    first_pointer: PointerId,
}

/// The pointers that a read of a field comes from and that a write goes to. They differ only for a stand-in.
struct FieldPointers {
    read: PointerId,
    written: PointerId,
}

pub(crate) struct Solver<'p, 'a> {
    pub program: &'p mut Program<'a>,
    /// The limit that the object-sensitive analysis passed, so that this is the result of the insensitive one.
    pub exceeded_limit: Option<Limit>,
    /// The methods with a reflective call on a name that is not known.
    pub unresolved_reflection: BTreeSet<MethodId>,
    graph: FlowGraph,
    selector: ContextSelector,
    reached: IndexVec<CsMethodId, ReachedMethod>,
    /// The first of `reached` whose statements have not been added yet.
    next_to_add: CsMethodId,
    contexts_of: FxHashMap<MethodId, Vec<CsMethodId>>,
    /// A global has no object.
    field_pointers: FxHashMap<(Option<ObjectId>, FieldId), PointerId>,
    call_edges: FxHashSet<CallEdge>,
}

impl<'p, 'a> Solver<'p, 'a> {
    /// Analyses a program. An object-sensitive analysis that passes its budget gives way to the insensitive one.
    ///
    /// Afterwards `meter` is the one for that, and for the work that follows.
    pub fn run(
        program: &'p mut Program<'a>,
        entry_points: &[MethodId],
        precision: Precision,
        callbacks: Callbacks,
        meter: &mut Meter,
    ) -> Result<Self, Limit> {
        let mut solver = Self::empty(program, ContextSelector::new(precision, callbacks));
        if let Precision::Object = precision {
            let Err(limit) = solver.solve(entry_points, meter) else {
                *meter = meter.for_last_resort();
                return Ok(solver);
            };
            let selector = ContextSelector::new(Precision::Insensitive, callbacks);
            solver = Self { exceeded_limit: Some(limit), ..Self::empty(solver.into_program(), selector) };
        }
        *meter = meter.for_last_resort();
        solver.solve(entry_points, meter)?;
        Ok(solver)
    }

    fn empty(program: &'p mut Program<'a>, selector: ContextSelector) -> Self {
        Self {
            program,
            exceeded_limit: None,
            unresolved_reflection: BTreeSet::new(),
            graph: FlowGraph::default(),
            selector,
            reached: IndexVec::new(),
            next_to_add: CsMethodId::new(0),
            contexts_of: FxHashMap::default(),
            field_pointers: FxHashMap::default(),
            call_edges: FxHashSet::default(),
        }
    }

    /// Frees the solver's memory.
    fn into_program(self) -> &'p mut Program<'a> {
        self.program
    }

    fn solve(&mut self, entry_points: &[MethodId], meter: &Meter) -> Result<(), Limit> {
        for &method in entry_points {
            self.reach_in_empty_context(method);
        }
        for step in 0_u64.. {
            if step.is_multiple_of(STEPS_PER_BUDGET_CHECK) {
                meter.check()?;
            }
            if self.next_to_add < self.reached.next_idx() {
                self.add_statements(self.next_to_add);
                self.next_to_add += 1;
            } else if let Some(Propagated { objects, base }) = self.graph.propagate(&mut self.program.types) {
                if let Some(base) = base {
                    self.dereference(base, &objects);
                }
            } else {
                break;
            }
        }
        Ok(())
    }

    fn reach_in_empty_context(&mut self, method: MethodId) -> CsMethodId {
        let id = self.selector.in_empty_context(method);
        self.reach(id);
        id
    }

    fn reach_from(
        &mut self,
        call_site: CsCallSite,
        method: MethodId,
        receiver: Option<ObjectId>,
    ) -> CsMethodId {
        let id = self.selector.select(call_site, method, receiver, self.program);
        self.reach(id);
        id
    }

    /// Gives the variables of a method their pointers, unless it has been reached in this context before.
    fn reach(&mut self, id: CsMethodId) {
        if id < self.reached.next_idx() {
            return;
        }
        let method = self.selector.cs_methods[id].method;
        let body = self.program.body(method);
        let first_pointer = self.graph.next_pointer();
        for (variable, &filter) in body.variables.iter_enumerated() {
            let is_base = !body.dereferences[variable].is_empty();
            self.graph.add_pointer(filter, is_base.then_some(CsVar { method: id, variable }));
        }
        self.reached.push(ReachedMethod { body, first_pointer });
        self.contexts_of.entry(method).or_default().push(id);
    }

    /// Adds the statements of a method that depend on no object.
    fn add_statements(&mut self, method: CsMethodId) {
        let body = self.reached[method].body.clone();
        for (id, statement) in body.statements.iter_enumerated() {
            match *statement {
                Statement::New { class, to } => {
                    let creator = self.selector.cs_methods[method];
                    let object = self.graph.heap.allocate(class, method, creator, id, &self.program.types);
                    self.add_objects(self.pointer(method, to), &PointsToSet::of(object));
                }
                Statement::Move { from, to } => {
                    self.add_edge(self.pointer(method, from), self.pointer(method, to))
                }
                Statement::Get { global, to } => {
                    let global = self.field_pointer(None, global);
                    self.add_edge(global, self.pointer(method, to));
                }
                Statement::Put { global, from } => {
                    let global = self.field_pointer(None, global);
                    self.add_edge(self.pointer(method, from), global);
                }
                Statement::Call(ref call @ Call { callee: Callee::Direct(target), .. }) => {
                    let call_site = CsCallSite { caller: method, statement: id };
                    let callee = self.reach_from(call_site, target, None);
                    self.add_call_edge(call_site, call, callee);
                }
                Statement::Load { .. } | Statement::Store { .. } | Statement::Call(_) => {}
            }
        }
    }

    /// Applies the loads, stores and virtual calls on a variable to its new objects.
    fn dereference(&mut self, CsVar { method, variable }: CsVar, objects: &PointsToSet) {
        let body = self.reached[method].body.clone();
        for &id in &body.dereferences[variable] {
            match body.statements[id] {
                Statement::Load { field, to, .. } => {
                    for object in objects.iter() {
                        let read = self.pointers_of_field(object, field).read;
                        self.add_edge(read, self.pointer(method, to));
                    }
                }
                Statement::Store { field, from, .. } => {
                    for object in objects.iter() {
                        let written = self.pointers_of_field(object, field).written;
                        self.add_edge(self.pointer(method, from), written);
                    }
                }
                Statement::Call(ref call @ Call { callee: Callee::Virtual(message), .. }) => {
                    self.dispatch(CsCallSite { caller: method, statement: id }, call, message, objects);
                }
                _ => unreachable!("no other statement has a base"),
            }
        }
    }

    /// Calls on each receiver the method that it has for a message. Each callee gets only its own receivers.
    fn dispatch(&mut self, call_site: CsCallSite, call: &Call, message: MessageId, receivers: &PointsToSet) {
        let mut typed_receivers = Vec::new();
        for receiver in receivers.iter() {
            let class = self.graph.heap[receiver].class;
            typed_receivers.push((receiver, class));
            if let Some(container) = self.modelled_container_behind(class) {
                typed_receivers.push((receiver, container));
            }
        }
        let mut calls = Vec::with_capacity(typed_receivers.len());
        for (receiver, class) in typed_receivers {
            if let Some(method) = self.program.dispatch(class, message) {
                calls.push((self.reach_from(call_site, method, Some(receiver)), receiver));
            }
        }
        calls.sort_unstable();
        for group in calls.chunk_by(|(one, _), (other, _)| one == other) {
            let (callee, _) = group[0];
            self.add_call_edge(call_site, call, callee);
            if let Some(this) = self.reached[callee].body.receiver() {
                let receivers = PointsToSet::from_sorted(group.iter().map(|&(_, receiver)| receiver));
                self.add_objects(self.pointer(callee, this), &receivers);
            }
        }
    }

    /// With callbacks apart, a call on a held container also runs the container's model, so that `forEach` is seen
    /// to call its argument. This is the type to dispatch on for that.
    fn modelled_container_behind(&mut self, class: TypeId) -> Option<TypeId> {
        let types = &mut self.program.types;
        let Shape::Held(bound) = types[class].shape else { return None };
        if self.selector.callbacks == Callbacks::Apart
            && types[bound].is_generic
            && !types[bound].is_analysed()
        {
            Some(types.subtype_of(bound))
        } else {
            None
        }
    }

    /// Connects the arguments, the result and the exceptions of a call, unless it has had this callee before.
    fn add_call_edge(
        &mut self,
        CsCallSite { caller, statement }: CsCallSite,
        call: &Call,
        callee: CsMethodId,
    ) {
        if !self.call_edges.insert(CallEdge { caller, statement, callee }) {
            return;
        }
        if self.program.methods[self.selector.cs_methods[callee].method].is_unresolved_reflection() {
            self.unresolved_reflection.insert(self.selector.cs_methods[caller].method);
        }
        let body = self.reached[callee].body.clone();
        // The receivers of a virtual call are passed by `dispatch`.
        let first_passed = if matches!(call.callee, Callee::Virtual(_)) { 1 } else { 0 };
        for (&argument, &parameter) in call.arguments.iter().zip(&body.parameters).skip(first_passed) {
            if let (Some(argument), Some(parameter)) = (argument, parameter) {
                self.add_edge(self.pointer(caller, argument), self.pointer(callee, parameter));
            }
        }
        if let Some(result) = call.result {
            self.add_edge(self.pointer(callee, Var::RESULT), self.pointer(caller, result));
        }
        if body.may_throw {
            self.add_edge(self.pointer(callee, Var::THROWN), self.pointer(caller, call.thrown));
        }
    }

    fn pointer(&self, method: CsMethodId, variable: Var) -> PointerId {
        self.reached[method].first_pointer + variable.index()
    }

    fn pointers_of_field(&mut self, object: ObjectId, field: FieldId) -> FieldPointers {
        let Shape::Held(bound) = self.program.types[self.graph.heap[object].class].shape else {
            let pointer = self.field_pointer(Some(object), field);
            return FieldPointers { read: pointer, written: pointer };
        };
        let model = self.program.methods.intern(MethodKind::HeldField(bound, field));
        let model = self.reach_in_empty_context(model);
        let written = self.reached[model].body.receiver().expect("the model takes what is written");
        FieldPointers { read: self.pointer(model, Var::RESULT), written: self.pointer(model, written) }
    }

    /// The pointer of an object's field or, with no object, of a global.
    fn field_pointer(&mut self, object: Option<ObjectId>, field: FieldId) -> PointerId {
        *self.field_pointers.entry((object, field)).or_insert_with(|| {
            let filter = match (self.program.fields[field], object) {
                (Field::Held, _) => Filter::NoStandIn,
                (Field::Element, Some(array)) => {
                    let element = self.program.types.element_of(self.graph.heap[array].class);
                    element.map_or(Filter::Any, Filter::Is)
                }
                _ => Filter::Any,
            };
            self.graph.add_pointer(filter, None)
        })
    }

    fn add_edge(&mut self, from: PointerId, to: PointerId) {
        self.graph.add_edge(from, to, &mut self.program.types);
    }

    fn add_objects(&mut self, pointer: PointerId, objects: &PointsToSet) {
        self.graph.add_objects(pointer, objects, &mut self.program.types);
    }
}

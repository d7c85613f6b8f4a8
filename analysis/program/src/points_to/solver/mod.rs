//! Andersen's analysis, with fields, and with the call graph built on the way.
//!
//! Each variable of a method's instance, each field of an object and each global is a node. Only the objects that
//! are new to a node go on along its edges, and make further edges where a statement acts on them.

pub(super) mod context_selector;
mod flow_graph;
pub(super) mod heap_model;
mod outcome;
pub(super) mod points_to_set;

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{Body, Call, Callee, Filter, Statement, Var};
use super::contexts::{Context, Contexts, Instance, InstanceId, Sensitivity};
use super::heap::ObjectId;
use super::models::is_guess;
use super::program::{Field, FieldId, MethodId, MethodKind, Program};
use super::sets::ObjectSet;
use super::table::Id;
use super::types::{Shape, TypeId};
use flow_graph::{Graph, NodeId};

/// What an object-sensitive analysis may take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Budget {
    pub time: Duration,
    pub bytes: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self { time: Duration::from_secs(60), bytes: 1500 << 20 }
    }
}

struct Frame {
    body: Rc<Body>,
    first_node: NodeId,
}

pub(crate) struct Solver<'p, 'a> {
    pub program: &'p mut Program<'a>,
    graph: Graph,
    contexts: Contexts,
    /// One for each instance.
    frames: Vec<Frame>,
    /// How many of those have had their statements added.
    entered: usize,
    fields: FxHashMap<(Option<ObjectId>, FieldId), NodeId>,
    calls: FxHashSet<(InstanceId, u32, InstanceId)>,
    instances_of: FxHashMap<MethodId, Vec<InstanceId>>,
    /// The methods with a reflective call on a name that is not known.
    pub guessers: BTreeSet<MethodId>,
}

impl<'p, 'a> Solver<'p, 'a> {
    pub fn new(program: &'p mut Program<'a>, sensitivity: Sensitivity) -> Self {
        let (graph, frames, fields, calls, instances_of, guessers) = Default::default();
        let contexts = Contexts::new(sensitivity);
        Self { program, graph, contexts, frames, entered: 0, fields, calls, instances_of, guessers }
    }

    /// Fails with the part of the budget that ran out.
    pub fn solve(&mut self, roots: &[MethodId], budget: Option<Budget>) -> Result<(), String> {
        roots.iter().for_each(|&method| _ = self.reach_plainly(method));
        let start = Instant::now();
        for round in 0_u64.. {
            match budget.filter(|_| round % 256 == 0) {
                Some(it) if self.bytes() > it.bytes => return Err(format!("{} MB", it.bytes >> 20)),
                Some(it) if start.elapsed() >= it.time => return Err(format!("{} s", it.time.as_secs())),
                _ => {}
            }
            if self.entered < self.frames.len() {
                self.entered += 1;
                self.enter(InstanceId::at(self.entered - 1));
            } else if let Some((owner, news)) = self.graph.propagate(&mut self.program.types) {
                if let Some((instance, variable)) = owner {
                    self.act_on(instance, variable, &news);
                }
            } else {
                break;
            }
        }
        Ok(())
    }

    /// An estimate, with the room that tables keep for growth.
    fn bytes(&self) -> usize {
        self.graph.bytes() + self.frames.len() * 160 + (self.calls.len() + self.fields.len()) * 32
    }

    pub fn is_reached(&self, method: MethodId) -> bool {
        self.instances_of.contains_key(&method)
    }

    /// The types of what a variable holds in any context.
    pub fn types_in(&mut self, method: MethodId, variable: Var) -> Vec<TypeId> {
        let mut objects = ObjectSet::default();
        for &instance in self.instances_of.get(&method).into_iter().flatten() {
            objects.add(self.graph.objects(self.node(instance, variable)).words());
        }
        self.graph.types_of(&objects)
    }

    /// How many of the project's methods had more calls than they may have contexts.
    pub fn crowded_methods(&self) -> usize {
        self.contexts.crowded.iter().filter_map(|&method| self.program.describe(method)).count()
    }

    pub fn held_types(&mut self) -> Vec<TypeId> {
        let held = self.held();
        self.graph.types_of(self.graph.objects(held))
    }

    fn held(&mut self) -> NodeId {
        let held = self.program.fields.id(Field::Held);
        self.field(None, held)
    }

    fn node(&self, instance: InstanceId, variable: Var) -> NodeId {
        NodeId(self.frames[instance.position()].first_node.0 + variable.0)
    }

    fn connect(&mut self, from: NodeId, to: NodeId) {
        self.graph.connect(from, to, &mut self.program.types);
    }

    fn reach_plainly(&mut self, method: MethodId) -> InstanceId {
        let id = self.contexts.instances.id(Instance { method, context: Context::None });
        self.reach(id);
        id
    }

    fn reach(&mut self, id: InstanceId) {
        if id.position() == self.frames.len() {
            let instance = self.contexts.instances[id];
            let body = self.program.body(instance.method);
            let first_node = self.graph.next_node();
            for ((variable, &filter), uses) in (0..).map(Var).zip(&body.variables).zip(&body.uses) {
                self.graph.add_node(filter, (!uses.is_empty()).then_some((id, variable)));
            }
            self.frames.push(Frame { body, first_node });
            self.instances_of.entry(instance.method).or_default().push(id);
        }
    }

    /// Adds the statements that depend on no object.
    fn enter(&mut self, instance: InstanceId) {
        let body = self.frames[instance.position()].body.clone();
        for (number, statement) in (0..).zip(&body.statements) {
            let at = (instance, number);
            match *statement {
                Statement::New { class, to } => {
                    let object = self.graph.heap.create(class, at, &self.program.types, &self.contexts);
                    self.graph.add(self.node(instance, to), &ObjectSet::of(object), &mut self.program.types);
                }
                Statement::Move { from, to } => {
                    self.connect(self.node(instance, from), self.node(instance, to))
                }
                Statement::Get { global, to } => {
                    let global = self.field(None, global);
                    self.connect(global, self.node(instance, to));
                }
                Statement::Put { global, from } => {
                    let global = self.field(None, global);
                    self.connect(self.node(instance, from), global);
                }
                Statement::Call(ref call @ Call { callee: Callee::Direct(method), .. }) => {
                    let callee = self.contexts.callee(at, method, None, self.program);
                    self.reach(callee);
                    self.link(at, call, callee);
                }
                _ => {}
            }
        }
    }

    /// Applies the statements that act on a variable's objects to those that are new.
    fn act_on(&mut self, instance: InstanceId, variable: Var, news: &ObjectSet) {
        let body = self.frames[instance.position()].body.clone();
        for &number in &body.uses[variable.position()] {
            match body.statements[number as usize] {
                Statement::Load { field, to, .. } => {
                    for object in news.iter() {
                        let [read, _] = self.ends(object, field);
                        self.connect(read, self.node(instance, to));
                    }
                }
                Statement::Store { field, from, .. } => {
                    for object in news.iter() {
                        let [_, written] = self.ends(object, field);
                        self.connect(self.node(instance, from), written);
                    }
                }
                Statement::Call(ref call) => self.dispatch((instance, number), call, news),
                _ => {}
            }
        }
    }

    fn dispatch(&mut self, at: (InstanceId, u32), call: &Call, receivers: &ObjectSet) {
        let Callee::Virtual(selector) = call.callee else { return };
        let receivers: Vec<_> =
            receivers.iter().flat_map(|it| self.classes_for(it).map(move |class| (it, class))).collect();
        let mut groups: Vec<_> = receivers
            .into_iter()
            .filter_map(|(receiver, class)| {
                let method = self.program.dispatch(class, selector)?;
                let callee = self.contexts.callee(at, method, Some(receiver), self.program);
                self.reach(callee);
                Some((callee, receiver))
            })
            .collect();
        groups.sort_unstable();
        for group in groups.chunk_by(|one, other| one.0 == other.0) {
            let callee = group[0].0;
            self.link(at, call, callee);
            if let Some(&Some(this)) = self.frames[callee.position()].body.parameters.first() {
                let receivers = group.iter().map(|it| it.1).collect();
                self.graph.add(self.node(callee, this), &receivers, &mut self.program.types);
            }
        }
    }

    /// With callbacks apart, a call on a container that the callers hold also runs its model, as for `forEach`.
    fn classes_for(&mut self, receiver: ObjectId) -> impl Iterator<Item = TypeId> + use<> {
        let class = self.graph.heap.objects[receiver].class;
        let types = &mut self.program.types;
        let modelled = match types[class].shape {
            Shape::Held(bound)
                if self.contexts.parts_callbacks
                    && types[bound].is_generic
                    && !types[bound].is_analysed() =>
            {
                Some(types.subtype_of(bound))
            }
            _ => None,
        };
        [class].into_iter().chain(modelled)
    }

    fn link(&mut self, (caller, statement): (InstanceId, u32), call: &Call, callee: InstanceId) {
        if !self.calls.insert((caller, statement, callee)) {
            return;
        }
        if is_guess(self.program, self.contexts.instances[callee].method) {
            self.guessers.insert(self.contexts.instances[caller].method);
        }
        let body = self.frames[callee.position()].body.clone();
        let passed = call.arguments.iter().zip(&body.parameters);
        for (argument, parameter) in passed.skip(usize::from(matches!(call.callee, Callee::Virtual(_)))) {
            if let (Some(argument), Some(parameter)) = (*argument, *parameter) {
                self.connect(self.node(caller, argument), self.node(callee, parameter));
            }
        }
        if let Some(result) = call.result {
            self.connect(self.node(callee, Var::RESULT), self.node(caller, result));
        }
        if body.may_throw {
            self.connect(self.node(callee, Var::THROWN), self.node(caller, call.thrown));
        }
    }

    /// The nodes that a read of an object's field comes from, and that a write goes to.
    fn ends(&mut self, object: ObjectId, field: FieldId) -> [NodeId; 2] {
        let Shape::Held(bound) = self.program.types[self.graph.heap.objects[object].class].shape else {
            return [self.field(Some(object), field); 2];
        };
        let method = self.program.methods.id(MethodKind::HeldField(bound, field));
        let instance = self.reach_plainly(method);
        let written = self.frames[instance.position()].body.parameters[0].expect("it has one parameter");
        [Var::RESULT, written].map(|variable| self.node(instance, variable))
    }

    /// With no object, a global.
    fn field(&mut self, object: Option<ObjectId>, field: FieldId) -> NodeId {
        *self.fields.entry((object, field)).or_insert_with(|| {
            let filter = match (self.program.fields[field], object) {
                (Field::Held, _) => Filter::Real,
                (Field::Element, Some(array)) => self
                    .program
                    .types
                    .element_of(self.graph.heap.objects[array].class)
                    .map_or(Filter::Any, Filter::Is),
                _ => Filter::Any,
            };
            self.graph.add_node(filter, None)
        })
    }
}

//! Makes one state of the concrete states on which the calls have the same set of branch coverages.
//!
//! It is a set, so it does not matter which argument took which branches. `[1]` and `[2]` are then one state of a
//! set: on each, some `add` finds its element and some other does not.

use std::collections::{BTreeMap, BTreeSet};

use ducat_coverage::SCHEMA;
use ducat_coverage::machine::{CutOff, INIT, Machine, State, Transition, UNCLASSIFIED};
use ducat_data::ObservedCall;
use index_vec::{IndexVec, define_index_type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::behaviours::{Behaviours, BranchCoverage, Conditions};
use super::recorded::{RecordedStates, operation_of};
use super::request::Request;
use super::slicing::{self, Slicing};
use super::space::{ConcreteId, Creation, Outcome, ShownField, StateSpace};
use crate::executor::Shape;
use crate::expression::{Expression, Program};
use crate::java::JavaWriter;
use crate::types::{OperationId, TypeId};
use crate::{Explorer, Result};

define_index_type! {
    /// A state of the machine.
    struct StateId = u32;
}

/// A machine, with what is needed to take its transitions again.
pub(crate) struct ReplayableMachine {
    pub machine: Machine,
    /// For each transition, a shortest program that ends in it. It is empty if only tests took the transition.
    pub programs: Vec<Program>,
    states: FxHashMap<Shape, StateId>,
}

impl ReplayableMachine {
    /// The state that an object of this shape is in, if the exploration came to it.
    pub fn state_of(&self, shape: Shape) -> Option<&State> {
        Some(&self.machine.states[self.states.get(&shape)?.index()])
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Node {
    Init,
    State(StateId),
    Unclassified,
}

/// What tells transitions apart, in the order in which they are listed.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct TransitionKey {
    from: Node,
    to: Node,
    operation: OperationId,
    thrown: Option<TypeId>,
    /// The call with its arguments. Only a concrete machine has it.
    call: Option<String>,
}

/// Who has taken a transition.
#[derive(Default)]
struct Taken {
    by_tests: bool,
    /// The first program by which the exploration did.
    program: Program,
}

pub fn machine_of(
    explorer: &mut Explorer,
    space: &StateSpace,
    conditions: &Conditions,
    recorded: Option<&RecordedStates>,
    request: &Request,
    mut warnings: Vec<String>,
) -> Result<ReplayableMachine> {
    let mut builder = Builder {
        explorer,
        space,
        is_concrete: request.is_concrete(),
        state_of: FxHashMap::default(),
        transitions: BTreeMap::new(),
    };
    let mut behaviours = Behaviours::new(conditions, space);
    let mut states = builder.classify(&mut behaviours).raw;
    let whole_state_of = |concrete| builder.state_of[&concrete].index();
    let slicing =
        slicing::choose(request.abstraction, space, &behaviours, whole_state_of, builder.explorer.types())?;
    if let Some(slicing) = &slicing {
        states = builder.classify_by(slicing, &mut behaviours).raw;
    }
    builder.add_explored_transitions();
    if let Some(recorded) = recorded {
        let unclassified = builder.add_recorded_transitions(recorded)?;
        if unclassified > 0 {
            warnings.push(recorded.warning(unclassified, builder.explorer));
            states.push(State { id: UNCLASSIFIED.into(), concrete_states: unclassified, ..State::default() });
        }
    }
    let transition = |(key, taken): (&TransitionKey, &Taken)| Transition {
        tested: recorded.is_some().then_some(taken.by_tests),
        ..builder.transition(key, &taken.program)
    };
    let machine = Machine {
        schema: SCHEMA,
        class: builder.explorer.subject.class.clone(),
        concrete: request.is_concrete(),
        explored: request.depth.is_some(),
        recorded: recorded.is_some(),
        concrete_states: builder.state_of.len(),
        slice: slicing.map(|slicing| slicing.slice),
        states,
        transitions: builder.transitions.iter().map(transition).collect(),
        cut_off: builder.cut_offs(),
        warnings,
    };
    let by_shape = builder.state_of.iter().map(|(&concrete, &state)| (space.states[concrete].shape, state));
    Ok(ReplayableMachine {
        machine,
        states: by_shape.collect(),
        programs: builder.transitions.into_values().map(|taken| taken.program).collect(),
    })
}

struct Builder<'b> {
    explorer: &'b mut Explorer,
    space: &'b StateSpace,
    is_concrete: bool,
    /// The state of each concrete state that has been expanded.
    state_of: FxHashMap<ConcreteId, StateId>,
    transitions: BTreeMap<TransitionKey, Taken>,
}

impl Builder<'_> {
    fn name_of(&self, node: Node) -> String {
        match node {
            Node::Init => INIT.into(),
            Node::State(state) if self.is_concrete => format!("C{}", state.index() + 1),
            Node::State(state) => format!("S{}", state.index() + 1),
            Node::Unclassified => UNCLASSIFIED.into(),
        }
    }

    /// Puts each expanded concrete state into a state.
    fn classify(&mut self, behaviours: &mut Behaviours) -> IndexVec<StateId, State> {
        let space = self.space;
        let given_up: FxHashSet<_> = space.calls.all().filter(|&call| space.is_given_up(call)).collect();
        let mut states = IndexVec::<StateId, State>::new();
        let mut known = FxHashMap::default();
        for (concrete, expansion) in space.expanded() {
            let edges = expansion.edges.iter().filter(|edge| !given_up.contains(&edge.call));
            let coverages: BTreeSet<_> = edges.map(|edge| behaviours.coverage_of(edge)).collect();
            let identity = self.is_concrete.then_some(concrete);
            let id = *known.entry((coverages, identity)).or_insert_with_key(|(coverages, _)| {
                let branches = behaviours.word_all(coverages, self.explorer.types());
                states.push(State { branches, ..self.new_state(states.next_idx(), &expansion.fields) })
            });
            add_concrete_state(&mut states[id], &expansion.fields);
            self.state_of.insert(concrete, id);
        }
        states
    }

    /// Puts each expanded concrete state into a state of a slice instead.
    fn classify_by(&mut self, slicing: &Slicing, behaviours: &mut Behaviours) -> IndexVec<StateId, State> {
        let mut states = IndexVec::<StateId, State>::new();
        let mut coverages = IndexVec::<StateId, BTreeSet<BranchCoverage>>::new();
        let mut known = FxHashMap::default();
        for ((concrete, expansion), traits) in self.space.expanded().zip(&slicing.traits) {
            let id = *known.entry(traits).or_insert_with(|| {
                coverages.push(BTreeSet::new());
                states.push(State {
                    traits: traits.clone(),
                    ..self.new_state(states.next_idx(), &expansion.fields)
                })
            });
            add_concrete_state(&mut states[id], &expansion.fields);
            coverages[id].extend(expansion.edges.iter().map(|edge| behaviours.coverage_of(edge)));
            self.state_of.insert(concrete, id);
        }
        for (state, coverages) in states.iter_mut().zip(&coverages) {
            state.branches = behaviours.word_all(coverages, self.explorer.types());
        }
        states
    }

    fn new_state(&self, id: StateId, fields: &[ShownField]) -> State {
        let fields = fields.iter().map(|field| (field.name.clone(), field.value.clone()));
        State { id: self.name_of(Node::State(id)), fields: fields.collect(), ..State::default() }
    }

    fn add_explored_transitions(&mut self) {
        let space = self.space;
        for Creation { call, outcome } in &space.creations {
            self.add_explored(None, call, *outcome);
        }
        for (state, expansion) in space.expanded().filter(|&(state, _)| space.states[state].is_explored) {
            for edge in &expansion.edges {
                self.add_explored(Some(state), &space.calls[edge.call], edge.outcome);
            }
        }
    }

    /// `None` stands for there being no object. There is no node for a concrete state that was left out.
    fn node_of(&self, concrete: Option<ConcreteId>) -> Option<Node> {
        match concrete {
            Some(concrete) => self.state_of.get(&concrete).copied().map(Node::State),
            None => Some(Node::Init),
        }
    }

    fn add_explored(&mut self, before: Option<ConcreteId>, call: &Expression, outcome: Outcome) {
        let Outcome::Ends { to: after, thrown, .. } = outcome else { return };
        let (Some(from), Some(to)) = (self.node_of(before), self.node_of(after)) else { return };
        let operation = call.operation().expect("a step is a call");
        let text = self.is_concrete.then(|| self.write(call));
        self.transitions.entry(TransitionKey { from, to, operation, thrown, call: text }).or_insert_with(
            || {
                let mut program = before.map_or_else(Vec::new, |state| self.space.program_of(state));
                program.push(call.clone());
                Taken { by_tests: false, program }
            },
        );
    }

    /// Gives the number of the tests' concrete states that are in no state.
    fn add_recorded_transitions(&mut self, recorded: &RecordedStates) -> Result<usize> {
        let is_class_public = self.explorer.describe(self.explorer.class)?.is_public;
        let mut unclassified = FxHashSet::default();
        for call in recorded.calls {
            let [from, to] = [call.before, call.after].map(|shape| {
                let Some(shape) = shape else { return Node::Init };
                let state = recorded.states.get(&shape).and_then(|concrete| self.state_of.get(concrete));
                let Some(&state) = state else {
                    unclassified.insert(shape);
                    return Node::Unclassified;
                };
                Node::State(state)
            });
            let Some(operation) = operation_of(self.explorer, call)? else { continue };
            // The explorer does not make these calls, so they are only worth showing where they lead somewhere.
            let method = &self.explorer.types()[operation];
            let is_unexplored = method.is_of_object || is_class_public && !method.is_public;
            if is_unexplored && call.before == call.after {
                continue;
            }
            let thrown = call.thrown.as_ref().map(|class| self.explorer.executor.types.id(class));
            let call = if self.is_concrete { Some(self.write_recorded(call, operation)?) } else { None };
            self.transitions
                .entry(TransitionKey { from, to, operation, thrown, call })
                .or_default()
                .by_tests = true;
        }
        Ok(unclassified.len())
    }

    fn write(&self, call: &Expression) -> String {
        JavaWriter::for_people(self.explorer.types()).expression(call)
    }

    /// Writes a test's call as the explorer's own are written, so that the same calls make one transition.
    fn write_recorded(&mut self, call: &ObservedCall, id: OperationId) -> Result<String> {
        let operation = self.explorer.types()[id].clone();
        let mut operands = Vec::new();
        if call.before.is_some() {
            operands.push(Expression::SUBJECT);
        }
        for (argument, parameter) in call.arguments.iter().zip(operation.parameters()) {
            operands.extend(self.explorer.parse(argument, parameter.class)?.ok());
        }
        if operands.len() != operation.operands.len() {
            return Ok(format!("{}(…)", call.method));
        }
        Ok(self.write(&Expression::Call(id, operands)))
    }

    fn write_program(&self, program: &[Expression]) -> Vec<String> {
        let mut java = JavaWriter::for_people(self.explorer.types());
        program.iter().map(|step| java.expression(step)).collect()
    }

    fn transition(&self, key: &TransitionKey, program: &[Expression]) -> Transition {
        let types = self.explorer.types();
        Transition {
            from: self.name_of(key.from),
            to: self.name_of(key.to),
            method: types[key.operation].name.clone(),
            descriptor: types[key.operation].descriptor.clone(),
            call: key.call.clone(),
            throws: key.thrown.map(|class| types.name(class).into()),
            tested: None,
            sequence: self.write_program(program),
        }
    }

    /// The first halted call for each method and reason.
    fn cut_offs(&self) -> Vec<CutOff> {
        let mut halted = Vec::new();
        for Creation { call, outcome } in &self.space.creations {
            if let Outcome::Halts(reason) = *outcome {
                halted.push((vec![call.clone()], reason));
            }
        }
        for call in &self.space.halted_calls {
            halted.push((self.space.program_with(call.state, call.call), call.reason));
        }
        let mut cut_offs = Vec::<CutOff>::new();
        for (program, reason) in halted {
            let operation = program.last().and_then(Expression::operation).expect("it ends in a call");
            let method = self.explorer.types().signature(operation);
            let reason = reason.to_string();
            if !cut_offs.iter().any(|known| known.method == method && known.reason == reason) {
                cut_offs.push(CutOff { method, reason, sequence: self.write_program(&program) });
            }
        }
        cut_offs
    }
}

/// A state shows only the values that all its concrete states have.
fn add_concrete_state(state: &mut State, fields: &[ShownField]) {
    state.concrete_states += 1;
    state
        .fields
        .retain(|name, value| fields.iter().any(|field| field.name == *name && field.value == *value));
}

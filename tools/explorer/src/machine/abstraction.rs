//! Makes one state of the concrete states on which the calls have the same set of branch coverages.

use std::collections::{BTreeMap, BTreeSet};

use ducat_collector::SeenCall;
use ducat_coverage::SCHEMA;
use ducat_coverage::machine::{CutOff, INIT, Machine, State, Transition, UNCLASSIFIED};
use rustc_hash::{FxHashMap, FxHashSet};

use super::behaviours::Behaviours;
use super::recorded::{Rebuilt, operation_of};
use super::space::{Edge, Space, StateId};
use super::{Drawing, Request};
use crate::expression::{Expression, Program};
use crate::java::Java;
use crate::types::{OperationId, TypeId};
use crate::{Lab, Result};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Node {
    Init,
    State(usize),
    Unclassified,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Arrow {
    from: Node,
    to: Node,
    operation: OperationId,
    thrown: Option<TypeId>,
    /// Only a concrete machine has it.
    call: Option<String>,
}

#[derive(Default)]
struct Taken {
    by_tests: bool,
    /// The first that the exploration found.
    program: Program,
}

struct Drafter<'d> {
    lab: &'d mut Lab,
    space: &'d Space<'d>,
    is_concrete: bool,
    /// For each concrete state that is classified, the position of its state.
    positions: FxHashMap<StateId, usize>,
    arrows: BTreeMap<Arrow, Taken>,
}

pub fn draw(
    lab: &mut Lab,
    space: &Space,
    tests: Option<(&BTreeSet<SeenCall>, &Rebuilt)>,
    request: &Request,
) -> Result<Drawing> {
    let is_concrete = request.is_concrete;
    let (positions, arrows) = Default::default();
    let mut drafter = Drafter { lab, space, is_concrete, positions, arrows };
    let mut states = drafter.states()?;
    let mut warnings = space.warnings(drafter.lab);
    drafter.add_explored();
    if let Some((calls, rebuilt)) = tests {
        let unclassified = drafter.add_recorded(calls, rebuilt)?;
        warnings.extend(rebuilt.warning(drafter.lab, unclassified));
        states.extend((unclassified > 0).then(|| State {
            id: UNCLASSIFIED.into(),
            concrete_states: unclassified,
            ..State::default()
        }));
    }
    let transitions =
        drafter.arrows.iter().map(|(arrow, taken)| drafter.transition(arrow, taken, tests.is_some()));
    let machine = Machine {
        schema: SCHEMA,
        class: drafter.lab.subject.class.clone(),
        concrete: is_concrete,
        explored: request.depth.is_some(),
        recorded: tests.is_some(),
        concrete_states: drafter.positions.len(),
        states,
        transitions: transitions.collect(),
        cut_off: drafter.cut_offs(),
        warnings,
    };
    let states =
        drafter.positions.iter().map(|(&state, &position)| (space.states[state].shape, position)).collect();
    Ok(Drawing {
        machine,
        programs: drafter.arrows.into_values().map(|taken| taken.program).collect(),
        states,
    })
}

impl Drafter<'_> {
    fn name(&self, node: Node) -> String {
        match node {
            Node::Init => INIT.into(),
            Node::State(position) => format!("{}{}", if self.is_concrete { 'C' } else { 'S' }, position + 1),
            Node::Unclassified => UNCLASSIFIED.into(),
        }
    }

    fn node(&self, state: StateId) -> Option<Node> {
        self.positions.get(&state).map(|&position| Node::State(position))
    }

    fn states(&mut self) -> Result<Vec<State>> {
        let space = self.space;
        let mut behaviours = Behaviours::of(self.lab, self.space)?;
        let given_up = Vec::from_iter((0..space.menu.len()).map(|call| space.is_given_up(call)));
        let mut states = Vec::<State>::new();
        let mut known = FxHashMap::default();
        for (id, expansion) in space.classified() {
            let edges = expansion.edges.iter().filter(|edge| !given_up[edge.0]);
            let ways: BTreeSet<_> =
                edges.map(|&(call, edge)| behaviours.way(space.operation_of(call), edge)).collect();
            let position =
                *known.entry((ways, self.is_concrete.then_some(id))).or_insert_with_key(|(ways, _)| {
                    let id = self.name(Node::State(states.len()));
                    let branches = behaviours.worded(self.lab, ways);
                    states.push(State {
                        id,
                        concrete_states: 0,
                        fields: expansion.fields.iter().cloned().collect(),
                        branches,
                    });
                    states.len() - 1
                });
            states[position].concrete_states += 1;
            states[position]
                .fields
                .retain(|name, value| expansion.fields.iter().any(|it| (&it.0, &it.1) == (name, value)));
            self.positions.insert(id, position);
        }
        Ok(states)
    }

    fn add_explored(&mut self) {
        let space = self.space;
        space.creations.iter().for_each(|(call, edge)| _ = self.add_edge(None, call, *edge));
        for (state, expansion) in space.classified().filter(|&(state, _)| space.states[state].is_explored) {
            expansion
                .edges
                .iter()
                .for_each(|&(call, edge)| _ = self.add_edge(Some(state), &space.menu[call][0], edge));
        }
    }

    /// One that leads to a state which was left out is left out too.
    fn add_edge(&mut self, from: Option<StateId>, call: &Expression, edge: Edge) -> Option<()> {
        let Edge::Ends { to, thrown, .. } = edge else { return None };
        let node = |state: Option<StateId>| state.map_or(Some(Node::Init), |state| self.node(state));
        let text = self.is_concrete.then(|| Java::brief(self.lab.types()).expression(call));
        let arrow =
            Arrow { from: node(from)?, to: node(to)?, operation: call.operation()?, thrown, call: text };
        self.arrows.entry(arrow).or_insert_with(|| {
            let prefix = from.map_or(Vec::new(), |state| self.space.program_of(state));
            Taken { by_tests: false, program: [prefix, vec![call.clone()]].concat() }
        });
        Some(())
    }

    /// Gives the number of unclassified states.
    fn add_recorded(&mut self, calls: &BTreeSet<SeenCall>, rebuilt: &Rebuilt) -> Result<usize> {
        let is_public = self.lab.describe(self.lab.class)?.is_public;
        let mut unclassified = FxHashSet::default();
        for call in calls {
            let mut node = |shape| {
                let found = rebuilt.states.get(&shape).and_then(|&state| self.node(state));
                unclassified.extend(found.is_none().then_some(shape));
                found.unwrap_or(Node::Unclassified)
            };
            let [from, to] = [call.before, call.after].map(|shape| shape.map_or(Node::Init, &mut node));
            let Some(operation) = operation_of(self.lab, call)? else { continue };
            let member = self.lab.types()[operation].clone();
            // The explorer does not make these, so they are only worth showing where they lead somewhere.
            if call.before == call.after && (member.is_of_object || is_public && !member.is_public) {
                continue;
            }
            let thrown = call.thrown.as_ref().map(|name| self.lab.explorer.types.id(name));
            let call = self.is_concrete.then(|| self.written(call, operation)).transpose()?;
            self.arrows.entry(Arrow { from, to, operation, thrown, call }).or_default().by_tests = true;
        }
        Ok(unclassified.len())
    }

    /// As the explorer's own calls are, so that the same ones meet.
    fn written(&mut self, call: &SeenCall, id: OperationId) -> Result<String> {
        let operation = self.lab.types()[id].clone();
        let mut operands = Vec::from_iter(call.before.map(|_| Expression::SUBJECT));
        for (argument, slot) in call.arguments.iter().zip(operation.parameters()) {
            operands.extend(self.lab.parse(argument, slot.class, &[], true)?.ok());
        }
        let is_whole = operands.len() == operation.operands.len();
        Ok(if is_whole {
            Java::brief(self.lab.types()).expression(&Expression::Call(id, operands))
        } else {
            format!("{}(…)", call.method)
        })
    }

    fn sequence(&self, program: &[Expression]) -> Vec<String> {
        let mut java = Java::brief(self.lab.types());
        program.iter().map(|step| java.expression(step)).collect()
    }

    fn transition(&self, arrow: &Arrow, taken: &Taken, has_tests: bool) -> Transition {
        let types = self.lab.types();
        Transition {
            from: self.name(arrow.from),
            to: self.name(arrow.to),
            method: types[arrow.operation].name.clone(),
            descriptor: types[arrow.operation].descriptor.clone(),
            call: arrow.call.clone(),
            throws: arrow.thrown.map(|class| types.name(class).into()),
            tested: has_tests.then_some(taken.by_tests),
            sequence: self.sequence(&taken.program),
        }
    }

    /// One for each method and reason.
    fn cut_offs(&self) -> Vec<CutOff> {
        let space = self.space;
        let of_creations = space.creations.iter().filter_map(|(call, edge)| match *edge {
            Edge::Halts(halt) => Some((vec![call.clone()], halt)),
            Edge::Ends { .. } => None,
        });
        let of_calls = space
            .halts
            .iter()
            .map(|&(state, call, halt)| ([space.program_of(state), space.menu[call].clone()].concat(), halt));
        let cut_offs = of_creations.chain(of_calls).filter_map(|(program, halt)| {
            let method = self.lab.types().signature(program.last()?.operation()?);
            Some(CutOff { method, reason: halt.to_string(), sequence: self.sequence(&program) })
        });
        let mut seen = FxHashSet::default();
        cut_offs.filter(|it| seen.insert((it.method.clone(), it.reason.clone()))).collect()
    }
}

//! The concrete states of a class, and what each call does on each of them.

use std::collections::{BTreeSet, VecDeque};
use std::hash::BuildHasher;
use std::time::Instant;

use ducat_method::Fact;
use ducat_text::{first_of, plural};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Request, privacy};
use crate::executor::{FactId, Halt, Shape, Trial, Wants};
use crate::expression::{Expression, Program};
use crate::types::{Kind, OperationId, TypeId};
use crate::{Lab, Result};

/// The combinations of arguments for one method.
const MAX_CALLS: usize = 128;

/// How often a call, and all those of a method, may be cut off before they are given up.
const MAX_HALTS: [usize; 2] = [2, 4];

/// Those of the latest calls that built a state which only tests came to.
const MAX_OWN_ARGUMENTS: usize = 8;

/// What can end an exploration, each with its flag.
const DEPTH: [&str; 2] = ["its depth", "--depth"];
const STATES: [&str; 2] = ["its limit of states", "--max-states"];
const TIME: [&str; 2] = ["its time", "--seconds"];

const SHAPES: Wants = Wants { shapes: true, values: false };

/// An index into [`Space::states`].
pub type StateId = usize;

pub struct Concrete {
    pub shape: Shape,
    origin: Origin,
    /// Present once all calls have been made on it.
    pub expansion: Option<Expansion>,
    /// Whether the exploration came to it, so that its program is a shortest one.
    pub is_explored: bool,
}

enum Origin {
    Program(Program),
    /// With an index into [`Space::menu`].
    After(StateId, usize),
}

pub struct Expansion {
    pub fields: Vec<(String, String)>,
    /// Each with an index into [`Space::menu`].
    pub edges: Vec<(usize, Edge)>,
}

#[derive(Clone, Copy)]
pub enum Edge {
    /// It leads nowhere if it was to make the object and threw. `coverage` is an index into [`Space::coverages`].
    Ends {
        to: Option<StateId>,
        thrown: Option<TypeId>,
        coverage: usize,
    },
    Halts(Halt),
}

pub struct Space<'s> {
    /// The calls that are made on each state, and then those that are made on only some.
    pub menu: Vec<Program>,
    usual_calls: usize,
    /// The positions of those others.
    extra_calls: FxHashMap<Expression, usize>,
    pub creations: Vec<(Expression, Edge)>,
    pub states: Vec<Concrete>,
    pub by_shape: FxHashMap<Shape, StateId>,
    /// The branches that a call took, in order of number.
    pub coverages: FxHashMap<Vec<FactId>, usize>,
    /// Each with its state and its index into the menu.
    pub halts: Vec<(StateId, usize, Halt)>,
    warnings: Vec<String>,
    /// Why the exploration left states out, if it did.
    stop: Option<String>,
    /// The states on which no call could be made, as when those that lead there hang the second time.
    unrepeatable: usize,
    unstable_fields: usize,
    /// A hash for each state of the machine, as far as that can be told before the branches have their words.
    kinds: FxHashSet<u64>,
    max_states: usize,
    is_concrete: bool,
    on_state: &'s dyn Fn(),
}

impl<'s> Space<'s> {
    pub fn of(lab: &mut Lab, request: &Request, on_state: &'s dyn Fn()) -> Result<Self> {
        let description = lab.describe(lab.class)?;
        let mut menu = Vec::new();
        let mut lacking = Vec::new();
        let mut partial = Vec::new();
        for &id in &description.operations {
            let operation = lab.types()[id].clone();
            let is_offered = operation.is_public || operation.is_accessible && !description.is_public;
            if operation.kind != Kind::Instance || operation.is_of_object || !is_offered {
                continue;
            }
            match lab.calls(id, Some(Expression::SUBJECT), MAX_CALLS)? {
                Ok(calls) => {
                    partial.extend(calls.is_partial.then(|| lab.types().signature(id)));
                    menu.extend(calls.list.into_iter().map(|call| vec![call]));
                }
                Err(position) => {
                    lacking.push((lab.types().signature(id), operation.operands[position].class))
                }
            }
        }
        let warnings = [
            first_of(&Vec::from_iter(lacking.iter().map(|it| &it.0))).map(|methods| {
                let class = lab.types().name(lacking[0].1).replace('$', ".");
                format!(
                    "{methods} was not called, for want of an argument. Supply one: --values '{class}=...'"
                )
            }),
            first_of(&partial).map(|methods| {
                format!("{methods} was called with only {MAX_CALLS} combinations of arguments.")
            }),
        ];
        let (creations, states, by_shape, coverages, halts, stop, unstable_fields) = Default::default();
        let warnings = warnings.into_iter().flatten().collect();
        Ok(Self {
            kinds: FxHashSet::default(),
            max_states: request.max_states,
            is_concrete: request.is_concrete,
            usual_calls: menu.len(),
            extra_calls: FxHashMap::default(),
            menu,
            creations,
            states,
            by_shape,
            coverages,
            halts,
            warnings,
            stop,
            unrepeatable: 0,
            unstable_fields,
            on_state,
        })
    }

    pub fn start_over(&mut self, lab: &Lab) {
        (self.creations, self.states, self.by_shape, self.halts, self.stop, self.kinds) = Default::default();
        self.unrepeatable = 0;
        self.unstable_fields = lab.explorer.unstable.len();
    }

    pub fn is_outdated(&self, lab: &Lab) -> bool {
        self.unstable_fields != lab.explorer.unstable.len()
    }

    pub fn state_count(&self) -> usize {
        self.kinds.len()
    }

    /// For another state, besides the `earlier` ones.
    pub fn has_room(&self, earlier: usize) -> bool {
        self.state_count() - earlier < self.max_states
    }

    pub fn classified(&self) -> impl Iterator<Item = (StateId, &Expansion)> {
        self.states.iter().enumerate().filter_map(|(id, state)| Some((id, state.expansion.as_ref()?)))
    }

    pub fn program_of(&self, state: StateId) -> Program {
        match self.states[state].origin {
            Origin::Program(ref program) => program.clone(),
            Origin::After(parent, call) => [self.program_of(parent), self.menu[call].clone()].concat(),
        }
    }

    pub fn operation_of(&self, call: usize) -> OperationId {
        self.menu[call][0].operation().expect("the menu has only calls")
    }

    pub fn add_program(&mut self, shape: Shape, program: Program) -> StateId {
        self.add(shape, || Origin::Program(program))
    }

    fn add(&mut self, shape: Shape, origin: impl FnOnce() -> Origin) -> StateId {
        *self.by_shape.entry(shape).or_insert_with(|| {
            self.states.push(Concrete { shape, origin: origin(), expansion: None, is_explored: false });
            self.states.len() - 1
        })
    }

    /// Breadth first.
    pub fn explore(
        &mut self,
        lab: &mut Lab,
        creations: &[Expression],
        depth: usize,
        deadline: Instant,
    ) -> Result<()> {
        let programs = Vec::from_iter(creations.iter().map(|call| vec![call.clone()]));
        lab.explorer.deadline = None;
        for (trial, program) in lab.explorer.run(&[], &programs, SHAPES)?.iter().zip(programs) {
            let edge = self.edge(lab, trial, || Origin::Program(program.clone()));
            self.creations.extend(edge.map(|edge| (program[0].clone(), edge)));
        }
        let mut open = VecDeque::from_iter((0..self.states.len()).map(|state| (state, 0)));
        while let Some((state, calls)) = open.pop_front().filter(|_| !self.is_outdated(lab)) {
            let limits =
                [(calls > depth, DEPTH), (!self.has_room(0), STATES), (Instant::now() > deadline, TIME)];
            let known = self.states.len();
            let mut limit = limits.into_iter().find(|it| it.0).map(|it| it.1);
            if limit.is_none() {
                self.states[state].is_explored = true;
                limit = (!self.expand(lab, state, deadline)?).then_some(TIME);
            }
            if let Some([cause, flag]) = limit {
                let left =
                    format!("{} at {}", plural(open.len() + 1, "concrete state"), plural(calls, "call"));
                self.stop = Some(format!(
                    "the exploration reached {cause}, and left out {left} or more. {flag} takes it further."
                ));
                break;
            }
            open.extend((known..self.states.len()).map(|state| (state, calls + 1)));
        }
        Ok(())
    }

    /// Makes every call on a state. False if the time runs out first.
    pub fn expand(&mut self, lab: &mut Lab, state: StateId, deadline: Instant) -> Result<bool> {
        let prefix = self.program_of(state);
        let fields = lab.explorer.inspect(&prefix, self.states[state].shape)?;
        let fields = privacy::shown_fields(fields, &prefix, &lab.subject.constants);
        if self.is_outdated(lab) {
            return Ok(true);
        }
        lab.explorer.deadline = Some(deadline);
        let mut calls = Vec::from_iter(0..self.usual_calls);
        let mut edges = Vec::new();
        if !self.states[state].is_explored {
            calls.extend(self.calls_with_arguments_of(lab, &prefix));
        }
        calls.retain(|&call| !self.is_given_up(call));
        let news = lab.explorer.facts.news;
        let mut trials = self.run(lab, &prefix, &calls)?;
        for (&call, (_, halt)) in
            calls.iter().zip(&trials).filter_map(|(call, trial)| Some((call, trial.halt?)))
        {
            self.halts.push((state, call, halt));
            edges.push((call, Edge::Halts(halt)));
        }
        // The first call to need a class or a cache takes branches that say nothing of the state.
        if news != lab.explorer.facts.news {
            calls.retain(|&call| edges.iter().all(|edge| edge.0 != call) && !self.is_given_up(call));
            trials = self.run(lab, &prefix, &calls)?;
        }
        if !calls.is_empty() && trials.iter().all(|trial| trial.steps.is_empty()) {
            if Instant::now() > deadline {
                return Ok(false);
            } else if edges.is_empty() {
                self.unrepeatable += 1;
                return Ok(true);
            }
        }
        for (call, trial) in calls.into_iter().zip(&trials).filter(|it| it.1.halt.is_none()) {
            edges.extend(self.edge(lab, trial, || Origin::After(state, call)).map(|edge| (call, edge)));
        }
        let ways = edges.iter().map(|&(call, edge)| {
            (
                self.operation_of(call),
                if let Edge::Ends { coverage, .. } = edge { Some(coverage) } else { None },
            )
        });
        self.kinds
            .insert(FxBuildHasher.hash_one((BTreeSet::from_iter(ways), self.is_concrete.then_some(state))));
        self.states[state].expansion = Some(Expansion { fields, edges });
        (self.on_state)();
        Ok(true)
    }

    /// The arguments that built a state are samples for it too. Else a set that a test has filled with 7 and 8 would
    /// never be asked for what it holds, as one is that the explorer has filled.
    fn calls_with_arguments_of(&mut self, lab: &Lab, program: &[Expression]) -> BTreeSet<usize> {
        let on_subject =
            program.iter().rev().filter(|step| step.parts().first() == Some(&Expression::SUBJECT));
        let arguments = on_subject.flat_map(|step| {
            lab.types()[step.operation().expect("a step is a call")].operands.iter().zip(step.parts()).skip(1)
        });
        let mut seen = FxHashSet::default();
        let arguments = arguments.filter(|(_, value)| {
            !matches!(value, Expression::Result(_) | Expression::Null) && seen.insert(*value)
        });
        let mut calls = BTreeSet::new();
        let firsts = Vec::from_iter(
            (0..self.usual_calls).filter(|&it| it == 0 || self.operation_of(it) != self.operation_of(it - 1)),
        );
        for (slot, value) in arguments.take(MAX_OWN_ARGUMENTS) {
            for &first in &firsts {
                let operands = lab.types()[self.operation_of(first)].operands.iter().enumerate().skip(1);
                for (position, _) in operands.filter(|(_, it)| it.class == slot.class) {
                    let mut call = self.menu[first][0].clone();
                    call.parts_mut()[position] = value.clone();
                    calls.insert(*self.extra_calls.entry(call).or_insert_with_key(|call| {
                        self.menu.push(vec![call.clone()]);
                        self.menu.len() - 1
                    }));
                }
            }
        }
        calls
    }

    fn run(&self, lab: &mut Lab, prefix: &[Expression], calls: &[usize]) -> Result<Vec<Trial>> {
        let programs = Vec::from_iter(calls.iter().map(|&call| &self.menu[call]));
        lab.explorer.run_unless(prefix, &programs, SHAPES, |trials, at| {
            let halted = calls.iter().zip(trials).filter(|it| it.1.halt.is_some()).map(|it| *it.0);
            !self.is_too_costly(calls[at], self.halts.iter().map(|it| it.1).chain(halted))
        })
    }

    pub fn is_given_up(&self, call: usize) -> bool {
        self.is_too_costly(call, self.halts.iter().map(|it| it.1))
    }

    fn is_too_costly(&self, call: usize, halted: impl Iterator<Item = usize>) -> bool {
        let halted = Vec::from_iter(halted.filter(|&it| self.operation_of(it) == self.operation_of(call)));
        halted.iter().filter(|&&it| it == call).count() >= MAX_HALTS[0] || halted.len() >= MAX_HALTS[1]
    }

    /// `None` if the call could not be made.
    fn edge(&mut self, lab: &Lab, trial: &Trial, origin: impl FnOnce() -> Origin) -> Option<Edge> {
        let Some(step) = trial.steps.first() else { return trial.halt.map(|it| Edge::Halts(it.1)) };
        let mut branches = step.facts.clone();
        branches.retain(|&fact| matches!(lab.explorer.facts.list[fact].2, Fact::Left(_)));
        branches.sort_unstable();
        let next = self.coverages.len();
        let coverage = *self.coverages.entry(branches).or_insert(next);
        let to = (step.shape != 0).then(|| self.add(step.shape, origin));
        (to.is_some() || step.threw).then_some(Edge::Ends {
            to,
            thrown: step.class.filter(|_| step.threw),
            coverage,
        })
    }

    pub fn warnings(&self, lab: &Lab) -> Vec<String> {
        let mut given_up = Vec::from_iter(
            (0..self.menu.len())
                .filter(|&it| self.is_given_up(it))
                .map(|it| lab.types().signature(self.operation_of(it))),
        );
        given_up.dedup();
        let large = self.classified().filter(|&(state, _)| self.states[state].shape & 1 != 0).count();
        let more = [
            self.stop.clone(),
            (self.unrepeatable > 0).then(|| format!("it left out {}, since the calls that lead there failed when they were repeated.", plural(self.unrepeatable, "concrete state"))),
            first_of(&given_up).map(|methods| format!("calls of {methods} were cut off again and again, so they were given up, and tell no states apart.")),
            first_of(&Vec::from_iter(&lab.explorer.unstable))
                .map(|fields| format!("{fields} differs when the same calls are repeated, so it is no part of a state.")),
            (large > 0).then(|| format!("only the nearest values count of {}, for their size.", plural(large, "concrete state"))),
        ];
        self.warnings.iter().cloned().chain(more.into_iter().flatten()).collect()
    }
}

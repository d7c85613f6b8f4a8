//! Fills a state space by running the class.
//!
//! An object cannot be copied, so each call on a state comes after the program that builds that state anew.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::time::Instant;

use ducat_text::{first_of, plural};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::calls::{CallId, CallList};
use super::facets::Outline;
use super::frontier::{Arrival, Frontier, Waiting};
use super::privacy;
use super::request::Request;
use super::space::{ConcreteId, Creation, Edge, Expansion, HaltedCall, Outcome, Path, StateSpace};
use crate::executor::{Halted, Observe, Trial, is_partial};
use crate::expression::Expression;
use crate::types::{OperationId, TypeId};
use crate::{Explorer, Result};

/// What can end an exploration before it has found all states.
#[derive(Clone, Copy)]
enum Limit {
    Depth,
    States,
    Time,
}

/// Whether there was time to make all calls on a state.
#[derive(Clone, Copy, PartialEq)]
pub enum Timing {
    InTime,
    TooLate,
}

pub struct Exploration<'e> {
    pub explorer: &'e mut Explorer,
    pub space: StateSpace,
    request: &'e Request<'e>,
    on_state: &'e dyn Fn(),
    /// A hash for each state of the machine, as far as that can be told before the branches have their words.
    abstract_states: FxHashSet<u64>,
    /// How many unstable fields were known when the shapes of the space were taken.
    unstable_field_count: usize,
    /// The states on which no call could be made, as when those that lead there hang the second time.
    unrepeatable_count: usize,
    /// Why the exploration left states out, if it did.
    limit_warning: Option<String>,
}

impl<'e> Exploration<'e> {
    pub fn new(explorer: &'e mut Explorer, request: &'e Request, on_state: &'e dyn Fn()) -> Result<Self> {
        Ok(Self {
            space: StateSpace::new(CallList::of(explorer)?),
            request,
            on_state,
            abstract_states: FxHashSet::default(),
            unstable_field_count: explorer.executor.unstable_fields.len(),
            unrepeatable_count: 0,
            limit_warning: None,
            explorer,
        })
    }

    /// Whether an unstable field has turned up. That changes all shapes, so the work must start over.
    pub fn is_outdated(&self) -> bool {
        self.unstable_field_count != self.explorer.executor.unstable_fields.len()
    }

    pub fn start_over(&mut self) {
        self.space.clear();
        self.abstract_states.clear();
        self.unstable_field_count = self.explorer.executor.unstable_fields.len();
        self.unrepeatable_count = 0;
        self.limit_warning = None;
    }

    /// How many states the machine has so far.
    pub fn state_count(&self) -> usize {
        self.abstract_states.len()
    }

    /// Whether the machine has reached its limit of states, of which the first `free` do not count.
    pub fn is_full(&self, free: usize) -> bool {
        self.state_count() - free >= self.request.max_states
    }

    /// Expands all states that are at most `depth` calls from a creation.
    pub fn explore(&mut self, creations: &[Expression], depth: usize, deadline: Instant) -> Result<()> {
        self.add_creations(creations)?;
        let mut frontier = Frontier::default();
        for state in self.space.states.indices() {
            frontier.push(Waiting { distance: 0, state }, None);
        }
        let mut left_out = Vec::new();
        let mut limit = Limit::Depth;
        while let Some(waiting @ Waiting { state, distance }) = frontier.pop()
            && !self.is_outdated()
        {
            if distance > depth {
                left_out.push(waiting);
                continue;
            }
            let first_new = self.space.states.next_idx();
            if self.is_full(0) {
                limit = Limit::States;
            } else if Instant::now() > deadline {
                limit = Limit::Time;
            } else {
                self.space.states[state].is_explored = true;
                if self.expand(state, deadline)? == Timing::InTime {
                    self.add_successors(waiting, first_new, &mut frontier);
                    continue;
                }
                limit = Limit::Time;
            }
            left_out.extend(frontier.waiting().chain([waiting]));
            break;
        }
        self.limit_warning =
            left_out.iter().min().map(|nearest| limit.warning(left_out.len(), nearest.distance));
        Ok(())
    }

    /// The states that the expansion of `expanded` has found have the ids from `next` on.
    fn add_successors(&self, expanded: Waiting, mut next: ConcreteId, frontier: &mut Frontier) {
        let Some(Expansion { edges, .. }) = &self.space.states[expanded.state].expansion else { return };
        let from = self.hash_of_abstract_state(expanded.state, edges);
        for edge in edges {
            if let Outcome::Ends { to: Some(state), branches, .. } = edge.outcome
                && state == next
            {
                let arrival = Arrival { from, operation: self.space.calls.operation_of(edge.call), branches };
                frontier.push(Waiting { distance: expanded.distance + 1, state }, Some(arrival));
                next += 1;
            }
        }
    }

    fn add_creations(&mut self, creations: &[Expression]) -> Result<()> {
        self.explorer.executor.deadline = None;
        let trials = self.explorer.executor.run_each(creations, Observe::SHAPES)?;
        for (call, trial) in creations.iter().zip(&trials) {
            if let Some(outcome) = self.outcome_of(trial, Path::Program(vec![call.clone()])) {
                self.space.creations.push(Creation { call: call.clone(), outcome });
            }
        }
        Ok(())
    }

    /// Makes every call on a state.
    pub fn expand(&mut self, state: ConcreteId, deadline: Instant) -> Result<Timing> {
        let program = self.space.program_of(state);
        let fields = self.explorer.executor.inspect(&program, self.space.states[state].shape)?;
        if self.is_outdated() {
            return Ok(Timing::InTime);
        }
        self.explorer.executor.deadline = Some(deadline);
        let mut calls = self.calls_for(state, &program);
        let first_hits = self.explorer.executor.facts.first_hits;
        let mut trials = self.run(&program, &calls)?;
        let mut edges = self.note_halts(state, &calls, &trials);
        // The first call to need a class or a cache takes branches that say nothing of the state.
        if first_hits != self.explorer.executor.facts.first_hits {
            calls.retain(|&call| {
                edges.iter().all(|halted| halted.call != call) && !self.space.is_given_up(call)
            });
            trials = self.run(&program, &calls)?;
        }

        if !calls.is_empty() && trials.iter().all(|trial| trial.steps.is_empty()) {
            if Instant::now() > deadline {
                return Ok(Timing::TooLate);
            }
            if edges.is_empty() {
                self.unrepeatable_count += 1;
                return Ok(Timing::InTime);
            }
        }
        let answers =
            calls.iter().zip(&trials).filter_map(|(&call, trial)| self.answer(state, call, trial)).collect();
        for (call, trial) in calls.into_iter().zip(&trials).filter(|(_, trial)| trial.halted.is_none()) {
            edges.extend(
                self.outcome_of(trial, Path::After(state, call)).map(|outcome| Edge { call, outcome }),
            );
        }
        self.abstract_states.insert(self.hash_of_abstract_state(state, &edges));
        let fields = privacy::shown_fields(fields, &program, &self.explorer.subject.constants);
        self.space.states[state].expansion = Some(Expansion { fields, edges, answers });
        (self.on_state)();
        Ok(Timing::InTime)
    }

    /// What a call has told of a state, if it is of a method that only looks at that.
    fn answer(&self, state: ConcreteId, call: CallId, trial: &Trial) -> Option<(OperationId, Outline)> {
        let types = self.explorer.types();
        let id = self.space.calls.operation_of(call);
        let step = trial.steps.first()?;
        let is_observer = types[id].parameters().is_empty()
            && types[id].result != TypeId::VOID
            && step.shape == Some(self.space.states[state].shape);
        is_observer.then(|| (id, Outline::of_result(step, types)))
    }

    /// `program` builds the state.
    fn calls_for(&mut self, state: ConcreteId, program: &[Expression]) -> Vec<CallId> {
        let mut calls: Vec<_> = self.space.calls.usual().collect();
        if !self.space.states[state].is_explored {
            calls.extend(self.space.calls.with_arguments_of(program, self.explorer.types()));
        }
        calls.retain(|&call| !self.space.is_given_up(call));
        calls
    }

    fn run(&mut self, prefix: &[Expression], calls: &[CallId]) -> Result<Vec<Trial>> {
        let space = &self.space;
        let programs: Vec<_> = calls.iter().map(|&call| std::slice::from_ref(&space.calls[call])).collect();
        self.explorer.executor.run_with_retries(prefix, &programs, Observe::BOTH, |trials, position| {
            let halted = calls.iter().zip(trials).filter(|(_, trial)| trial.halted.is_some());
            !space.is_given_up_after(calls[position], halted.map(|(&call, _)| call))
        })
    }

    /// Gives the edges of the calls that were cut off.
    fn note_halts(&mut self, state: ConcreteId, calls: &[CallId], trials: &[Trial]) -> Vec<Edge> {
        let mut edges = Vec::new();
        for (&call, trial) in calls.iter().zip(trials) {
            if let Some(Halted { reason, .. }) = trial.halted {
                self.space.halted_calls.push(HaltedCall { state, call, reason });
                edges.push(Edge { call, outcome: Outcome::Halts(reason) });
            }
        }
        edges
    }

    fn hash_of_abstract_state(&self, state: ConcreteId, edges: &[Edge]) -> u64 {
        let branches_of = |edge: &Edge| (self.space.calls.operation_of(edge.call), edge.outcome.branches());
        let branches: BTreeSet<_> = edges.iter().map(branches_of).collect();
        let identity = self.request.is_concrete().then_some(state);
        FxBuildHasher.hash_one((branches, identity))
    }

    /// What a program of one call did. A new state is reached by `path`. `None` if the call could not be made.
    fn outcome_of(&mut self, trial: &Trial, path: Path) -> Option<Outcome> {
        let Some(step) = trial.steps.first() else { return Some(Outcome::Halts(trial.halted?.reason)) };
        if step.shape.is_none() && !step.threw {
            return None;
        }
        let facts = &self.explorer.executor.facts;
        let branches = step.facts.iter().copied().filter(|&fact| facts.is_branch(fact)).collect();
        Some(Outcome::Ends {
            to: step.shape.map(|shape| self.space.state_of(shape, path)),
            thrown: step.thrown(),
            branches: self.space.intern_branches(branches),
        })
    }

    /// All that the machine lacks, and why.
    pub fn warnings(&self) -> Vec<String> {
        let space = &self.space;
        let mut warnings = space.calls.warnings.clone();
        warnings.extend(self.limit_warning.clone());
        if self.unrepeatable_count > 0 {
            let states = plural(self.unrepeatable_count, "concrete state");
            warnings.push(format!(
                "it left out {states}, since the calls that lead there failed when they were repeated."
            ));
        }
        let given_up = space.calls.all().filter(|&call| space.is_given_up(call));
        let mut methods: Vec<_> =
            given_up.map(|call| self.explorer.types().signature(space.calls.operation_of(call))).collect();
        methods.dedup();
        if let Some(methods) = first_of(&methods) {
            warnings.push(format!(
                "calls of {methods} were cut off again and again, so they were given up, and tell no states apart."
            ));
        }
        if let Some(fields) = first_of(&Vec::from_iter(&self.explorer.executor.unstable_fields)) {
            warnings.push(format!(
                "{fields} differs when the same calls are repeated, so it is no part of a state."
            ));
        }
        let partial_count =
            space.expanded().filter(|&(state, _)| is_partial(space.states[state].shape)).count();
        if partial_count > 0 {
            let states = plural(partial_count, "concrete state");
            warnings.push(format!("only the nearest values count of {states}, for their size."));
        }
        warnings
    }
}

impl Limit {
    /// So many states are left out, of which the nearest takes `distance` calls.
    fn warning(self, left_out: usize, distance: usize) -> String {
        let (limit, flag) = match self {
            Self::Depth => ("its depth", "--depth"),
            Self::States => ("its limit of states", "--max-states"),
            Self::Time => ("its time", "--seconds"),
        };
        format!(
            "the exploration reached {limit}, and left out {} at {} or more. {flag} takes it further.",
            plural(left_out, "concrete state"),
            plural(distance, "call")
        )
    }
}

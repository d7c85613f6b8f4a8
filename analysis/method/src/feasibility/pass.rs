//! Follows what is known through a method, everywhere or only while one definition is the latest.

use std::collections::BTreeMap;
use std::ops;

use ducat_classfile::Label;
use ducat_classfile::dataflow::{Analysis, Order, Solver};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use super::knowledge::Knowledge;
use super::range::Range;
use super::transfer::{Conflict, Transfer};
use crate::Flow;
use crate::flow::{Block, Definition, Edge, UseIndex};

/// What a pass found possible.
#[derive(Default)]
pub(super) struct Reached {
    /// The uses, alone and with each edge that their block then takes.
    pub uses: FxHashSet<(UseIndex, Option<Edge>)>,
    /// The edges that cannot be taken. An instruction that always throws rules out the edge to the next.
    pub obstacles: BTreeMap<Edge, Conflict>,
}

/// The definition that a pass follows.
#[derive(Clone, Copy)]
pub(super) struct Followed<'f> {
    pub definition: &'f Definition,
    /// The blocks at whose start its variable is live.
    pub live: &'f FixedBitSet,
    /// The size of [`Reached::uses`] at which there is nothing left to prove.
    pub goal: usize,
}

pub(super) enum Stop {
    GoalReached,
    BudgetSpent,
}

pub(super) struct Pass<'p, 'a> {
    flow: &'p Flow<'a>,
    transfer: &'p Transfer<'p, 'a>,
    followed: Option<Followed<'p>>,
    /// The followed definition, until the first visit to its block has passed it.
    starts_after: Option<Label>,
    /// How many more instructions may be run.
    budget: &'p mut usize,
    reached: Reached,
}

impl<'p, 'a> Pass<'p, 'a> {
    pub fn new(
        transfer: &'p Transfer<'p, 'a>,
        followed: Option<Followed<'p>>,
        budget: &'p mut usize,
    ) -> Self {
        let starts_after = followed.and_then(|followed| followed.definition.at);
        Self { flow: transfer.flow, transfer, followed, starts_after, budget, reached: Reached::default() }
    }

    /// Starts with what is known at the top of the definition's block, or of the method. `None` if the budget runs out.
    pub fn run(mut self, mut known: Knowledge) -> Option<(Reached, Solver<Knowledge>)> {
        let graph = &self.flow.graph;
        let mut solver = Solver::new(graph.blocks.len(), Order::LowestFirst);
        match self.starts_after {
            Some(at) => solver.visit(&mut self, graph.index_at(at).index(), &mut known).ok()?,
            None => self.send(&mut solver, 0, &known),
        }
        match solver.solve(&mut self) {
            Ok(()) | Err(Stop::GoalReached) => Some((self.reached, solver)),
            Err(Stop::BudgetSpent) => None,
        }
    }

    /// Runs a block up to its decision. Returns the instruction that always throws, if there is one.
    fn run_body(
        &mut self,
        block: &Block,
        latest: &ops::Range<Label>,
        known: &mut Knowledge,
        solver: &mut Solver<Knowledge>,
    ) -> Option<Label> {
        let Flow { method, graph, .. } = self.flow;
        let decision = self.transfer.start_of_decision(block);
        // The region whose handlers already know the locals as they now are.
        let mut sent_in = None;
        for at in block.labels.clone() {
            let may_be_caught = latest.contains(&at) && !method.code.handlers.is_empty();
            if may_be_caught && sent_in != Some(graph.region_at(at)) {
                sent_in = Some(graph.region_at(at));
                self.send_to_handlers(solver, at, known);
            }
            if at < decision {
                let outcome = self.transfer.step(known, at);
                if !self.passes(Edge::fall_through(at), outcome) {
                    return Some(at);
                }
                if method.instructions()[at].writes_local() {
                    sent_in = None;
                }
            }
        }
        None
    }

    /// The `labels` that start while the definition is the latest, and one more if it is so at their end.
    fn while_latest(&self, labels: ops::Range<Label>) -> ops::Range<Label> {
        let kill =
            self.followed.and_then(|followed| self.flow.first_kill(&labels, followed.definition.location));
        labels.start..kill.unwrap_or(labels.end) + 1
    }

    /// Notes whether an edge is an obstacle, and tells whether it can be taken.
    fn passes(&mut self, edge: Edge, outcome: Result<(), Conflict>) -> bool {
        if let Err(conflict) = outcome {
            self.reached.obstacles.insert(edge, conflict);
        } else if !self.reached.obstacles.is_empty() {
            self.reached.obstacles.remove(&edge);
        }
        outcome.is_ok()
    }

    /// Any instruction may throw, if only for lack of stack.
    fn send_to_handlers(&mut self, solver: &mut Solver<Knowledge>, at: Label, known: &Knowledge) {
        let flow = self.flow;
        for &position in flow.graph.handlers_at(at) {
            let mut caught = known.clone();
            caught.forget_fields();
            caught.stack = [Range::NOT_NULL.into()].into_iter().collect();
            self.send(solver, flow.method.code.handlers[position].target, &caught);
        }
    }

    fn send(&mut self, solver: &mut Solver<Knowledge>, to: Label, known: &Knowledge) {
        let block = self.flow.graph.index_at(to).index();
        if self.followed.is_none_or(|followed| followed.live.contains(block)) {
            solver.send(self, block, known);
        }
    }
}

impl Analysis for Pass<'_, '_> {
    type State = Knowledge;
    type Stop = Stop;

    fn transfer(
        &mut self,
        node: usize,
        known: &mut Knowledge,
        solver: &mut Solver<Knowledge>,
    ) -> Result<(), Stop> {
        let flow = self.flow;
        let block = &flow.graph.blocks[node];
        if self.followed.is_some_and(|followed| self.reached.uses.len() >= followed.goal) {
            return Err(Stop::GoalReached);
        }
        *self.budget = self.budget.checked_sub(block.labels.len()).ok_or(Stop::BudgetSpent)?;
        let start = self.starts_after.take().map_or(block.labels.start, |at| at + 1);
        let latest = self.while_latest(start..block.labels.end);
        let thrower = self.run_body(block, &latest, known, solver);

        let started_until = thrower.map_or(block.labels.end, |at| at + 1);
        let variable = self.followed.and_then(|followed| followed.definition.variable);
        let reads = flow.uses_in(&(start..latest.end.min(started_until).max(start)));
        let reads =
            reads.filter(|&read| variable.is_none_or(|variable| variable == flow.uses[read].variable));
        self.reached.uses.extend(reads.clone().map(|read| (read, None)));
        if thrower.is_some() {
            return Ok(());
        }

        let decision = self.transfer.start_of_decision(block);
        let exits = flow.graph.exits(block);
        for (&edge, mut known) in exits.iter().zip(std::iter::repeat_n(std::mem::take(known), exits.len())) {
            if decision < block.labels.end {
                let outcome = self.transfer.decide(&mut known, decision, edge);
                if !self.passes(edge, outcome) {
                    continue;
                }
                let tested = reads.clone().filter(|&read| flow.uses[read].decision.is_some());
                self.reached.uses.extend(tested.map(|read| (read, Some(edge))));
            }
            if latest.end > block.labels.end {
                self.send(solver, edge.to, &known);
            }
        }
        Ok(())
    }

    fn join(&mut self, known: &mut Knowledge, arriving: &Knowledge) -> bool {
        known.join(arriving, Range::or)
    }

    fn widen(&mut self, known: &mut Knowledge, arriving: &Knowledge) -> bool {
        known.join(arriving, Range::widened_to)
    }
}

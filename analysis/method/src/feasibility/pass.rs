//! Follows what is known through a method, everywhere or only while one definition is the latest.

use std::collections::{BTreeMap, BTreeSet};

use ducat_classfile::Label;
use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::knowledge::Knowledge;
use super::machine::{Culprits, Machine};
use super::range::Range;
use crate::Flow;
use crate::flow::Edge;

/// What a pass found possible.
#[derive(Default)]
pub(super) struct Reach {
    /// Indexes into [`Flow::uses`], alone and with each edge that their block then takes.
    pub uses: FxHashSet<(usize, Option<Edge>)>,
    /// The ways that are shut. An instruction that always throws shuts the way to the next.
    pub obstacles: BTreeMap<Edge, Culprits>,
}

/// The definition that a pass follows, and the blocks in which that is of use.
pub(super) struct Followed<'l> {
    pub definition: usize,
    pub live: &'l FixedBitSet,
    /// The size of [`Reach::uses`] at which there is nothing left to prove.
    pub goal: usize,
}

pub(super) struct Pass<'p, 'a> {
    flow: &'p Flow<'a>,
    machine: &'p Machine<'p, 'a>,
    followed: Option<Followed<'p>>,
    /// How many more instructions may be run.
    budget: &'p mut usize,
    pub on_entry: FxHashMap<usize, Knowledge>,
    unsettled: BTreeSet<usize>,
    pub reach: Reach,
}

impl<'p, 'a> Pass<'p, 'a> {
    /// Starts at the top of a block with what is known there. `None` if the budget runs out.
    pub fn run(
        (flow, machine): (&'p Flow<'a>, &'p Machine<'p, 'a>),
        followed: Option<Followed<'p>>,
        (block, known): (usize, Knowledge),
        budget: &'p mut usize,
    ) -> Option<Self> {
        let starts_after = followed.as_ref().and_then(|it| flow.definitions[it.definition].at);
        let (on_entry, unsettled, reach) = Default::default();
        let mut pass = Self { flow, machine, followed, budget, on_entry, unsettled, reach };
        match starts_after {
            Some(at) => pass.cross(block, known, Some(at))?,
            None => pass.arrive(0, 0, known),
        }
        let goal = pass.followed.as_ref().map_or(usize::MAX, |it| it.goal);
        while let Some(block) = pass.unsettled.pop_first().filter(|_| pass.reach.uses.len() < goal) {
            pass.cross(block, pass.on_entry[&block].clone(), None)?;
        }
        Some(pass)
    }

    fn cross(&mut self, index: usize, mut known: Knowledge, starts_after: Option<Label>) -> Option<()> {
        let flow = self.flow;
        let block = &self.flow.graph.blocks[index];
        *self.budget = self.budget.checked_sub(block.labels.len())?;
        let decision = block.labels.end - self.machine.decision_length(&block.labels);
        let alive = self.alive_in(starts_after.map_or(block.labels.start, |at| at + 1)..block.labels.end);
        // The handlers that have been told of the locals as they now are.
        let mut told = None;
        let mut end = block.labels.end;
        for at in block.labels.clone() {
            if alive.contains(&at) && !flow.method.code.handlers.is_empty() {
                let protection = Some(flow.graph.protection_at(at));
                if std::mem::replace(&mut told, protection) != protection {
                    self.throw(at, &known);
                }
            }
            if at < decision {
                let outcome = self.machine.step(&mut known, at);
                if !self.passes(Edge { from: at, to: at + 1, jumps: false }, outcome) {
                    end = at;
                    break;
                }
                let instruction = &flow.method.instructions()[at];
                told.take_if(|_| instruction.slot().is_some() && !instruction.is_load());
            }
        }
        let reads =
            flow.uses_in(&(alive.start..alive.end.min(end + 1).min(block.labels.end).max(alive.start)));
        let variable = self.followed.as_ref().and_then(|it| flow.definitions[it.definition].variable);
        let reads = reads.filter(move |&read| variable.is_none_or(|it| it == flow.uses[read].variable));
        self.reach.uses.extend(reads.clone().map(|read| (read, None)));
        let exits = if end == block.labels.end { flow.graph.exits(block) } else { &[] };
        for (&edge, mut known) in exits.iter().zip(std::iter::repeat_n(known, exits.len())) {
            if decision < end {
                let outcome = self.machine.decide(&mut known, decision, edge);
                if !self.passes(edge, outcome) {
                    continue;
                }
                let tested = reads.clone().filter(|&read| flow.uses[read].decision.is_some());
                self.reach.uses.extend(tested.map(|read| (read, Some(edge))));
            }
            if alive.end > end {
                self.arrive(edge.from, edge.to, known);
            }
        }
        Some(())
    }

    /// Those of `labels` that start while the definition is the latest, and one more if it is so at their end.
    fn alive_in(&self, labels: std::ops::Range<Label>) -> std::ops::Range<Label> {
        let location = self.followed.as_ref().map(|it| self.flow.definitions[it.definition].location);
        let kill = self.flow.definitions_in(&labels).iter().find(|it| Some(it.location) == location);
        labels.start..kill.and_then(|it| it.at).unwrap_or(labels.end) + 1
    }

    fn passes(&mut self, edge: Edge, outcome: Result<(), Culprits>) -> bool {
        match outcome {
            Ok(()) if self.reach.obstacles.is_empty() => {}
            Ok(()) => drop(self.reach.obstacles.remove(&edge)),
            Err(culprits) => drop(self.reach.obstacles.insert(edge, culprits)),
        }
        outcome.is_ok()
    }

    /// Any instruction may throw, if only for lack of stack.
    fn throw(&mut self, at: Label, known: &Knowledge) {
        let flow = self.flow;
        for &handler in flow.graph.handlers_at(at) {
            let mut known = known.clone();
            known.forget_fields();
            known.stack = vec![Range::NOT_NULL.into()];
            self.arrive(at, flow.method.code.handlers[handler].target, known);
        }
    }

    fn arrive(&mut self, from: Label, to: Label, known: Knowledge) {
        let block = self.flow.graph.index_at(to);
        if self.followed.as_ref().is_some_and(|it| !it.live[block]) {
            return;
        }
        let has_changed = match self.on_entry.get_mut(&block) {
            Some(earlier) => earlier.join(&known, to <= from),
            None => self.on_entry.insert(block, known).is_none(),
        };
        self.unsettled.extend(has_changed.then_some(block));
    }
}

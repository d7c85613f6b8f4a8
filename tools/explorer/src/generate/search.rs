//! Runs sequences of calls until every goal is covered or the time is up.
//!
//! It works like a coverage-guided fuzzer. Its corpus has two examples for each feature that a sequence has shown:
//! the plainest, and a recent one. New sequences are mutations of those. A missed pair is tried by joining an example
//! that ran its write with one that ran its read.

use std::rc::Rc;
use std::time::{Duration, Instant};

use ducat_text::first_of;
use index_vec::IndexVec;
use rustc_hash::FxHashSet;

use super::goals::{Feature, Goal, Goals};
use super::mutator::Mutator;
use super::request::Strategy;
use super::risks::Risks;
use super::sequence::Sequence;
use crate::executor::{CALL_LIMIT, Observe, StepResult, Trial};
use crate::expression::{Expression, Program, cost_of};
use crate::{Explorer, Result};

const BATCH_SIZE: usize = 100;

/// The first so many sequences may be slow for the classes that they load.
const WARM_UP: usize = 500;

/// After the warm-up, a call that is only slow may be taken for one that hangs.
const SHORT_CALL_LIMIT: Duration = Duration::from_millis(400);

/// A batch that takes longer has arguments that are too large.
const SLOW_BATCH: Duration = Duration::from_millis(500);

// The search ends once so many sequences have covered no new goal. Even with all covered, it looks a little longer
// for plainer ways.
const PATIENCE_PER_MISSED_GOAL: usize = 1000;
const MIN_PATIENCE: usize = 20_000;

/// What a call that throws adds to the cost of a sequence.
const COST_OF_THROW: usize = 10;

/// What a search has found.
pub struct Found {
    /// The plainest program for each goal that was covered, each once.
    pub programs: Vec<Program>,
    pub sequence_count: usize,
    pub warning: Option<String>,
}

/// The start of a sequence, whose last step showed a feature.
#[derive(Clone)]
struct Example {
    sequence: Rc<Sequence>,
    step_count: usize,
    cost: usize,
}

#[derive(Clone)]
struct Examples {
    plainest: Example,
    recent: Example,
}

pub struct Search<'s> {
    mutator: Mutator<'s>,
    goals: &'s mut Goals,
    strategy: Strategy,
    risks: Risks,
    corpus: IndexVec<Feature, Option<Examples>>,
    /// The features that have examples.
    shown: Vec<Feature>,
    /// The goals that have none.
    missed: Vec<Feature>,
    sequence_count: usize,
}

/// Whether a test may end in this step, or go on after it. An `Error` is no behaviour to pin.
pub fn is_testable(step: &StepResult, explorer: &Explorer) -> bool {
    !step.threw || step.class.is_some_and(|class| !explorer.types().errors.contains(&class))
}

impl<'s> Search<'s> {
    pub fn new(
        explorer: &'s mut Explorer,
        goals: &'s mut Goals,
        creations: Vec<Expression>,
        strategy: Strategy,
    ) -> Result<Self> {
        Ok(Self {
            mutator: Mutator::new(explorer, creations)?,
            missed: goals.list.indices().collect(),
            goals,
            strategy,
            risks: Risks::default(),
            corpus: IndexVec::new(),
            shown: Vec::new(),
            sequence_count: 0,
        })
    }

    pub fn run(mut self, deadline: Instant, on_progress: &dyn Fn()) -> Result<Found> {
        self.mutator.explorer.executor.deadline = Some(deadline);
        let mut last_success = 0;
        while !self.goals.list.is_empty()
            && Instant::now() < deadline
            && self.sequence_count - last_success
                < MIN_PATIENCE.max(PATIENCE_PER_MISSED_GOAL * self.missed.len())
        {
            self.run_batch()?;
            let missed_before = self.missed.len();
            self.missed.retain(|&goal| self.corpus.get(goal).is_none_or(Option::is_none));
            if self.missed.len() < missed_before {
                last_success = self.sequence_count;
            }
            on_progress();
        }
        self.mutator.explorer.executor.deadline = None;
        self.mutator.explorer.executor.call_limit = CALL_LIMIT;
        Ok(Found {
            programs: self.plainest_programs(),
            sequence_count: self.sequence_count,
            warning: self.warning(),
        })
    }

    fn run_batch(&mut self) -> Result<()> {
        let started = Instant::now();
        let mut batch =
            (0..BATCH_SIZE).map(|_| Ok(self.next_sequence()?.program)).collect::<Result<Vec<_>>>()?;
        batch.retain(|program| self.risks.allows(program));
        let trials = self.mutator.explorer.executor.run(&[], &batch, Observe::NOTHING)?;
        for (program, trial) in batch.into_iter().zip(&trials) {
            self.learn(program, trial);
        }
        if self.sequence_count >= WARM_UP {
            let executor = &mut self.mutator.explorer.executor;
            executor.call_limit = SHORT_CALL_LIMIT;
            let is_slow = started.elapsed() > SLOW_BATCH + executor.time_lost();
            self.risks.avoids_large_numbers |= is_slow && trials.iter().all(|trial| trial.halted.is_none());
        }
        self.sequence_count += BATCH_SIZE;
        Ok(())
    }

    fn example_of(&mut self, feature: Feature) -> Option<Sequence> {
        let examples = self.corpus.get(feature)?.as_ref()?;
        let example = if self.mutator.one_in(2) { &examples.plainest } else { &examples.recent };
        Some(example.sequence.first_steps(example.step_count))
    }

    fn any_example(&mut self) -> Option<Sequence> {
        let feature = *self.mutator.rng.choice(&self.shown)?;
        self.example_of(feature)
    }

    /// Of 20 sequences, one is new, one joins two examples, six are mutations, and twelve aim at a missed goal.
    fn next_sequence(&mut self) -> Result<Sequence> {
        let roll = self.mutator.rng.usize(..20);
        let mut sequence = match self.any_example() {
            Some(example) if self.strategy == Strategy::Guided && roll > 0 => example,
            _ => return self.mutator.fresh(),
        };
        if let Some(&goal) = self.mutator.rng.choice(&self.missed)
            && roll >= 8
        {
            return self.aim_at(goal, sequence);
        }
        if roll == 1
            && let Some(other) = self.any_example()
        {
            return Ok(self.mutator.join(sequence, &other));
        }
        self.mutator.mutate(&mut sequence)?;
        Ok(sequence)
    }

    /// A sequence that may cover a goal. `any` serves where no other has come near it.
    fn aim_at(&mut self, goal: Feature, mut any: Sequence) -> Result<Sequence> {
        let Goal { written, read, used, .. } = self.goals.list[goal];
        let Some(mut reader) = self.example_of(used).or_else(|| self.example_of(read)) else {
            // The read lies behind a branch that the goals before it are trying.
            let method = &self.goals.list[goal].method;
            if self.mutator.rng.bool() || !self.mutator.append_call_of(&mut any, method)? {
                self.mutator.mutate(&mut any)?;
            }
            return Ok(any);
        };
        let writer = written.and_then(|feature| self.example_of(feature));
        let mut sequence = match (self.mutator.rng.usize(..5), writer) {
            (0 | 1, Some(writer)) => self.mutator.join(writer, &reader),
            (2, Some(writer)) => self.mutator.insert_before_last(reader, &writer),
            (3, _) => self.mutator.join(any, &reader),
            _ => {
                self.mutator.mutate_end(&mut reader)?;
                reader
            }
        };
        if self.mutator.rng.bool() {
            self.mutator.mutate_end(&mut sequence)?;
        }
        Ok(sequence)
    }

    /// Adds to the corpus what a program has shown.
    fn learn(&mut self, program: Program, trial: &Trial) {
        if let Some(step) = trial.halted.and_then(|halted| program.get(halted.step)) {
            self.risks.note_halt(step);
        }
        let classes = trial.steps.iter().map(StepResult::returned).collect();
        let sequence = Rc::new(Sequence { program, classes });
        let replaces_recent = self.mutator.one_in(8);
        let explorer = &*self.mutator.explorer;
        let mut example = Example { sequence: sequence.clone(), step_count: 0, cost: 0 };
        for (call, step) in sequence.program.iter().zip(&trial.steps) {
            if !is_testable(step, explorer) {
                break;
            }
            example.step_count += 1;
            example.cost += cost_of(std::slice::from_ref(call)) + if step.threw { COST_OF_THROW } else { 0 };
            for &fact in &step.facts {
                for &feature in self.goals.shown_by(fact, &explorer.executor.facts) {
                    if feature >= self.corpus.next_idx() {
                        self.corpus.resize(feature.index() + 1, None);
                    }
                    let Some(Examples { plainest, recent }) = &mut self.corpus[feature] else {
                        self.corpus[feature] =
                            Some(Examples { plainest: example.clone(), recent: example.clone() });
                        self.shown.push(feature);
                        continue;
                    };
                    if example.cost < plainest.cost {
                        *plainest = example.clone();
                    } else if replaces_recent && !Rc::ptr_eq(&recent.sequence, &sequence) {
                        *recent = example.clone();
                    }
                }
            }
        }
    }

    fn plainest_programs(&self) -> Vec<Program> {
        let of_goals = self.corpus.iter().take(self.goals.list.len()).flatten();
        let programs =
            of_goals.map(|Examples { plainest, .. }| &plainest.sequence.program[..plainest.step_count]);
        let mut seen = FxHashSet::default();
        programs.filter(|&program| seen.insert(program)).map(Vec::from).collect()
    }

    fn warning(&self) -> Option<String> {
        let types = self.mutator.explorer.types();
        let methods = first_of(&Vec::from_iter(self.risks.given_up.iter().map(|&id| types.signature(id))))?;
        Some(format!(
            "{methods} hung, exited or ran out of memory again and again, so the search gave it up."
        ))
    }
}

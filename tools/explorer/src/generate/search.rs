//! Runs sequences of calls until every goal is covered or the time is up.
//!
//! It works like a coverage-guided fuzzer. Its corpus has two examples for each feature that a sequence has shown:
//! the plainest, and a recent one. New sequences are mutations of those. A missed pair is tried by joining an example
//! that ran its write with one that ran its read. The first examples are the project's own tests.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::{Duration, Instant};

use ducat_text::first_of;
use index_vec::IndexVec;
use indexmap::{IndexMap, IndexSet};

use super::accidents::{Accidents, Ending, Site};
use super::goals::{Feature, Goal, Goals};
use super::mutator::Mutator;
use super::request::Strategy;
use super::risks::Risks;
use super::seeds::Seeds;
use super::sequence::{Sequence, Unlikeliness, cost_as_last, cost_in_test, is_internal, trimmed};
use crate::executor::{CALL_LIMIT, Observe, StepResult, Trial};
use crate::expression::{Expression, Program};
use crate::types::TypeId;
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
const PATIENCE_WITHOUT_GOALS: usize = 5000;

/// A fault that needs no null says much more than one that does.
const COST_OF_UNLIKELINESS: usize = 1000;

/// So many of the project's tests are enough to start from.
const MAX_SEEDS: usize = 1000;

/// What a search has found.
pub struct Found {
    /// The plainest program for each goal that was covered.
    pub programs: IndexVec<Feature, Option<Program>>,
    /// The plainest program that ends in each fault.
    pub faults: Vec<(Rc<Site>, Program)>,
    /// The other goals that were covered, each with a program that no test may be, and what that throws.
    pub untestable: Vec<(Feature, Program, TypeId)>,
    /// The names of the methods that have a goal whose read never ran.
    pub unreached_methods: BTreeSet<String>,
    pub seed_count: usize,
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
    accidents: &'s mut Accidents,
    strategy: Strategy,
    risks: Risks,
    corpus: IndexVec<Feature, Option<Examples>>,
    /// The features that have examples.
    shown: Vec<Feature>,
    /// Those of them that are goals or milestones.
    shown_near: Vec<Feature>,
    /// The goals that have none, the most wanted first.
    missed: Vec<Feature>,
    faults: IndexMap<Rc<Site>, Example>,
    untestable: IndexMap<Feature, (Example, TypeId)>,
    seed_count: usize,
    sequence_count: usize,
}

impl Example {
    fn program(&self) -> &[Expression] {
        &self.sequence.program[..self.step_count]
    }
}

impl<'s> Search<'s> {
    pub fn new(
        explorer: &'s mut Explorer,
        goals: &'s mut Goals,
        accidents: &'s mut Accidents,
        creations: Vec<Expression>,
        strategy: Strategy,
    ) -> Result<Self> {
        Ok(Self {
            mutator: Mutator::new(explorer, creations)?,
            missed: goals.list.indices().collect(),
            goals,
            accidents,
            strategy,
            risks: Risks::default(),
            corpus: IndexVec::new(),
            shown: Vec::new(),
            shown_near: Vec::new(),
            faults: IndexMap::new(),
            untestable: IndexMap::new(),
            seed_count: 0,
            sequence_count: 0,
        })
    }

    /// Runs the project's tests, the nearest first, and keeps those that get to a class with goals. Tells whether any does.
    pub fn start_from(
        &mut self,
        mut seeds: Seeds,
        deadline: Instant,
        on_progress: &dyn Fn(),
    ) -> Result<bool> {
        while Instant::now() < deadline
            && self.seed_count < MAX_SEEDS
            && let Some(programs) = seeds.next_class(self.mutator.explorer)?
        {
            self.seed_count += self.run_seeds(programs)?;
            on_progress();
        }
        let types = self.mutator.explorer.types();
        let examples = self.corpus.iter().flatten();
        let shorter: IndexSet<_> =
            examples.map(|examples| trimmed(examples.plainest.program(), types)).collect();
        self.run_seeds(shorter.into_iter().collect())?;
        Ok(self.seed_count > 0)
    }

    /// Gives the number of those that get to a class with goals.
    fn run_seeds(&mut self, programs: Vec<Program>) -> Result<usize> {
        let mut trials = self.mutator.explorer.executor.run(&[], &programs, Observe::NOTHING)?;
        let mut count = 0;
        for (mut program, trial) in programs.into_iter().zip(&mut trials) {
            let facts = &self.mutator.explorer.executor.facts;
            let Some(last) = trial.steps.iter().rposition(|step| self.goals.is_touched_by(step, facts))
            else {
                continue;
            };
            // The branches of the other steps would lead the search astray.
            for step in &mut trial.steps {
                if !self.goals.is_touched_by(step, facts) {
                    step.facts.clear();
                }
            }
            program.truncate(last + 1);
            trial.steps.truncate(last + 1);
            self.mutator.add_test_values(&program);
            self.learn(program, trial);
            count += 1;
        }
        Ok(count)
    }

    pub fn run(mut self, deadline: Instant, on_progress: &dyn Fn()) -> Result<Found> {
        self.mutator.explorer.executor.deadline = Some(deadline);
        let mut last_success = 0;
        while !self.goals.list.is_empty()
            && Instant::now() < deadline
            && self.sequence_count - last_success < self.patience()
        {
            self.run_batch()?;
            let missed_before = self.missed.len();
            self.shown_near =
                self.shown.iter().copied().filter(|&feature| self.goals.is_near(feature)).collect();
            self.missed.retain(|&goal| self.corpus.get(goal).is_none_or(Option::is_none));
            if self.missed.len() < missed_before {
                last_success = self.sequence_count;
            }
            on_progress();
        }
        self.mutator.explorer.executor.deadline = None;
        self.mutator.explorer.executor.call_limit = CALL_LIMIT;
        let plainest = |goal: Feature| Some(self.corpus.get(goal)?.as_ref()?.plainest.program().to_vec());
        let untestable = self.untestable.iter().filter(|&(&goal, _)| plainest(goal).is_none());
        self.faults.sort_by_key(|_, example| example.cost);
        Ok(Found {
            programs: self.goals.list.indices().map(plainest).collect(),
            faults: self
                .faults
                .iter()
                .map(|(site, example)| (site.clone(), example.program().into()))
                .collect(),
            untestable: untestable
                .map(|(&goal, (example, thrown))| (goal, example.program().into(), *thrown))
                .collect(),
            unreached_methods: self
                .missed
                .iter()
                .map(|&goal| &self.goals.list[goal])
                .filter(|goal| plainest(goal.read).is_none())
                .map(|goal| goal.method.clone())
                .collect(),
            seed_count: self.seed_count,
            sequence_count: self.sequence_count,
            warning: self.warning(),
        })
    }

    fn patience(&self) -> usize {
        match self.missed.len() {
            0 => PATIENCE_WITHOUT_GOALS,
            missed => MIN_PATIENCE.max(PATIENCE_PER_MISSED_GOAL * missed),
        }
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
        let among = if self.mutator.one_in(2) && !self.shown_near.is_empty() {
            &self.shown_near
        } else {
            &self.shown
        };
        let feature = *self.mutator.rng.choice(among)?;
        self.example_of(feature)
    }

    /// Of 20 sequences, one is new, one joins two examples, six are mutations, and twelve aim at a missed goal.
    fn next_sequence(&mut self) -> Result<Sequence> {
        let roll = self.mutator.rng.usize(..20);
        let mut sequence = match self.any_example() {
            Some(example) if self.strategy == Strategy::Guided && roll > 0 => example,
            _ => return self.mutator.fresh(),
        };
        if roll >= 8 && !self.missed.is_empty() {
            // The most wanted goals get the most tries.
            let share = self.mutator.rng.f64().powi(2);
            return self.aim_at(self.missed[(share * self.missed.len() as f64) as usize], sequence);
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
        let Goal { written, entered, read, used, .. } = self.goals.list[goal];
        // Calls that have covered it and then failed may lack only a little.
        if self.mutator.one_in(3)
            && let Some((example, _)) = self.untestable.get(&goal)
        {
            let mut failed = example.sequence.first_steps(example.step_count);
            if self.mutator.rng.bool() {
                self.mutator.fill_bean(&mut failed)?;
            } else {
                self.mutator.mutate_end(&mut failed)?;
            }
            return Ok(failed);
        }
        let Some(mut reader) = self.example_of(used).or_else(|| self.example_of(read)) else {
            // The read lies behind a branch that the goals before it are trying.
            if let Some(mut caller) = self.example_of(entered)
                && self.mutator.rng.bool()
            {
                self.mutator.mutate_end(&mut caller)?;
                return Ok(caller);
            }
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
        let mut cost_of_steps = 0;
        for (call, step) in sequence.program.iter().zip(&trial.steps) {
            cost_of_steps += cost_in_test(call, step, explorer.types());
            example.step_count += 1;
            example.cost = cost_of_steps + cost_as_last(call, explorer.types());
            let ending = self.accidents.ending_of(step, explorer);
            if !matches!(ending, Ending::Testable) {
                self.note_untestable(&example, step);
                if let Ending::Fault(site) = ending {
                    self.note_fault(site, example);
                }
                return;
            }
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

    fn note_fault(&mut self, site: Rc<Site>, mut example: Example) {
        // An internal method may rely on what its callers have done before.
        if example.program().iter().any(|call| is_internal(call, self.mutator.explorer.types())) {
            return;
        }
        // The same fault is plainer with a null that is written out.
        let is_null_argument = |step: usize| {
            example.sequence.classes[step].is_none() && example.program().iter().any(|later| later.uses(step))
        };
        if (0..example.step_count).any(is_null_argument) {
            return;
        }
        let unlikeliness = Unlikeliness::of(example.program());
        if site.knows_nulls && unlikeliness >= Unlikeliness::PassesNull {
            return;
        }
        example.cost += COST_OF_UNLIKELINESS * unlikeliness as usize;
        if self.faults.get(&site).is_none_or(|known| example.cost < known.cost) {
            self.faults.insert(site, example);
        }
    }

    /// Notes the goals that the last step of an example has covered, though no test may end as it does.
    fn note_untestable(&mut self, example: &Example, step: &StepResult) {
        let Some(thrown) = step.thrown() else { return };
        let first_milestone = self.goals.list.next_idx();
        for &fact in &step.facts {
            let features = self.goals.shown_by(fact, &self.mutator.explorer.executor.facts);
            for &goal in features.iter().filter(|&&feature| feature < first_milestone) {
                if self.untestable.get(&goal).is_none_or(|(known, _)| example.cost < known.cost) {
                    self.untestable.insert(goal, (example.clone(), thrown));
                }
            }
        }
    }

    fn warning(&self) -> Option<String> {
        let types = self.mutator.explorer.types();
        let methods = first_of(&Vec::from_iter(self.risks.given_up.iter().map(|&id| types.signature(id))))?;
        Some(format!(
            "{methods} hung, exited or ran out of memory again and again, so the search gave it up."
        ))
    }
}

//! Runs sequences of calls until every goal is covered or the time is up.
//!
//! For each feature it keeps the plainest sequence that has shown it, and a recent one. A missed pair is tried by
//! joining a sequence that ran its write with one that ran its read.

use std::rc::Rc;
use std::time::{Duration, Instant};

use ducat_text::first_of;

use super::Strategy;
use super::goals::{Feature, Goals};
use super::mutator::{Sequence, Varier};
use crate::executor::{Step, Trial, Wants};
use crate::expression::{Expression, Program, cost_of};
use crate::{Lab, Result};

const BATCH: usize = 100;

/// The sequences that may be slow for the classes that they load.
const WARM_UP: usize = 500;

/// A batch that takes longer has arguments that are too large.
const SLOW_BATCH: Duration = Duration::from_millis(500);

/// It ends early once so many sequences for each missed pair, and at least so many in all, have covered no new one.
const PATIENCE: [usize; 2] = [1000, 20_000];

/// What a call that throws adds to the cost of a sequence.
const THROW_COST: usize = 10;

/// The last of its steps showed the feature.
#[derive(Clone)]
struct Witness {
    sequence: Rc<Sequence>,
    steps: usize,
    cost: usize,
}

pub struct Search<'s> {
    varier: Varier<'s>,
    goals: &'s mut Goals,
    strategy: Strategy,
    /// By feature: the plainest witness, and a recent one.
    witnesses: Vec<Option<[Witness; 2]>>,
    found: Vec<Feature>,
    missed: Vec<usize>,
    pub sequences: usize,
    /// The methods that have stopped a JVM.
    halted: Vec<String>,
}

/// Whether a test may end in this step, or go on after it.
pub fn is_sound(lab: &Lab, step: &Step) -> bool {
    !step.threw || step.class.is_some_and(|class| !lab.types().errors.contains(&class))
}

impl<'s> Search<'s> {
    pub fn new(
        lab: &'s mut Lab,
        goals: &'s mut Goals,
        starts: Vec<Expression>,
        strategy: Strategy,
    ) -> Result<Self> {
        let missed = Vec::from_iter(0..goals.list.len());
        let (witnesses, found, sequences, halted) = Default::default();
        Ok(Self {
            varier: Varier::new(lab, starts)?,
            goals,
            strategy,
            witnesses,
            found,
            missed,
            sequences,
            halted,
        })
    }

    pub fn run(&mut self, deadline: Instant, on_progress: &dyn Fn()) -> Result<()> {
        self.varier.lab.explorer.deadline = Some(deadline);
        // Even with all covered, it looks a little longer for plainer ways.
        let mut last_news = 0;
        let mut missed = self.missed.len();
        while Instant::now() < deadline
            && self.sequences - last_news < (PATIENCE[0] * missed).max(PATIENCE[1])
            && !self.goals.list.is_empty()
        {
            let started = Instant::now();
            let batch = (0..BATCH).map(|_| self.next()).collect::<Result<Vec<_>>>()?;
            let batch = Vec::from_iter(batch.into_iter().filter(|it| self.varier.allows(it)));
            let trials = self.varier.lab.explorer.run(&[], &batch, Wants::default())?;
            for (program, trial) in batch.into_iter().zip(&trials) {
                self.learn(program, trial);
            }
            let is_warm = self.sequences >= WARM_UP;
            let is_slow = started.elapsed() > SLOW_BATCH + self.varier.lab.explorer.time_lost();
            self.varier.is_careful |= is_warm && is_slow && trials.iter().all(|it| it.halt.is_none());
            self.varier.lab.explorer.is_impatient = is_warm;
            self.sequences += BATCH;
            self.missed.retain(|&goal| self.witnesses.get(goal).is_none_or(Option::is_none));
            if std::mem::replace(&mut missed, self.missed.len()) != missed {
                last_news = self.sequences;
            }
            on_progress();
        }
        self.varier.lab.explorer.is_impatient = false;
        Ok(())
    }

    fn witness(&mut self, feature: Feature) -> Option<Sequence> {
        let Witness { sequence, steps, .. } =
            &self.witnesses.get(feature)?.as_ref()?[self.varier.dice.usize(..2)];
        Some(sequence.start(*steps))
    }

    fn any_witness(&mut self) -> Option<Sequence> {
        let feature = *self.varier.dice.choice(&self.found)?;
        self.witness(feature)
    }

    fn next(&mut self) -> Result<Program> {
        let roll = self.varier.dice.usize(..20);
        let Some(mut sequence) = self.any_witness().filter(|_| self.strategy == Strategy::Guided && roll > 0)
        else {
            return Ok(self.varier.fresh()?.program);
        };
        match self.varier.dice.choice(&self.missed).copied().filter(|_| roll > 7) {
            Some(goal) => sequence = self.aim(goal, sequence)?,
            None if roll == 1
                && let Some(other) = self.any_witness() =>
            {
                sequence = self.varier.join(sequence, &other)
            }
            None => self.varier.vary(&mut sequence)?,
        }
        Ok(sequence.program)
    }

    /// A sequence that may cover a goal. `any` serves where no other has come near it.
    fn aim(&mut self, goal: usize, mut any: Sequence) -> Result<Sequence> {
        let goal = &self.goals.list[goal];
        let written = goal.written;
        let read = goal.read;
        let used = goal.used;
        let method = goal.method.clone();
        let Some(mut reader) = self.witness(used).or_else(|| self.witness(read)) else {
            // It lies behind a branch that the goals before it are trying.
            if self.varier.dice.bool() || !self.varier.append_call_of(&mut any, &method)? {
                self.varier.vary(&mut any)?;
            }
            return Ok(any);
        };
        let writer = written.and_then(|feature| self.witness(feature));
        let mut sequence = match (self.varier.dice.usize(..5), writer) {
            (0 | 1, Some(writer)) => self.varier.join(writer, &reader),
            (2, Some(writer)) => self.varier.insert_before_last(reader, &writer),
            (3, _) => self.varier.join(any, &reader),
            _ => {
                self.varier.vary_end(&mut reader)?;
                reader
            }
        };
        if self.varier.dice.bool() {
            self.varier.vary_end(&mut sequence)?;
        }
        Ok(sequence)
    }

    fn learn(&mut self, program: Program, trial: &Trial) {
        if let Some(step) =
            trial.halt.and_then(|(step, _)| program.get(step)).filter(|step| self.varier.note_halt(step))
        {
            self.halted.extend(step.operation().map(|it| self.varier.lab.types().signature(it)));
        }
        let classes = trial.steps.iter().map(|step| step.class.filter(|_| !step.threw)).collect();
        let sequence = Rc::new(Sequence { program, classes });
        let lab = &*self.varier.lab;
        let mut cost = 0;
        let is_recent = self.varier.dice.usize(..8) == 0;
        for (at, step) in trial.steps.iter().enumerate().take_while(|(_, step)| is_sound(lab, step)) {
            cost += cost_of(&sequence.program[at..=at]) + THROW_COST * usize::from(step.threw);
            let witness = || Witness { sequence: sequence.clone(), steps: at + 1, cost };
            for &fact in &step.facts {
                for &feature in self.goals.shown_by(fact, &lab.explorer.facts) {
                    self.witnesses.resize(self.witnesses.len().max(feature + 1), None);
                    match &mut self.witnesses[feature] {
                        Some([plainest, _]) if cost < plainest.cost => *plainest = witness(),
                        Some([_, recent]) if is_recent && !Rc::ptr_eq(&recent.sequence, &sequence) => {
                            *recent = witness()
                        }
                        Some(_) => {}
                        unknown => {
                            *unknown = Some([witness(), witness()]);
                            self.found.push(feature);
                        }
                    }
                }
            }
        }
    }

    /// The plainest sequence for each goal that was covered, each once.
    pub fn witnesses(&self) -> Vec<Program> {
        let mut seen = rustc_hash::FxHashSet::default();
        let plainest = self
            .witnesses
            .iter()
            .take(self.goals.list.len())
            .flatten()
            .map(|[it, _]| &it.sequence.program[..it.steps]);
        plainest.filter(|&program| seen.insert(program)).map(<[_]>::to_vec).collect()
    }

    pub fn warning(&self) -> Option<String> {
        Some(format!(
            "{} hung, exited or ran out of memory again and again, so the search gave it up.",
            first_of(&self.halted)?
        ))
    }
}

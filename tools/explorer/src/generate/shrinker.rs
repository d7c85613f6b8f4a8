//! Makes a program as small as it can be, for as long as it still does what it is kept for.

use std::collections::BTreeSet;
use std::time::Instant;

use super::accidents::{Accidents, Ending, Site};
use super::goals::{Feature, Goals};
use super::sequence::{Unlikeliness, cost_as_last, cost_as_test, cost_in_test, trimmed};
use crate::executor::{Observe, StepResult};
use crate::expression::{Expression, Program, without_step};
use crate::types::{OperandType, OperationKind, TypeId};
use crate::{Explorer, Result};

/// The samples that are tried in the place of an argument.
const PLAIN_SAMPLES: usize = 3;

/// And in the place of a step that makes an object.
const PLAIN_OBJECTS: usize = 6;

const MAX_WORD_LENGTH: usize = 24;

/// So many smaller programs are run at once.
const BATCH_SIZE: usize = 16;

/// A program that has run to its end.
pub struct Measured {
    pub program: Program,
    pub goals: BTreeSet<Feature>,
    /// That of its last step. All others are testable.
    pub ending: Ending,
    cost: usize,
    /// For each step, whether its result was its receiver.
    gives_receiver: Vec<bool>,
    /// For each step, the class of its result.
    classes: Vec<Option<TypeId>>,
}

pub struct Shrinker<'s> {
    pub explorer: &'s mut Explorer,
    pub goals: &'s mut Goals,
    pub accidents: &'s mut Accidents,
    /// After this, nothing is shrunk any more.
    pub deadline: Instant,
}

impl Measured {
    pub fn can_test(&self, goal: Feature) -> bool {
        matches!(self.ending, Ending::Testable) && self.goals.contains(&goal)
    }

    pub fn ends_in(&self, fault: &Site) -> bool {
        matches!(&self.ending, Ending::Fault(site) if **site == *fault)
    }
}

impl Shrinker<'_> {
    /// Shrinks a program until no call can go and no argument can be plainer without failing `is_good`. `None` if the
    /// program fails that itself.
    pub fn shrink(
        &mut self,
        program: &Program,
        is_good: impl Fn(&Measured) -> bool,
    ) -> Result<Option<Measured>> {
        let Some(mut best) = self.measure(std::slice::from_ref(program))?.pop().filter(&is_good) else {
            return Ok(None);
        };
        // What has failed once mostly fails again, so each round starts where the last has succeeded.
        let mut start = 0;
        'rounds: loop {
            let mut candidates = self.variants(&best)?;
            let types = self.explorer.types();
            let cost = cost_as_test(&best.program, types);
            candidates.retain(|candidate| !candidate.is_empty() && cost_as_test(candidate, types) < cost);
            candidates.retain(|candidate| Unlikeliness::of(candidate) <= Unlikeliness::of(&best.program));
            candidates.sort_by_cached_key(|candidate| cost_as_test(candidate, types));
            let batches: Vec<_> = candidates.chunks(BATCH_SIZE).collect();
            for position in (start..batches.len()).chain(0..start.min(batches.len())) {
                if Instant::now() >= self.deadline {
                    break;
                }
                let mut measured = self.measure(batches[position])?.into_iter();
                if let Some(smaller) =
                    measured.find(|candidate| candidate.cost < best.cost && is_good(candidate))
                {
                    best = smaller;
                    start = position;
                    continue 'rounds;
                }
            }
            return Ok(Some(best));
        }
    }

    /// Runs programs, and leaves out those that do not get to their ends.
    fn measure(&mut self, programs: &[Program]) -> Result<Vec<Measured>> {
        let trials = self.explorer.executor.run(&[], programs, Observe::NOTHING)?;
        let mut measured = Vec::new();
        for (program, trial) in programs.iter().zip(&trials) {
            let Some(last) = trial.end_of(program) else { continue };
            if trial.steps[..program.len() - 1]
                .iter()
                .all(|step| self.accidents.is_testable(step, self.explorer))
            {
                measured.push(Measured {
                    program: program.clone(),
                    gives_receiver: trial.steps.iter().map(|step| step.gives_receiver).collect(),
                    classes: trial.steps.iter().map(StepResult::returned).collect(),
                    goals: self.goals.covered_by(trial, &self.explorer.executor.facts),
                    ending: self.accidents.ending_of(last, self.explorer),
                    cost: program
                        .iter()
                        .zip(&trial.steps)
                        .map(|(call, step)| cost_in_test(call, step, self.explorer.types()))
                        .sum::<usize>()
                        + cost_as_last(&program[program.len() - 1], self.explorer.types()),
                });
            }
        }
        Ok(measured)
    }

    /// Copies of a program, each with one change that may make it cheaper.
    fn variants(
        &mut self,
        Measured { program, gives_receiver, classes, .. }: &Measured,
    ) -> Result<Vec<Program>> {
        let mut variants: Vec<_> = (0..program.len()).map(|step| without_step(program, step)).collect();
        variants.push(trimmed(program, self.explorer.types()));
        for (position, step) in program.iter().enumerate() {
            let class = step.class(self.explorer.types());
            // A method that returns its own object needs no variable for that.
            if let Some(receiver) = step.receiver_step()
                && (gives_receiver[position] || class == program[receiver].class(self.explorer.types()))
            {
                let to_receiver = |used| if used == position { receiver } else { used };
                let bypassed: Program = program.iter().map(|step| step.renumbered(to_receiver)).collect();
                variants.push(without_step(&bypassed, position));
                variants.push(bypassed);
            }
            let mut replacements = self.plainer(step)?;
            let mut wanted = Vec::from_iter(class.into_iter().chain(classes[position]));
            wanted.dedup();
            wanted.retain(|&class| {
                self.explorer.is_of_project(class) && program.iter().any(|later| later.uses(position))
            });
            for class in wanted {
                let samples = self.explorer.samples(&class.into())?;
                replacements.extend(
                    samples
                        .all
                        .iter()
                        .filter(|sample| sample.operation().is_some())
                        .take(PLAIN_OBJECTS)
                        .cloned(),
                );
            }
            for plainer in replacements {
                let mut variant = program.to_vec();
                variant[position] = plainer;
                variants.push(variant);
            }
        }
        Ok(variants)
    }

    /// Copies of a value, each with one part changed or gone.
    fn plainer(&mut self, value: &Expression) -> Result<Vec<Expression>> {
        let mut copies = Vec::new();
        let is_injection =
            value.operation().is_some_and(|id| self.explorer.types()[id].kind == OperationKind::Injection);
        if is_injection {
            copies.push(value.parts()[0].clone());
        }
        for (position, part) in value.parts().iter().enumerate() {
            let samples = match self.type_of_part(value, position)? {
                Some(wanted) if !is_injection => self.explorer.samples(&wanted)?,
                _ => Default::default(),
            };
            // A word of the project's own says more than a sample.
            let is_word = matches!(part, Expression::Text(text)
                if (1..=MAX_WORD_LENGTH).contains(&text.len()) && self.explorer.subject.constants.has_text(text));
            let plain_samples = samples.all.iter().take(if is_word { 0 } else { PLAIN_SAMPLES });
            let may_be_odd = matches!(part, Expression::Null | Expression::Result(_));
            let mut replacements: Vec<_> =
                plain_samples.filter(|sample| may_be_odd || sample.cost() < part.cost()).cloned().collect();
            if !samples.is_given {
                replacements.extend(self.plainer(part)?);
            }
            for replacement in replacements {
                let mut copy = value.clone();
                copy.parts_mut()[position] = replacement;
                copies.push(copy);
            }
            if let Expression::Mock(class, answers) = value {
                copies.push(Expression::Mock(
                    *class,
                    [&answers[..position], &answers[position + 1..]].concat(),
                ));
                copies.push(Expression::Mock(*class, vec![part.clone()]));
            }
            if let Expression::Array(class, elements) = value {
                let (before, after) = (&elements[..position], &elements[position + 1..]);
                copies.push(Expression::Array(*class, [before, after].concat()));
                copies.push(Expression::Array(*class, before.to_vec()));
            }
        }
        Ok(copies)
    }

    /// The type whose samples may take the place of a part of a value. `None` if none may.
    fn type_of_part(&mut self, value: &Expression, position: usize) -> Result<Option<OperandType>> {
        if let Expression::Answer(method, _) = *value {
            return Ok(Some(self.explorer.types()[method].declared_result.clone()));
        }
        if let Some(id) = value.operation() {
            let operation = self.explorer.types()[id].clone();
            if !self.explorer.describe(operation.owner)?.is_jdk {
                let is_parameter = position >= operation.first_parameter();
                return Ok(is_parameter.then(|| operation.operands[position].clone()));
            }
        }
        // Elsewhere no declared type tells what is wanted, so only a plain value is replaced, by one of its own type.
        let part = &value.parts()[position];
        Ok(if part.parts().is_empty() {
            part.class(self.explorer.types()).map(OperandType::from)
        } else {
            None
        })
    }
}

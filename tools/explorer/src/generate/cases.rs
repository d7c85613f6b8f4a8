//! Picks few programs that cover all that the search did, and makes each as small as it can be.
//!
//! The choice is a greedy set cover. Each chosen program is then shrunk for as long as it keeps the goals that no
//! other covers.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::time::Instant;

use super::goals::{Feature, Goals};
use super::search::is_testable;
use crate::executor::Observe;
use crate::expression::{Expression, Program, cost_of, without_step};
use crate::types::OperandType;
use crate::{Explorer, Result};

/// The samples that are tried in the place of an argument.
const PLAIN_SAMPLES: usize = 3;

/// So many smaller programs are run at once.
const BATCH_SIZE: usize = 8;

/// A program that is to be a test.
pub struct Case {
    pub program: Program,
    /// The missed pairs that it covers.
    pub goals: BTreeSet<Feature>,
    pub takes_transition: bool,
    /// Another case may have the same name.
    pub name: String,
    /// The comment on the test.
    pub purpose: String,
}

/// A program with the goals that it covers.
struct Covering {
    program: Program,
    goals: BTreeSet<Feature>,
}

/// The cases are in the order of the goals that they are named for. After `deadline` none is shrunk any more.
pub fn choose(
    explorer: &mut Explorer,
    goals: &mut Goals,
    programs: Vec<Program>,
    deadline: Instant,
) -> Result<Vec<Case>> {
    let mut shrinker = Shrinker { explorer, goals, deadline };
    let candidates = shrinker.measure(programs)?;
    let mut chosen = shrinker.measure(greedy_cover(candidates))?;
    let mut cases = Vec::new();
    for position in 0..chosen.len() {
        // The others may have changed, so this is only known now.
        let goals = std::mem::take(&mut chosen[position].goals);
        let is_own = |goal: &Feature| chosen.iter().all(|other| !other.goals.contains(goal));
        let own: BTreeSet<_> = goals.iter().copied().filter(is_own).collect();
        let interest = |&goal: &Feature| (shrinker.goals.list[goal].is_between_methods, Reverse(goal));
        let Some(lead) = own.iter().copied().max_by_key(interest) else { continue };
        let program = std::mem::take(&mut chosen[position].program);
        let Covering { program, goals } = shrinker.shrink(Covering { program, goals }, &own)?;
        chosen[position].goals.clone_from(&goals);
        let goal = &shrinker.goals.list[lead];
        let case = Case {
            program,
            goals,
            takes_transition: false,
            name: goal.name.clone(),
            purpose: goal.flow.clone(),
        };
        cases.push((lead, case));
    }
    cases.sort_by_key(|&(lead, _)| lead);
    Ok(cases.into_iter().map(|(_, case)| case).collect())
}

/// Again and again takes the program that covers the most new goals, and of those the cheapest.
fn greedy_cover(mut candidates: Vec<Covering>) -> Vec<Program> {
    let worth = |candidate: &Covering| (candidate.goals.len(), Reverse(cost_of(&candidate.program)));
    let mut chosen = Vec::new();
    loop {
        let useful = candidates.iter().enumerate().filter(|(_, candidate)| !candidate.goals.is_empty());
        let Some((best, _)) = useful.max_by_key(|(_, candidate)| worth(candidate)) else { return chosen };
        let best = candidates.swap_remove(best);
        for candidate in &mut candidates {
            candidate.goals.retain(|goal| !best.goals.contains(goal));
        }
        chosen.push(best.program);
    }
}

struct Shrinker<'s> {
    explorer: &'s mut Explorer,
    goals: &'s mut Goals,
    deadline: Instant,
}

impl Shrinker<'_> {
    /// Runs programs. One that does not get to its end covers nothing.
    fn measure(&mut self, programs: Vec<Program>) -> Result<Vec<Covering>> {
        let trials = self.explorer.executor.run(&[], &programs, Observe::NOTHING)?;
        let mut measured = Vec::new();
        for (program, trial) in programs.into_iter().zip(&trials) {
            let is_complete = trial.end_of(&program).is_some()
                && trial.steps.iter().all(|step| is_testable(step, self.explorer));
            let goals = if is_complete {
                self.goals.covered_by(trial, &self.explorer.executor.facts)
            } else {
                BTreeSet::new()
            };
            measured.push(Covering { program, goals });
        }
        Ok(measured)
    }

    /// Shrinks a program until no call can go and no argument can be plainer without losing one of `needed`.
    fn shrink(&mut self, mut best: Covering, needed: &BTreeSet<Feature>) -> Result<Covering> {
        while Instant::now() < self.deadline
            && let Some(smaller) = self.shrink_once(&best.program, needed)?
        {
            best = smaller;
        }
        Ok(best)
    }

    fn shrink_once(
        &mut self,
        program: &[Expression],
        needed: &BTreeSet<Feature>,
    ) -> Result<Option<Covering>> {
        let mut candidates = self.variants(program)?;
        candidates.retain(|candidate| !candidate.is_empty() && cost_of(candidate) < cost_of(program));
        candidates.sort_by_key(|candidate| cost_of(candidate));
        for batch in candidates.chunks(BATCH_SIZE) {
            let mut measured = self.measure(batch.to_vec())?.into_iter();
            if let Some(smaller) = measured.find(|candidate| candidate.goals.is_superset(needed)) {
                return Ok(Some(smaller));
            }
        }
        Ok(None)
    }

    /// Copies of a program, each with one change that may make it cheaper.
    fn variants(&mut self, program: &[Expression]) -> Result<Vec<Program>> {
        let mut variants: Vec<_> = (0..program.len()).map(|step| without_step(program, step)).collect();
        for (position, step) in program.iter().enumerate() {
            // A method that returns its own object needs no variable for that.
            if let Some(receiver) = step.receiver_step()
                && step.class(self.explorer.types()) == program[receiver].class(self.explorer.types())
            {
                let to_receiver = |used| if used == position { receiver } else { used };
                variants.push(program.iter().map(|step| step.renumbered(to_receiver)).collect());
            }
            for plainer in self.plainer(step)? {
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
        for (position, part) in value.parts().iter().enumerate() {
            let samples = match self.type_of_part(value, position)? {
                Some(wanted) => self.explorer.samples(&wanted)?,
                None => Default::default(),
            };
            let plain_samples = samples.all.iter().take(PLAIN_SAMPLES);
            let mut replacements: Vec<_> =
                plain_samples.filter(|sample| sample.cost() < part.cost()).cloned().collect();
            if !samples.is_given {
                replacements.extend(self.plainer(part)?);
            }
            for replacement in replacements {
                let mut copy = value.clone();
                copy.parts_mut()[position] = replacement;
                copies.push(copy);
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::program;

    #[test]
    fn the_cover_takes_the_widest_program_and_then_the_cheapest_for_the_rest() {
        let candidates: [(_, &[usize]); 4] =
            [("a", &[1]), ("b c d", &[1, 2, 3]), ("e", &[4]), ("f g", &[3, 4])];
        let candidates = candidates.map(|(text, goals)| Covering {
            program: program(text),
            goals: goals.iter().copied().map(Feature::new).collect(),
        });
        assert_eq!(greedy_cover(candidates.into()), [program("b c d"), program("e")]);
    }
}

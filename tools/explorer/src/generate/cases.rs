//! Picks few sequences that cover all that the search did, and makes each as small as it can be.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::time::Instant;

use super::goals::Goals;
use super::search::is_sound;
use crate::executor::Wants;
use crate::expression::{Expression, Program, cost_of, without_step};
use crate::{Lab, Result};

/// The samples that are tried in the place of an argument.
const PLAIN_SAMPLES: usize = 3;
const SHRINKING_BATCH: usize = 8;

pub struct Case {
    pub program: Program,
    /// The missed pairs that it covers.
    pub goals: BTreeSet<usize>,
    pub takes_transition: bool,
    /// It may be another's too.
    pub name: String,
    pub purpose: String,
}

struct Shrinker<'s> {
    lab: &'s mut Lab,
    goals: &'s mut Goals,
    deadline: Instant,
}

/// Also tells whether there was time to shrink them all.
pub fn choose(
    lab: &mut Lab,
    goals: &mut Goals,
    programs: Vec<Program>,
    deadline: Instant,
) -> Result<(Vec<Case>, bool)> {
    let mut shrinker = Shrinker { lab, goals, deadline };
    let mut candidates = Vec::from_iter(shrinker.coverage(&programs)?.into_iter().zip(programs));
    let mut chosen = Vec::new();
    let mut covered = BTreeSet::<usize>::new();
    loop {
        for (goals, _) in candidates.iter_mut() {
            goals.retain(|goal| !covered.contains(goal));
        }
        let worth = |(goals, program): &(BTreeSet<usize>, Program)| (goals.len(), Reverse(cost_of(program)));
        let Some(best) = (0..candidates.len())
            .filter(|&at| !candidates[at].0.is_empty())
            .max_by_key(|&at| worth(&candidates[at]))
        else {
            break;
        };
        let (news, program) = candidates.swap_remove(best);
        covered.extend(&news);
        chosen.push(program);
    }
    let mut covers = shrinker.coverage(&chosen)?;
    let mut cases = Vec::new();
    for (at, program) in chosen.into_iter().enumerate() {
        let is_own = |goal: &&usize| {
            covers.iter().enumerate().all(|(other, goals)| other == at || !goals.contains(goal))
        };
        let own: BTreeSet<_> = covers[at].iter().filter(is_own).copied().collect();
        let Some(&lead) =
            own.iter().max_by_key(|&&goal| (shrinker.goals.list[goal].is_between_methods, Reverse(goal)))
        else {
            covers[at].clear();
            continue;
        };
        let (program, goals) = shrinker.shrink(program, &own, std::mem::take(&mut covers[at]))?;
        covers[at].clone_from(&goals);
        let goal = &shrinker.goals.list[lead];
        cases.push((
            lead,
            Case {
                program,
                goals,
                takes_transition: false,
                name: goal.name.clone(),
                purpose: goal.flow.clone(),
            },
        ));
    }
    cases.sort_by_key(|(lead, _)| *lead);
    Ok((cases.into_iter().map(|(_, case)| case).collect(), Instant::now() < deadline))
}

impl Shrinker<'_> {
    /// One that does not run to its end covers nothing.
    fn coverage(&mut self, programs: &[Program]) -> Result<Vec<BTreeSet<usize>>> {
        let trials = self.lab.explorer.run(&[], programs, Wants::default())?;
        let lab = &*self.lab;
        let covered = trials.iter().zip(programs).map(|(trial, program)| {
            let is_whole =
                trial.end_of(program).is_some() && trial.steps.iter().all(|step| is_sound(lab, step));
            if is_whole { self.goals.covered_by(trial, &lab.explorer.facts) } else { BTreeSet::new() }
        });
        Ok(covered.collect())
    }

    /// Until no call can go and no argument can be plainer. Gives all that it then covers.
    fn shrink(
        &mut self,
        mut program: Program,
        own: &BTreeSet<usize>,
        mut covered: BTreeSet<usize>,
    ) -> Result<(Program, BTreeSet<usize>)> {
        while Instant::now() < self.deadline {
            let mut smaller = Vec::from_iter((0..program.len()).map(|step| without_step(&program, step)));
            for (at, step) in program.iter().enumerate() {
                // A method that returns its own object needs no variable for that.
                if let [Expression::Result(receiver), ..] = *step.parts()
                    && step.class(self.lab.types()) == program[receiver].class(self.lab.types())
                {
                    smaller.extend(
                        program
                            .iter()
                            .map(|it| it.renumbered(&|used| Some(if used == at { receiver } else { used })))
                            .collect::<Option<_>>(),
                    );
                }
                smaller.extend(
                    self.plainer(step)?
                        .into_iter()
                        .map(|step| [&program[..at], &[step], &program[at + 1..]].concat()),
                );
            }
            smaller.retain(|it| !it.is_empty() && cost_of(it) < cost_of(&program));
            smaller.sort_by_key(|it| cost_of(it));
            let mut better = None;
            for some in smaller.chunks(SHRINKING_BATCH) {
                if better.is_none() {
                    better = some
                        .iter()
                        .cloned()
                        .zip(self.coverage(some)?)
                        .find(|(_, goals)| goals.is_superset(own));
                }
            }
            let Some(better) = better else { break };
            (program, covered) = better;
        }
        Ok((program, covered))
    }

    /// Copies with one part changed.
    fn plainer(&mut self, value: &Expression) -> Result<Vec<Expression>> {
        let mut copies = Vec::new();
        for (at, part) in value.parts().iter().enumerate() {
            let slot = match *value {
                Expression::Call(id, _) if !self.lab.describe(self.lab.types()[id].owner)?.is_jdk => {
                    let operation = &self.lab.types()[id];
                    Some(operation.operands[at].clone())
                        .filter(|_| at + operation.parameters().len() >= operation.operands.len())
                }
                _ => part.class(self.lab.types()).filter(|_| part.parts().is_empty()).map(Into::into),
            };
            let samples = slot.map(|slot| self.lab.samples(&slot)).transpose()?.unwrap_or_default();
            let inner = if samples.is_given { Vec::new() } else { self.plainer(part)? };
            for other in samples
                .all
                .iter()
                .take(PLAIN_SAMPLES)
                .filter(|it| it.cost() < part.cost())
                .cloned()
                .chain(inner)
            {
                copies.push_mut(value.clone()).parts_mut()[at] = other;
            }
            if let Expression::Array(class, elements) = value {
                copies.extend(
                    [[&elements[..at], &elements[at + 1..]].concat(), elements[..at].to_vec()]
                        .map(|it| Expression::Array(*class, it)),
                );
            }
        }
        Ok(copies)
    }
}

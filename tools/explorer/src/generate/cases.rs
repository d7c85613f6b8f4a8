//! Picks the programs that are to be tests: one for each goal, the most wanted first, unless an earlier one covers it.
//!
//! Each is shrunk for its own goal alone, so that a test is about one thing.

use std::collections::BTreeSet;

use index_vec::IndexSlice;

use super::goals::Feature;
use super::shrinker::Shrinker;
use crate::Result;
use crate::expression::Program;

/// A program that is to be a test.
pub struct Case {
    pub program: Program,
    /// The goal that it is for. `None` if it is for a transition.
    pub lead: Option<Feature>,
    /// The missed pairs that it covers.
    pub goals: BTreeSet<Feature>,
    /// The end of its name, as in `WhenCountIsZero`.
    pub circumstance: String,
    /// The comment on the test.
    pub purpose: String,
}

/// `programs` has one for each goal that was covered.
pub fn choose(
    shrinker: &mut Shrinker,
    programs: &IndexSlice<Feature, [Option<Program>]>,
    limit: usize,
) -> Result<Vec<Case>> {
    let mut cases = Vec::<Case>::new();
    for (lead, program) in programs.iter_enumerated() {
        if cases.len() == limit {
            break;
        }
        let Some(program) = program else { continue };
        if cases.iter().any(|case| case.goals.contains(&lead)) {
            continue;
        }
        let Some(smallest) = shrinker.shrink(program, |measured| measured.can_test(lead))? else { continue };
        // A gap that branch coverage cannot show deserves a test of its own.
        let goals = &shrinker.goals.list;
        cases.retain(|case| {
            case.lead.is_some_and(|lead| goals[lead].is_beyond_branches)
                || !case.goals.is_subset(&smallest.goals)
        });
        cases.push(Case {
            program: smallest.program,
            lead: Some(lead),
            goals: smallest.goals,
            circumstance: goals[lead].circumstance.clone(),
            purpose: goals[lead].flow.clone(),
        });
    }
    Ok(cases)
}

//! Turns the records that only earlier releases wrote into their successors. No other file reads them.
//!
//! Those releases had one kind of record for state and path scope, and one for each later scope. Merged data had a
//! record for each answer that its runs gave, and did not say which run gave which. What can be told is the scopes
//! that some run recorded and those that every run did. Two runs with just those scopes give the same reports.

use serde::{Deserialize, Serialize};

use crate::{Record, Scope, ScopeSet};

/// Whether a run of an earlier release recorded each of these scopes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StateAndPath {
    pub state: bool,
    pub path: bool,
}

/// Takes all the records of a stored run or of a session's settings. The result has at least one
/// [`Record::RunScopes`], since a file that names no scope has method scope.
pub(crate) fn migrate(mut records: Vec<Record>) -> Vec<Record> {
    let mut answers = Vec::new();
    records.retain(|record| {
        match *record {
            Record::Scopes(StateAndPath { state, path }) => {
                answers.extend([(Scope::State, state), (Scope::Path, path)]);
            }
            Record::ClassScope(is_recorded) => answers.push((Scope::Class, is_recorded)),
            Record::RelationScope(is_recorded) => answers.push((Scope::Relation, is_recorded)),
            Record::ContextScope(is_recorded) => answers.push((Scope::Context, is_recorded)),
            _ => return true,
        }
        false
    });
    if records.iter().any(|record| matches!(record, Record::RunScopes(_))) {
        return records;
    }
    let mut in_some_run = ScopeSet::only(Scope::Method);
    let mut absent_from_some_run = ScopeSet::empty();
    for (scope, is_recorded) in answers {
        if is_recorded {
            in_some_run |= scope;
        } else {
            absent_from_some_run |= scope;
        }
    }
    let in_every_run = in_some_run - absent_from_some_run;
    records.push(Record::RunScopes(in_some_run));
    if in_every_run != in_some_run {
        records.push(Record::RunScopes(in_every_run));
    }
    records
}

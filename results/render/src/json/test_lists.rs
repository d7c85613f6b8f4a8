//! The tests that cover a thing: by name, or in the compact form as the number of a set that many things share.

use std::cell::RefCell;

use ducat_coverage::{Report, TestSet};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::{Serialize, Serializer};

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    #[default]
    Full,
    Compact,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum TestList<'r> {
    Names(Vec<&'r str>),
    Set(usize),
}

/// It is written as the sets that have been asked for, so it must come last in its document.
pub(super) struct TestLists<'r> {
    report: &'r Report,
    form: Form,
    sets: RefCell<IndexSet<&'r [u32], FxBuildHasher>>,
}

impl<'r> TestLists<'r> {
    pub fn new(report: &'r Report, form: Form) -> Self {
        Self { report, form, sets: RefCell::default() }
    }

    pub fn has_sets(&self) -> bool {
        self.form == Form::Compact && !self.report.tests.is_empty()
    }

    /// `None` if the run did not tell tests apart.
    pub fn of(&self, tests: &'r TestSet) -> Option<TestList<'r>> {
        match self.form {
            _ if self.report.tests.is_empty() => None,
            Form::Full => {
                Some(TestList::Names(self.report.tests_in(tests).map(|test| test.name.as_str()).collect()))
            }
            Form::Compact => Some(TestList::Set(self.sets.borrow_mut().insert_full(tests.indexes()).0)),
        }
    }
}

impl Serialize for TestLists<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.sets.borrow().iter().map(|indexes| ranges(indexes)))
    }
}

/// Tests are in order of name, so those of one class mostly make one range.
fn ranges(indexes: &[u32]) -> Vec<[u32; 2]> {
    indexes.chunk_by(|one, next| one + 1 == *next).map(|run| [run[0], run[run.len() - 1]]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_has_its_first_and_its_last_index() {
        assert_eq!(ranges(&[0, 1, 2, 5, 7, 8]), [[0, 2], [5, 5], [7, 8]]);
    }
}

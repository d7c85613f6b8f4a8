//! Which tests observed which facts.

use std::collections::{BTreeMap, HashMap, HashSet};

use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};

use crate::{ClassId, Fact};

/// The start or the end of a test, in a journal. Tests are numbered from 0 in the order in which they start.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum TestBoundary {
    Started {
        name: String,
    },
    Ended {
        test: u32,
        outcome: TestOutcome,
    },
    /// What started as a test has tests of its own, and so is none.
    Withdrawn {
        test: u32,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Test {
    /// As in `shop.CartTest#adds[2]`.
    pub name: String,
    pub outcome: TestOutcome,
    /// Whether another test ran at the same time, so that either may have covered what both are given.
    pub overlapped: bool,
}

/// How a test ended. Of two runs of one test, the greater variant counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum TestOutcome {
    /// An assumption did not hold.
    Aborted,
    Passed,
    /// Its JVM ended before it did.
    Unfinished,
    Failed,
}

impl TestOutcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Aborted => "aborted",
            Self::Unfinished => "unfinished",
        }
    }
}

/// Facts of one class that the same tests observed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TestedFacts {
    /// Indexes into [`Tests::list`].
    pub tests: RoaringBitmap,
    /// Each with the position of its method in the class file.
    pub facts: Vec<(u16, Fact)>,
}

impl Eq for TestedFacts {}

/// The tests of a run, and what each observed.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tests {
    /// No two have the same name.
    pub list: Vec<Test>,
    pub classes: BTreeMap<ClassId, Vec<TestedFacts>>,
}

impl Tests {
    /// Tests of one name become one.
    pub(crate) fn add(&mut self, other: Self) {
        let new_indexes = self.add_to_list(other.list);
        let count = new_indexes.len() as u32;
        let keeps_indexes = new_indexes.iter().copied().eq(0..count);
        for (class, groups) in other.classes {
            let known = self.classes.entry(class).or_default();
            let earlier_count = known.len();
            for mut group in groups {
                // Damaged data may name a test that it does not list.
                group.tests.remove_range(count..);
                if !keeps_indexes {
                    group.tests = group.tests.iter().map(|test| new_indexes[test as usize]).collect();
                    group.tests.optimize();
                }
                if !known[..earlier_count].contains(&group) {
                    known.push(group);
                }
            }
        }
    }

    /// Gives the index that each of the tests has in the list afterwards.
    fn add_to_list(&mut self, tests: Vec<Test>) -> Vec<u32> {
        let mut by_name: HashMap<String, u32> =
            self.list.iter().map(|test| test.name.clone()).zip(0..).collect();
        let mut indexes = Vec::with_capacity(tests.len());
        for test in tests {
            let index = *by_name.entry(test.name.clone()).or_insert(self.list.len() as u32);
            match self.list.get_mut(index as usize) {
                Some(known) => {
                    known.outcome = known.outcome.max(test.outcome);
                    known.overlapped |= test.overlapped;
                }
                None => self.list.push(test),
            }
            indexes.push(index);
        }
        indexes
    }

    /// Forgets the tests at these indexes. Those after them move up.
    pub fn remove(&mut self, gone: &RoaringBitmap) {
        for (test, index) in std::mem::take(&mut self.list).into_iter().zip(0..) {
            if !gone.contains(index) {
                self.list.push(test);
            }
        }
        self.forget_facts_of(gone);
        for group in self.classes.values_mut().flatten() {
            group.tests = group.tests.iter().map(|test| test - gone.rank(test) as u32).collect();
            group.tests.optimize();
        }
    }

    /// Drops what is known of the tests that have run again in `later`. They stay in the list, with the outcome that
    /// any other replaces.
    pub(crate) fn give_way_to(&mut self, later: &Self) {
        let later_names: HashSet<_> = later.list.iter().map(|test| &test.name).collect();
        let mut repeated = RoaringBitmap::new();
        for (test, index) in self.list.iter_mut().zip(0..) {
            if later_names.contains(&test.name) {
                test.outcome = TestOutcome::Aborted;
                test.overlapped = false;
                repeated.insert(index);
            }
        }
        self.forget_facts_of(&repeated);
    }

    fn forget_facts_of(&mut self, tests: &RoaringBitmap) {
        for groups in self.classes.values_mut() {
            for group in groups.iter_mut() {
                group.tests -= tests;
            }
            groups.retain(|group| !group.tests.is_empty());
        }
    }
}

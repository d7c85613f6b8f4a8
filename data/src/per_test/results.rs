//! Which tests observed which facts. These types are stored, so they must not change.

use std::collections::{BTreeMap, HashMap, HashSet};

use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};

use crate::{ClassId, Fact};

/// Tests are numbered from 0 in the order in which they start.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum TestBoundary {
    Started {
        name: String,
    },
    Ended {
        test: u32,
        outcome: TestOutcome,
    },
    /// It has tests of its own, and so is none.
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

/// Of two runs of one test, the later variant counts.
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

#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tests {
    /// No two have the same name.
    pub list: Vec<Test>,
    pub classes: BTreeMap<ClassId, Vec<TestedFacts>>,
}

impl Tests {
    /// Tests of one name become one.
    pub(crate) fn add(&mut self, other: Self) {
        let mut known: HashMap<_, _> = self.list.iter().map(|test| test.name.clone()).zip(0..).collect();
        let join = |test: Test| {
            let index = *known.entry(test.name.clone()).or_insert_with(|| {
                self.list.push(test.clone());
                self.list.len() as u32 - 1
            });
            let joined = &mut self.list[index as usize];
            joined.outcome = joined.outcome.max(test.outcome);
            joined.overlapped |= test.overlapped;
            index
        };
        let indexes: Vec<u32> = other.list.into_iter().map(join).collect();
        let keeps_indexes = indexes.iter().copied().eq(0..indexes.len() as u32);
        for (class, testimonies) in other.classes {
            let known = self.classes.entry(class).or_default();
            let earlier = known.len();
            for mut testimony in testimonies {
                testimony.tests.remove_range(indexes.len() as u32..);
                if !keeps_indexes {
                    testimony.tests = testimony.tests.iter().map(|test| indexes[test as usize]).collect();
                    testimony.tests.optimize();
                }
                if !known[..earlier].contains(&testimony) {
                    known.push(testimony);
                }
            }
        }
    }

    /// The tests after those that go move up.
    pub fn remove(&mut self, gone: &RoaringBitmap) {
        let mut indexes = 0..;
        self.list.retain(|_| indexes.next().is_some_and(|index| !gone.contains(index)));
        for testimonies in self.classes.values_mut() {
            for testimony in testimonies.iter_mut() {
                let kept = &testimony.tests - gone;
                testimony.tests = kept.iter().map(|test| test - gone.rank(test) as u32).collect();
                testimony.tests.optimize();
            }
            testimonies.retain(|testimony| !testimony.tests.is_empty());
        }
    }

    /// Drops what is known of the tests that have run again in `later`.
    pub(crate) fn give_way_to(&mut self, later: &Self) {
        let names: HashSet<_> = later.list.iter().map(|test| &test.name).collect();
        let mut repeated = RoaringBitmap::new();
        for (index, test) in (0..).zip(&mut self.list).filter(|(_, test)| names.contains(&test.name)) {
            (test.outcome, test.overlapped) = (TestOutcome::Aborted, false);
            repeated.insert(index);
        }
        for testimonies in self.classes.values_mut() {
            for testimony in testimonies.iter_mut() {
                testimony.tests -= &repeated;
            }
            testimonies.retain(|testimony| !testimony.tests.is_empty());
        }
    }
}

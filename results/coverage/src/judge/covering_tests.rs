//! Which tests covered what.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ducat_collector::{ClassId, Testimony, Tests};
use ducat_method::Fact;
use ducat_method::requirements::Proof;
use rustc_hash::FxHashMap;

pub use ducat_collector::{Test as TestReport, TestOutcome};

/// Ascending indexes into [`Report::tests`](crate::Report::tests). Many requirements share one set.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TestSet(Option<Arc<Vec<u32>>>);

impl TestSet {
    pub fn new(indexes: Vec<u32>) -> Self {
        Self((!indexes.is_empty()).then(|| Arc::new(indexes)))
    }

    pub(crate) fn with(self, other: Self) -> Self {
        if self.0.is_none() || self == other {
            return other;
        }
        let both: BTreeSet<_> = self.indexes().iter().chain(other.indexes()).copied().collect();
        Self::new(both.into_iter().collect())
    }

    pub fn indexes(&self) -> &[u32] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }
}

/// The stored tests in order of name, so that the order of merging does not show.
pub(crate) struct Roster<'t> {
    stored: &'t Tests,
    pub tests: Vec<TestReport>,
    /// For each stored test, its position in `tests`.
    positions: Vec<u32>,
}

impl<'t> Roster<'t> {
    pub fn of(stored: &'t Tests) -> Self {
        let mut order: Vec<_> = stored.list.iter().enumerate().collect();
        order.sort_by_key(|(_, test)| &test.name);
        let mut positions = vec![0; order.len()];
        for (position, &(index, _)) in (0..).zip(&order) {
            positions[index] = position;
        }
        Self { stored, tests: order.into_iter().map(|(_, test)| test.clone()).collect(), positions }
    }

    pub fn witnesses(&self, class: ClassId) -> Witnesses<'_> {
        let testimonies = self.stored.classes.get(&class).map_or(&[][..], Vec::as_slice);
        let mut by_fact = BTreeMap::<_, Vec<_>>::new();
        for (index, testimony) in testimonies.iter().enumerate() {
            for &fact in testimony.facts.iter() {
                by_fact.entry(fact).or_default().push(index);
            }
        }
        Witnesses { positions: &self.positions, testimonies, by_fact, sets: FxHashMap::default() }
    }
}

/// Finds the tests that covered the requirements of one class.
pub(crate) struct Witnesses<'t> {
    positions: &'t [u32],
    testimonies: &'t [Testimony],
    /// Indexes into `testimonies`, as are the keys of `sets`.
    by_fact: BTreeMap<(u16, Fact), Vec<usize>>,
    sets: FxHashMap<Vec<usize>, TestSet>,
}

impl Witnesses<'_> {
    pub fn of(&mut self, proofs: &[Proof]) -> TestSet {
        if self.by_fact.is_empty() {
            return TestSet::default();
        }
        let indexes: Vec<_> =
            proofs.iter().filter_map(|&proof| self.look_up(proof)).flatten().copied().collect();
        let unite = |indexes: &Vec<usize>| {
            let stored = indexes.iter().flat_map(|&index| &self.testimonies[index].tests);
            let mut tests: Vec<_> = stored.map(|test| self.positions[test as usize]).collect();
            tests.sort_unstable();
            tests.dedup();
            TestSet::new(tests)
        };
        self.sets.entry(indexes).or_insert_with_key(unite).clone()
    }

    fn look_up(&self, Proof { method, fact }: Proof) -> Option<&Vec<usize>> {
        let method = method as u16;
        let Fact::Ran { first: offset, .. } = fact else { return self.by_fact.get(&(method, fact)) };
        let until = (method, Fact::Ran { first: offset, last: u16::MAX });
        match self.by_fact.range((method, Fact::Ran { first: 0, last: 0 })..=until).next_back()? {
            (&(_, Fact::Ran { last, .. }), indexes) if offset <= last => Some(indexes),
            _ => None,
        }
    }
}

//! Which tests covered what.

use std::collections::BTreeMap;

use ducat_data::{ClassId, Fact, Test, TestedFacts, Tests};
use ducat_method::items::Proof;
use rustc_hash::FxHashMap;

use crate::TestSet;

/// The stored tests in order of name, so that the order of merging does not show.
pub(crate) struct SortedTests<'t> {
    stored: &'t Tests,
    pub list: Vec<Test>,
    /// For each stored test, its position in `list`.
    positions: Vec<u32>,
}

impl<'t> SortedTests<'t> {
    pub fn of(stored: &'t Tests) -> Self {
        let mut order: Vec<_> = stored.list.iter().enumerate().collect();
        order.sort_by_key(|(_, test)| &test.name);
        let mut positions = vec![0; order.len()];
        for (position, &(index, _)) in (0..).zip(&order) {
            positions[index] = position;
        }
        Self { stored, list: order.into_iter().map(|(_, test)| test.clone()).collect(), positions }
    }

    pub fn covering(&self, class: ClassId) -> CoveringTests<'_> {
        let fact_groups = self.stored.classes.get(&class).map_or(&[][..], Vec::as_slice);
        let mut by_fact = BTreeMap::<_, Vec<_>>::new();
        for (index, group) in fact_groups.iter().enumerate() {
            for &fact in group.facts.iter() {
                by_fact.entry(fact).or_default().push(index);
            }
        }
        CoveringTests { positions: &self.positions, fact_groups, by_fact, sets: FxHashMap::default() }
    }
}

/// Finds the tests that covered the requirements of one class.
pub(crate) struct CoveringTests<'t> {
    positions: &'t [u32],
    /// Each has some facts, and the tests that observed all of them.
    fact_groups: &'t [TestedFacts],
    /// For each method and fact, the groups that have it, as indexes into `fact_groups`.
    by_fact: BTreeMap<(u16, Fact), Vec<usize>>,
    /// The tests of each list of groups that has been asked for, so that requirements share their sets.
    sets: FxHashMap<Vec<usize>, TestSet>,
}

impl CoveringTests<'_> {
    pub fn of(&mut self, proofs: &[Proof]) -> TestSet {
        if self.by_fact.is_empty() {
            return TestSet::default();
        }
        let indexes: Vec<_> =
            proofs.iter().filter_map(|&proof| self.look_up(proof)).flatten().copied().collect();
        let unite = |indexes: &Vec<usize>| {
            let stored = indexes.iter().flat_map(|&index| &self.fact_groups[index].tests);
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

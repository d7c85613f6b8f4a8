//! Replays one JVM's test boundaries. What was hit between two of them goes to every test that was open.

use std::collections::BTreeMap;

use ducat_data::{Claim, ClassId, SiteTable, Test, TestBoundary, TestOutcome, TestedFacts, Tests};
use indexmap::IndexMap;
use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

/// Tests are numbered from 0 in the order in which they start.
#[derive(Default)]
pub(super) struct Timeline {
    /// A test that was withdrawn is `None`.
    tests: Vec<Option<Test>>,
    /// The tests that have started and not ended, oldest first.
    open: Vec<u32>,
    /// By probe site.
    hits: FxHashMap<u32, Vec<SharedHit>>,
}

/// The tests during which a probe site reported just these bits.
struct SharedHit {
    bits: u32,
    tests: Vec<u32>,
}

impl Timeline {
    /// `hits` are the probe sites and bits between the last boundary and this one.
    pub fn advance(&mut self, hits: &[(u32, u32)], boundary: TestBoundary) {
        if !self.open.is_empty() {
            for &(site, bits) in hits {
                self.give_to_open_tests(site, bits);
            }
        }
        match boundary {
            TestBoundary::Started { name } => self.start(name),
            TestBoundary::Ended { test, outcome } => {
                self.open.retain(|&open| open != test);
                if let Some(Some(ended)) = self.tests.get_mut(test as usize) {
                    ended.outcome = outcome;
                }
            }
            TestBoundary::Withdrawn { test } => {
                self.open.retain(|&open| open != test);
                if let Some(withdrawn) = self.tests.get_mut(test as usize) {
                    *withdrawn = None;
                }
            }
        }
    }

    fn give_to_open_tests(&mut self, site: u32, bits: u32) {
        let hits = self.hits.entry(site).or_default();
        match hits.iter_mut().find(|hit| hit.bits == bits) {
            Some(hit) => hit.tests.extend(&self.open),
            None => hits.push(SharedHit { bits, tests: self.open.clone() }),
        }
    }

    fn start(&mut self, name: String) {
        let overlapped = !self.open.is_empty();
        // Any other open test was marked as it started.
        if let Some(&oldest) = self.open.first()
            && let Some(oldest) = &mut self.tests[oldest as usize]
        {
            oldest.overlapped = true;
        }
        self.open.push(self.tests.len() as u32);
        self.tests.push(Some(Test { name, outcome: TestOutcome::Unfinished, overlapped }));
    }

    pub fn is_empty(&self) -> bool {
        self.tests.is_empty()
    }

    /// `tables` are by class and first probe site.
    pub fn finish(mut self, tables: &IndexMap<(ClassId, u32), SiteTable>) -> Tests {
        self.renumber_without_withdrawn();
        let mut classes = BTreeMap::<_, Vec<_>>::new();
        for (&(class, first_site), table) in tables {
            classes.entry(class).or_default().extend(self.tested_facts(first_site, table));
        }
        let mut list: Vec<_> = self.tests.into_iter().flatten().collect();
        number_repeats(&mut list);
        Tests { list, classes }
    }

    fn renumber_without_withdrawn(&mut self) {
        let mut withdrawn = RoaringBitmap::new();
        for (test, number) in self.tests.iter().zip(0..) {
            if test.is_none() {
                withdrawn.insert(number);
            }
        }
        if withdrawn.is_empty() {
            return;
        }
        for hit in self.hits.values_mut().flatten() {
            hit.tests.retain(|&test| !withdrawn.contains(test));
            for test in &mut hit.tests {
                *test -= withdrawn.rank(*test) as u32;
            }
        }
    }

    /// Groups the facts of a class by the tests that observed them.
    fn tested_facts(&self, first_site: u32, table: &SiteTable) -> Vec<TestedFacts> {
        let mut facts_by_tests = FxHashMap::<Vec<u32>, Vec<_>>::default();
        for sites in &table.methods {
            for claim in &sites.claims {
                let tests = self.tests_that_prove(first_site, claim);
                if !tests.is_empty() {
                    facts_by_tests.entry(tests).or_default().push((sites.method, claim.fact));
                }
            }
        }
        let mut groups = Vec::new();
        for (tests, facts) in facts_by_tests {
            let mut tests =
                RoaringBitmap::from_sorted_iter(tests).expect("the tests are sorted, without repeats");
            tests.optimize();
            groups.push(TestedFacts { tests, facts });
        }
        groups
    }

    /// Sorted, without repeats.
    fn tests_that_prove(&self, first_site: u32, claim: &Claim) -> Vec<u32> {
        let mut tests = Vec::new();
        for hit in self.hits.get(&first_site.wrapping_add(claim.site.into())).into_iter().flatten() {
            if claim.holds(hit.bits) {
                tests.extend(&hit.tests);
            }
        }
        tests.sort();
        tests.dedup();
        tests
    }
}

/// A data provider, or a second try, runs a test several times under one name. These become `name[1]`, `name[2]` and
/// so on.
fn number_repeats(tests: &mut [Test]) {
    let mut by_name = FxHashMap::<String, Vec<usize>>::default();
    for (index, test) in tests.iter().enumerate() {
        by_name.entry(test.name.clone()).or_default().push(index);
    }
    for indexes in by_name.into_values().filter(|indexes| indexes.len() > 1) {
        for (number, index) in (1..).zip(indexes) {
            tests[index].name += &format!("[{number}]");
        }
    }
}

#[cfg(test)]
mod tests {
    use ducat_data::{Depth, Fact, MethodSites};

    use super::*;

    /// In a script, `+a` starts the test `a`, `-0` passes the first test, `!0` withdraws it, and a digit hits that
    /// probe site. Each expected test has its name, `*` if it overlapped, its outcome and its probe sites.
    #[track_caller]
    fn check(script: &str, expected: &[&str]) {
        let mut timeline = Timeline::default();
        let mut hits = Vec::new();
        for step in script.split(' ') {
            let boundary = match step.split_at(1) {
                ("+", name) => TestBoundary::Started { name: name.into() },
                ("-", test) => {
                    TestBoundary::Ended { test: test.parse().unwrap(), outcome: TestOutcome::Passed }
                }
                ("!", test) => TestBoundary::Withdrawn { test: test.parse().unwrap() },
                _ => {
                    hits.push((step.parse().unwrap(), 1));
                    continue;
                }
            };
            timeline.advance(&std::mem::take(&mut hits), boundary);
        }
        let claims = (0..10).map(|site| Claim { site, mask: 0, fact: Fact::Ran { first: site, last: site } });
        let methods = vec![MethodSites { method: 0, depth: Depth::Pairs, claims: claims.collect() }];
        let tests = timeline.finish(&[((ClassId::of(b""), 0), SiteTable { sites: 10, methods })].into());

        let mut actual = Vec::new();
        for (test, number) in tests.list.iter().zip(0..) {
            let groups = tests.classes.values().flatten().filter(|group| group.tests.contains(number));
            let facts: Vec<_> = groups.flat_map(|group| &group.facts).collect();
            let is_hit = |&site: &u16| facts.contains(&&(0, Fact::Ran { first: site, last: site }));
            let sites: Vec<_> = (0..10).filter(is_hit).collect();
            let overlap = if test.overlapped { "*" } else { "" };
            actual.push(format!("{}{overlap} {} {sites:?}", test.name, test.outcome.name()));
        }
        assert_eq!(actual, expected);
    }

    #[test]
    fn what_runs_between_tests_belongs_to_none() {
        check("1 +a 2 3 -0 4 +b 3 -1", &["a passed [2, 3]", "b passed [3]"]);
    }

    #[test]
    fn tests_that_overlap_share_what_ran_meanwhile() {
        check("+a 1 +b 2 -0 3 -1 +c 4 -2", &["a* passed [1, 2]", "b* passed [2, 3]", "c passed [4]"]);
    }

    #[test]
    fn a_withdrawn_test_leaves_no_trace() {
        check("+suite 1 !0 +a 2 -1", &["a passed [2]"]);
    }

    #[test]
    fn repeats_are_numbered_and_a_test_without_an_end_is_unfinished() {
        check("+a 1 -0 +a 2 -1 +b", &["a[1] passed [1]", "a[2] passed [2]", "b unfinished []"]);
    }

    #[test]
    fn the_end_of_a_test_whose_start_was_lost_is_ignored() {
        check("-3 !4 +a 1 -0", &["a passed [1]"]);
    }
}

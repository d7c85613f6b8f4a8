//! Replays one JVM's test boundaries. What was hit between two of them goes to every test that was open.

use std::collections::BTreeMap;

use ducat_data::{ClassId, SiteTable, Test, TestBoundary, TestOutcome, TestedFacts, Tests};
use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(crate) struct Timeline {
    /// `None` once withdrawn.
    tests: Vec<Option<Test>>,
    open: Vec<u32>,
    /// For each site: the bits that a test reported there, and the tests that reported just those.
    reports: FxHashMap<u32, Vec<(u32, Vec<u32>)>>,
}

impl Timeline {
    /// `hits` came between the last boundary and this one.
    pub fn advance(&mut self, hits: &[(u32, u32)], boundary: TestBoundary) {
        for &(site, bits) in if self.open.is_empty() { &[] } else { hits } {
            let reports = self.reports.entry(site).or_default();
            match reports.iter_mut().find(|report| report.0 == bits) {
                Some((_, tests)) => tests.extend(&self.open),
                None => reports.push((bits, self.open.clone())),
            }
        }
        match boundary {
            TestBoundary::Started { name } => {
                self.open.push(self.tests.len() as u32);
                let overlapped = self.open.len() > 1;
                self.tests.push(Some(Test { name, outcome: TestOutcome::Unfinished, overlapped }));
                // Any later one was marked as it started.
                self.update(self.open[0], |first| first.overlapped |= overlapped);
            }
            TestBoundary::Ended { test, outcome } => {
                self.open.retain(|&open| open != test);
                self.update(test, |test| test.outcome = outcome);
            }
            TestBoundary::Withdrawn { test } => {
                self.open.retain(|&open| open != test);
                self.tests.get_mut(test as usize).map(Option::take);
            }
        }
    }

    fn update(&mut self, test: u32, change: impl FnOnce(&mut Test)) {
        self.tests.get_mut(test as usize).and_then(Option::as_mut).map(change);
    }

    pub fn is_empty(&self) -> bool {
        self.tests.is_empty()
    }

    /// `tables` has each class with its first site.
    pub fn finish(mut self, tables: &[(ClassId, u32, SiteTable)]) -> Tests {
        let withdrawn: RoaringBitmap =
            (0..).zip(&self.tests).filter(|it| it.1.is_none()).map(|it| it.0).collect();
        for (_, tests) in self.reports.values_mut().flatten().filter(|_| !withdrawn.is_empty()) {
            tests.retain(|&test| !withdrawn.contains(test));
            for test in tests.iter_mut() {
                *test -= withdrawn.rank(*test) as u32;
            }
        }
        let mut classes = BTreeMap::<_, Vec<_>>::new();
        for (class, first_site, table) in tables {
            classes.entry(*class).or_default().extend(self.testimonies(*first_site, table));
        }
        let mut list: Vec<_> = self.tests.into_iter().flatten().collect();
        number_repeats(&mut list);
        Tests { list, classes }
    }

    fn testimonies(&self, first_site: u32, table: &SiteTable) -> Vec<TestedFacts> {
        let mut facts_by_tests = FxHashMap::<Vec<u32>, Vec<_>>::default();
        for (method, claim) in
            table.methods.iter().flat_map(|it| it.claims.iter().map(|claim| (it.method, claim)))
        {
            let Some(reports) = self.reports.get(&first_site.wrapping_add(claim.site.into())) else {
                continue;
            };
            let proving: Vec<_> = reports.iter().filter(|it| claim.holds(it.0)).map(|it| &it.1[..]).collect();
            let mut tests = proving.concat();
            tests.sort();
            tests.dedup();
            if !tests.is_empty() {
                facts_by_tests.entry(tests).or_default().push((method, claim.fact));
            }
        }
        let testimony = |(tests, facts): (Vec<u32>, _)| {
            let mut tests = RoaringBitmap::from_sorted_iter(tests).unwrap_or_default();
            tests.optimize();
            TestedFacts { tests, facts }
        };
        facts_by_tests.into_iter().map(testimony).collect()
    }
}

/// A data provider, or a second try, runs a test several times under one name.
fn number_repeats(tests: &mut [Test]) {
    let mut runs = FxHashMap::<String, Vec<usize>>::default();
    for (index, test) in (0..).zip(&*tests) {
        runs.entry(test.name.clone()).or_default().push(index);
    }
    for indexes in runs.into_values().filter(|indexes| indexes.len() > 1) {
        for (number, index) in (1..).zip(indexes) {
            tests[index].name += &format!("[{number}]");
        }
    }
}

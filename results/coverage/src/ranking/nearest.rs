//! The existing tests that come nearest to a gap, from which a new one is best copied.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use ducat_classfile::{outermost_class, without_package};
use ducat_data::{Test, TestOutcome};
use rustc_hash::FxHashSet;

use super::{Cause, RankedGap};
use crate::{ClassReport, MethodReport, Report, Requirement, TestSet};

impl<'r> RankedGap<'r> {
    /// The nearest first, and one run of each parameterised test. Empty unless the run told tests apart.
    ///
    /// A test is nearest if it runs both ends of the gap, then if it runs the use or the decision, the definition, the
    /// method or only the class. Among equals, one that passed and is named after the class or the method wins.
    pub fn nearest_tests(&self, report: &'r Report) -> Vec<&'r Test> {
        let mut nearness = BTreeMap::<u32, u8>::new();
        let mut add = |weight: u8, sets: &mut dyn Iterator<Item = &TestSet>| {
            for &test in sets.flat_map(TestSet::indexes) {
                *nearness.entry(test).or_default() |= weight;
            }
        };
        let line = if self.cause == Cause::Value { self.lead.at.line } else { self.line() };
        add(8, &mut tests_on(self.method, line).into_iter());
        if self.cause == Cause::Value {
            add(4, &mut tests_at_definition(report, self.class, self.method, self.lead).into_iter());
        }
        add(2, &mut self.method.lines.values().map(|line| &line.tests));
        add(
            1,
            &mut self.class.methods.iter().flat_map(|method| method.lines.values()).map(|line| &line.tests),
        );

        let class = self.class.name_in_source();
        let class = without_package(outermost_class(&class));
        let method = self.method.name.to_lowercase();
        let mut tests: Vec<_> =
            nearness.into_iter().map(|(test, near)| (near, &report.tests[test as usize])).collect();
        tests.sort_by_cached_key(|&(near, test)| {
            let is_named_after = (test.name.contains(class), test.name.to_lowercase().contains(&method));
            Reverse((near, test.outcome == TestOutcome::Passed, is_named_after))
        });
        let mut seen = FxHashSet::default();
        tests
            .into_iter()
            .map(|(_, test)| test)
            .filter(|test| seen.insert(test.name.split('[').next()))
            .collect()
    }
}

pub(super) fn one_test_runs_both_ends(
    report: &Report,
    class: &ClassReport,
    method: &MethodReport,
    requirement: &Requirement,
) -> bool {
    let Some(at_use) = tests_on(method, requirement.at.line).filter(|tests| !tests.indexes().is_empty())
    else {
        return false;
    };
    let at_definition =
        tests_at_definition(report, class, method, requirement).map_or(&[][..], TestSet::indexes);
    at_definition.iter().any(|test| at_use.indexes().binary_search(test).is_ok())
}

fn tests_on(method: &MethodReport, line: u16) -> Option<&TestSet> {
    Some(&method.lines.get(&line)?.tests)
}

fn tests_at_definition<'r>(
    report: &'r Report,
    class: &'r ClassReport,
    method: &'r MethodReport,
    requirement: &Requirement,
) -> Option<&'r TestSet> {
    let index = requirement.definition()?;
    let writer = match class.site_of(index) {
        Some(site) => report.class(site.class_id)?.method(site.method?)?,
        None => method,
    };
    tests_on(writer, class.definitions[index].at.map_or(writer.line, |at| at.line))
}

//! Ranks requirements by how closely they go with the failing tests, with the Ochiai coefficient.

use ducat_data::{Test, TestOutcome};
use serde::Serialize;

use crate::{ClassReport, MethodReport, Report, Requirement};

/// How many failed and passed tests covered something. Tests with another outcome say nothing.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Tally {
    pub failed: u32,
    pub passed: u32,
}

pub struct Suspect<'r> {
    pub class: &'r ClassReport,
    pub method: &'r MethodReport,
    pub requirement: &'r Requirement,
    pub tally: Tally,
    /// 1 if exactly the failed tests covered it.
    pub score: f64,
    /// From 1. Suspects with one score share the rank of the first.
    pub rank: usize,
}

pub struct Suspects<'r> {
    pub all_tests: Tally,
    /// Each requirement that a failed test covered, the most suspect first.
    pub ranking: Vec<Suspect<'r>>,
}

impl Tally {
    fn of<'t>(tests: impl Iterator<Item = &'t Test>) -> Self {
        let mut tally = Self::default();
        for test in tests {
            tally.failed += u32::from(test.outcome == TestOutcome::Failed);
            tally.passed += u32::from(test.outcome == TestOutcome::Passed);
        }
        tally
    }

    fn ochiai(self, all_tests: Self) -> f64 {
        let failed = f64::from(self.failed);
        let covering = f64::from(self.failed + self.passed);
        // One division of whole numbers, so that equal ratios give equal scores.
        (failed * failed / (f64::from(all_tests.failed) * covering)).sqrt()
    }
}

impl<'r> Suspects<'r> {
    pub fn of(report: &'r Report) -> Self {
        let all_tests = Tally::of(report.tests.iter());
        let mut ranking = Vec::new();
        for (class, method) in report.methods() {
            for requirement in method.own_requirements().filter(|requirement| requirement.is_covered()) {
                let tally = Tally::of(report.tests_in(&requirement.tests));
                if tally.failed > 0 {
                    let score = tally.ochiai(all_tests);
                    ranking.push(Suspect { class, method, requirement, tally, score, rank: 0 });
                }
            }
        }
        ranking.sort_by(|one, other| other.score.total_cmp(&one.score));
        let mut rank = 1;
        for tied in ranking.chunk_by_mut(|one, other| one.score == other.score) {
            for suspect in tied.iter_mut() {
                suspect.rank = rank;
            }
            rank += tied.len();
        }
        Self { all_tests, ranking }
    }
}

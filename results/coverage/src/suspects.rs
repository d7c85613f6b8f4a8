//! Ranks pairs by how closely they go with the failing tests.

use std::cmp::Reverse;
use std::io::{self, Write};

use ducat_text::{plural, printable};
use serde::Serialize;

use crate::json::{SCHEMA, lone_pair};
use crate::text::{Phrases, signature};
use crate::{ClassReport, MethodReport, PairReport, Report, Status, TestOutcome, TestSet};

/// How many failed and passed tests covered something. Tests with another outcome say nothing.
#[derive(Debug, Clone, Copy, Default, Serialize)]
struct Tally {
    failed: u32,
    passed: u32,
}

struct Suspect<'r> {
    class: &'r ClassReport,
    method: &'r MethodReport,
    pair: &'r PairReport,
    tally: Tally,
    score: f64,
}

pub struct Suspects<'r> {
    all_tests: Tally,
    /// Each pair that a failed test covered, the most suspect first.
    ranking: Vec<Suspect<'r>>,
}

impl Tally {
    fn of(outcomes: impl Iterator<Item = TestOutcome>) -> Self {
        outcomes.fold(Self::default(), |tally, outcome| Self {
            failed: tally.failed + u32::from(outcome == TestOutcome::Failed),
            passed: tally.passed + u32::from(outcome == TestOutcome::Passed),
        })
    }

    /// 1 if exactly the failed tests are in it.
    fn ochiai(self, all_tests: Self) -> f64 {
        let [failed, covering, all_failed] =
            [self.failed, self.failed + self.passed, all_tests.failed].map(f64::from);
        // One division of whole numbers, so that equal ratios give equal scores.
        (failed * failed / (all_failed * covering)).sqrt()
    }
}

impl<'r> Suspects<'r> {
    pub fn of(report: &'r Report) -> Self {
        let all_tests = Tally::of(report.tests.iter().map(|test| test.outcome));
        let tally =
            |tests: &TestSet| Tally::of(tests.indexes().iter().map(|&it| report.tests[it as usize].outcome));
        let pairs = report.methods().flat_map(|(class, method)| {
            method.pairs.iter().filter(|pair| pair.status == Status::Covered).filter_map(move |pair| {
                let tally = Some(tally(&pair.tests)).filter(|tally| tally.failed > 0)?;
                Some(Suspect { class, method, pair, tally, score: tally.ochiai(all_tests) })
            })
        });
        let mut ranking: Vec<_> = pairs.collect();
        // Positive numbers sort as their bits do.
        ranking.sort_by_key(|suspect| Reverse(suspect.score.to_bits()));
        Self { all_tests, ranking }
    }

    /// Suspects with one score share the rank of the first.
    fn ranked(&self) -> impl Iterator<Item = (usize, &Suspect<'r>)> {
        self.ranking.iter().map(|it| (self.ranking.partition_point(|other| other.score > it.score) + 1, it))
    }

    pub fn write_text(&self, limit: usize, out: &mut impl Write) -> io::Result<()> {
        let Tally { failed, passed } = self.all_tests;
        if self.ranking.is_empty() {
            let cause = if failed == 0 { "No test failed" } else { "No failed test covered a pair" };
            return writeln!(out, "{cause}, so no pair is suspect.");
        }
        writeln!(out, "{} failed and {passed} passed.\n", plural(failed as usize, "test"))?;
        writeln!(out, "Rank  Score  Failed  Passed  Pair")?;
        for (rank, &Suspect { class, method, pair, tally, score }) in self.ranked().take(limit) {
            let file =
                class.source.as_deref().and_then(|path| path.rsplit('/').next()).unwrap_or(&class.name);
            let place = format!("{}  {file}:{}", signature(class, method), pair.read.line);
            let phrase = Phrases::new(class, method).pair(pair, "read");
            let figures = format!("{rank:4}  {score:5.2}  {:6}  {:6}", tally.failed, tally.passed);
            writeln!(out, "{figures}  {:08x}  {}", pair.id, printable(&place))?;
            writeln!(out, "{:39}{}", "", printable(&phrase))?;
        }
        match self.ranking.len().saturating_sub(limit) {
            0 => Ok(()),
            more => writeln!(out, "{}. Add --all to see them.", plural(more, "more pair")),
        }
    }

    pub fn write_json(&self, report: &Report, out: &mut impl Write) -> io::Result<()> {
        let suspects = self.ranked().map(|(rank, &Suspect { class, method, pair, tally, score })| {
            serde_json::json!({
                "rank": rank, "score": score, "failed": tally.failed, "passed": tally.passed,
                "class": class.name, "source": class.source, "method": method.name, "descriptor": method.descriptor,
                "pair": lone_pair(class, method, pair),
            })
        });
        let suspects: Vec<_> = suspects.collect();
        let document = serde_json::json!({
            "schema": SCHEMA, "tests": self.all_tests, "warnings": report.warnings, "suspects": suspects,
        });
        writeln!(out, "{document}")
    }
}

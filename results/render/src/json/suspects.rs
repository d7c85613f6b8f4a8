//! `ducat suspects`.

use std::io::{self, Write};

use ducat_coverage::{Report, Suspect, Suspects};
use serde_json::{Value, json};

use super::SCHEMA;

pub fn write_suspects(report: &Report, suspects: &Suspects, out: &mut impl Write) -> io::Result<()> {
    let ranking =
        suspects.ranking.iter().map(|&Suspect { class, method, requirement, tally, score, rank }| {
            json!({
                "rank": rank,
                "score": score,
                "failed": tally.failed,
                "passed": tally.passed,
                "class": class.name,
                "source": class.source,
                "method": method.name,
                "descriptor": method.descriptor,
                report.rules().noun: super::requirement(report, (class, method), requirement),
            })
        });
    let document = json!({
        "schema": SCHEMA,
        "tests": suspects.all_tests,
        "warnings": report.warnings,
        "suspects": ranking.collect::<Value>(),
    });
    super::write(&document, out)
}

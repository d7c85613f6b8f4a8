//! `ducat check`.

use std::io::{self, Write};

use ducat_coverage::{GateResult, Report, Standing, Verdict};
use serde_json::{Value, json};

use super::SCHEMA;

pub fn write_verdict(report: &Report, verdict: &Verdict, out: &mut impl Write) -> io::Result<()> {
    let mut document = json!({
        "schema": SCHEMA,
        "passed": verdict.has_passed(),
        "complete": report.complete,
        "objections": verdict.objections,
        "warnings": report.warnings,
        "totals": report.totals,
        "gates": verdict.gates.iter().map(gate).collect::<Value>(),
    });
    if let Some(diff) = &report.diff {
        document["diff"] = json!(diff);
    }
    if let Some(comparison) = &report.comparison {
        document["baseline"] = super::baseline::comparison(comparison);
        document["baseline"]["passed"] = json!(!verdict.has_new_gaps);
    }
    super::write(&document, out)
}

fn gate(result: &GateResult) -> Value {
    json!({
        "criterion": result.gate.criterion.name(),
        "per": result.gate.unit.name(),
        "min": result.gate.percent(),
        "passed": result.has_passed,
        "checked": result.standings.len(),
        "failures": result.failures().iter().map(failure).collect::<Value>(),
    })
}

fn failure(Standing { name, place, count, needs }: &Standing) -> Value {
    json!({"name": name, "place": place, "covered": count.covered, "total": count.total, "needs": needs})
}

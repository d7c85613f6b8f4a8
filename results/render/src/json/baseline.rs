//! What has changed since a baseline.

use ducat_coverage::baseline::{ClosedGap, Comparison, Finding, NewGap};
use serde_json::{Map, Value, json};

pub(super) fn comparison(comparison: &Comparison) -> Value {
    json!({
        "path": comparison.name,
        "totals": totals(comparison),
        "new": Value::from_iter(comparison.new.iter().map(new_gap)),
        "closed": Value::from_iter(comparison.closed.iter().map(closed_gap)),
        "unchanged": comparison.unchanged,
    })
}

pub(crate) fn totals(comparison: &Comparison) -> Map<String, Value> {
    let totals = comparison.totals.iter();
    totals
        .map(|(criterion, [before, now])| (criterion.name().into(), json!({"before": before, "now": now})))
        .collect()
}

fn new_gap(gap: &NewGap) -> Value {
    let mut value = finding(&gap.lead);
    value["others"] = json!(gap.others);
    value
}

fn closed_gap(gap: &ClosedGap) -> Value {
    let gone = || json!({"class": gap.class, "method": gap.method, "message": gap.text});
    let mut value = gap.now.as_ref().map_or_else(gone, finding);
    value["status"] = gap.closure.name().replace(' ', "-").into();
    value
}

fn finding(Finding { id, class, method, file, line, message, .. }: &Finding) -> Value {
    let mut value =
        json!({"class": class, "method": method, "file": file, "line": line, "message": message.as_str()});
    if let Some(id) = id {
        value["id"] = json!(id);
    }
    value
}

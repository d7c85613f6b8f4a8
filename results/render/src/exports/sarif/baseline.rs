//! A gap of the baseline that is closed, as a result that is absent.

use ducat_coverage::baseline::ClosedGap;
use serde_json::{Value, json};

use super::result::place;
use super::rules;
use super::text::{message, uri};
use crate::exports::Checkout;

pub(super) fn absent(gap: &ClosedGap, checkout: Checkout) -> Value {
    let mut location =
        json!({"logicalLocations": [{"fullyQualifiedName": format!("{}.{}", gap.class, gap.method)}]});
    let file = gap.now.as_ref().map(|now| (&now.file, now.line)).or(gap.file.as_ref().map(|file| (file, 0)));
    if let Some((file, line)) = file {
        location["physicalLocation"] = place(&uri(&checkout.path_of(file.clone())), line);
    }
    json!({
        "ruleId": rules::id_of(gap.kind),
        "baselineState": "absent",
        "level": "none",
        "message": message(&format!("Closed, {}: {}.", gap.closure.name(), gap.message())),
        "locations": [location],
    })
}

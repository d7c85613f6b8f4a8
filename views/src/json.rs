//! The parts of the JSON results that are as in the JSON report.

use ducat_analysis::requirements::{Definition, DefinitionKind, Position};
use ducat_report::{ClassReport, MethodReport};
use serde_json::{Value, json};

/// The fields that say which method a JSON result is about.
pub(crate) fn method(class: &ClassReport, method: &MethodReport) -> Value {
    let mut value = json!({
        "class": class.name,
        "source": class.source,
        "name": method.name,
        "descriptor": method.descriptor,
        "line": method.line,
        "measured": method.reason().is_none(),
    });
    if let Some(reason) = method.reason() {
        value["reason"] = reason.into();
    }
    value
}

pub(crate) fn definition(definition: &Definition, method: &MethodReport) -> Value {
    let mut value = definition.at.map_or_else(|| json!({"line": method.line, "entry": true}), place);
    if definition.kind == DefinitionKind::Change {
        value["change"] = true.into();
    }
    value
}

pub(crate) fn place(Position { line, offset }: Position) -> Value {
    json!({"line": line, "offset": offset})
}

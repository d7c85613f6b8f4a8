//! The parts of the JSON results that are as in the JSON report.

use ducat_coverage::{ClassReport, MethodReport};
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

/// `method` is that of the use.
pub(crate) fn definition(class: &ClassReport, index: usize, method: &MethodReport) -> Value {
    let definition = &class.definitions[index];
    let origin = class.origin_of(index);
    let line = origin.map_or(method.line, |origin| origin.line);
    let mut value = json!(ducat_coverage::json::definition(definition, line));
    if let Some(origin) = origin {
        value["class"] = origin.class.as_str().into();
        value["method"] = origin.method_name.as_str().into();
        value["descriptor"] = origin.descriptor.as_str().into();
        value["source"] = json!(origin.source);
        if origin.is_default {
            value["default"] = true.into();
        }
    }
    value
}

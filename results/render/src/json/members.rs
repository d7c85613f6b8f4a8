//! How `explain` and `graph` name a method and a definition.

use ducat_coverage::{ClassReport, DefinitionIndex, MethodReport};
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

/// Where a definition is. `method` is the method of its use.
pub(crate) fn definition(class: &ClassReport, index: DefinitionIndex, method: &MethodReport) -> Value {
    let definition = &class.definitions[index];
    let site = class.site_of(index);
    let line = site.map_or(method.line, |site| site.line);
    let mut value = json!(super::PlaceJson::of_definition(definition, line));
    if let Some(site) = site {
        value["class"] = site.class.as_str().into();
        value["method"] = site.method_name.as_str().into();
        value["descriptor"] = site.descriptor.as_str().into();
        value["source"] = json!(site.source);
        if site.is_default {
            value["default"] = true.into();
        }
        if let Some(framework) = site.framework {
            value["filled_by"] = framework.name().into();
        }
    }
    value
}

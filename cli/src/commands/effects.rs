//! `ducat effects`: which methods of a class read or change its objects, and why.

use std::io::{self, Write};

use anyhow::Result;
use ducat_classfile::descriptor::parameter_names;
use ducat_coverage::SCHEMA;
use ducat_coverage::wording::missing_classes;
use ducat_program::effects::MethodEffect;
use ducat_run::Workspace;
use ducat_run::effects::{ClassEffects, of_class};
use ducat_text::{Align, Columns, printable};
use serde_json::json;

use crate::arguments::Format;
use crate::settings::Destination;
use crate::terminal;

pub fn effects(workspace: &Workspace, asked: &str, to: &Destination) -> Result<()> {
    let ClassEffects { class, listing } = of_class(workspace, asked)?;
    let missing: Vec<_> = listing.missing.iter().collect();
    let warnings: Vec<_> = missing_classes(&missing).into_iter().collect();
    terminal::warn_of_all(&warnings);
    to.write(|out| match to.format {
        Format::Json => {
            let methods: Vec<_> = listing.methods.iter().map(as_json).collect();
            let result = json!({"schema": SCHEMA, "class": class, "warnings": warnings, "methods": methods});
            writeln!(out, "{result}")
        }
        _ => write_text(&class, &listing.methods, out),
    })
}

fn as_json(method: &MethodEffect) -> serde_json::Value {
    json!({
        "name": method.name, "descriptor": method.descriptor, "static": method.is_static, "reads": method.reads,
        "changes": method.changes, "changed_parameters": method.changed_parameters, "reason": method.reason,
    })
}

fn write_text(class: &str, methods: &[MethodEffect], out: &mut impl Write) -> io::Result<()> {
    let mut rows = vec![[class, "Effect", "Because"].map(printable)];
    for method in methods {
        let signature =
            format!("{}({})", method.name, parameter_names(method.descriptor.as_bytes()).join(", "));
        rows.push([printable(&signature), describe(method), printable(&method.reason)]);
    }
    for line in Columns::lines(&[Align::Left; 3], &rows) {
        writeln!(out, "{line}")?;
    }
    Ok(())
}

fn describe(method: &MethodEffect) -> String {
    let mut effects = Vec::new();
    if method.reads {
        effects.push("reads".to_owned());
    }
    if method.changes {
        effects.push("changes".to_owned());
    }
    effects.extend(method.changed_parameters.iter().map(|number| format!("changes {number}")));
    if effects.is_empty() { "-".into() } else { effects.join(", ") }
}

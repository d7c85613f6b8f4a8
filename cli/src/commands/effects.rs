//! `ducat effects`: which methods of a class read or change its objects, and why.

use std::io::{self, Write};

use anyhow::{Context, Result};
use ducat_classfile::descriptor::parameter_names;
use ducat_coverage::json::SCHEMA;
use ducat_coverage::text::missing_classes;
use ducat_program::effects::{Listing, MethodEffect, of_class};
use ducat_project::Project;
use ducat_text::printable;
use serde_json::json;

use crate::arguments::Format;
use crate::effects::{Modules, libraries};
use crate::settings::Settings;
use crate::{snapshot, terminal};

pub fn effects(settings: &Settings, asked: &str) -> Result<()> {
    let (run, _) = settings.store().load()?.unwrap_or_default();
    let project = Project { include: Vec::new(), exclude: Vec::new(), ..settings.project_at(&[])? };
    let mut files = snapshot::read(&project)?;
    if files.is_empty() {
        files.extend(run.classes.values().filter_map(|class| class.file.clone()));
    }
    let asked = asked.trim().replace('/', ".");
    let own = snapshot::find(&files, &asked)?;
    let modules = Modules::of(&project, &files);
    let libraries = libraries(settings, &run);
    let class_path = modules.class_path(own.map_or("", |file| project.module_of(&file.origin)), &libraries);
    let name = own.map_or(&asked, |file| &file.name);
    let listing = of_class(&class_path, &settings.effects, &name.replace('.', "/")).with_context(|| {
        format!("there is no class {asked}. Compile first. A library's needs its package, and perhaps --class-path.")
    })?;
    let warnings = Vec::from_iter(missing_classes(&Vec::from_iter(&listing.missing)));
    for warning in warnings.iter() {
        terminal::warn(warning);
    }
    terminal::write_result(settings.output.as_deref(), |out| match settings.format {
        Format::Json => {
            let methods: Vec<_> = listing.methods.iter().map(as_json).collect();
            writeln!(
                out,
                "{}",
                json!({"schema": SCHEMA, "class": name, "warnings": warnings, "methods": methods})
            )
        }
        _ => write_text(name, &listing, out),
    })
}

fn as_json(method: &MethodEffect) -> serde_json::Value {
    json!({
        "name": method.name, "descriptor": method.descriptor, "static": method.is_static, "reads": method.reads,
        "changes": method.changes, "changed_parameters": method.changed_parameters, "reason": method.reason,
    })
}

fn write_text(class: &str, listing: &Listing, out: &mut impl Write) -> io::Result<()> {
    let rows = listing.methods.iter().map(|method| {
        let own = [(method.reads, "reads"), (method.changes, "changes")].into_iter().filter(|it| it.0);
        let of_parameters = method.changed_parameters.iter().map(|number| format!("changes {number}"));
        let effect = own.map(|it| it.1.to_owned()).chain(of_parameters).collect::<Vec<_>>().join(", ");
        let signature =
            format!("{}({})", method.name, parameter_names(method.descriptor.as_bytes()).join(", "));
        [signature, if effect.is_empty() { "-".into() } else { effect }, method.reason.clone()]
    });
    let rows: Vec<_> = [[class, "Effect", "Because"].map(String::from)].into_iter().chain(rows).collect();
    let [first, second] =
        [0, 1].map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(56));
    rows.iter().try_for_each(|[name, effect, reason]| {
        writeln!(out, "{}", printable(&format!("{name:first$}  {effect:second$}  {reason}")))
    })
}

//! `ducat check`: fails if coverage is below a minimum.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use ducat_coverage::text::signature;
use ducat_coverage::{Criterion, Scope, Verdict};
use ducat_text::first_of;

use crate::arguments::Format;
use crate::reporting::counted_report;
use crate::settings::Settings;
use crate::{stored, terminal};

const GATE_FAILED: u8 = 3;

pub fn check(settings: &Settings) -> Result<ExitCode> {
    ensure!(
        !settings.min.is_empty(),
        "there is no minimum to check. Add --min all-uses=80, or set `min` in ducat.toml."
    );
    let coverage = stored::load(settings)?;
    let selection = settings.selection();
    let mut names = coverage.classes.values().filter_map(|class| Some(&class.file.as_ref()?.name));
    ensure!(
        names.any(|name| selection.has(name)),
        "--include and --exclude leave no class. A glob is a name, as in 'shop.*', or a path, as in '**/shop/**'."
    );
    let mut report = counted_report(settings, &coverage, &|class| selection.has(class))?;
    let unmeasured = report.methods().filter(|(_, method)| method.reason().is_some() && !method.ignored);
    if let Some(methods) = first_of(&unmeasured.map(|(class, it)| signature(class, it)).collect::<Vec<_>>()) {
        let warning = format!(
            "the pairs of {methods} are not measured, so no gate sees them. `ducat report` says why."
        );
        terminal::warn(&warning);
        report.warnings.push(warning);
    }
    if report.scope == Scope::Relation
        && settings.min.iter().all(|gate| gate.criterion != Criterion::AllRelations)
    {
        let warning = "these minimums count as in method scope. For relation scope's edges, add --min all-relations=80.";
        terminal::warn(warning);
        report.warnings.push(warning.into());
    }
    let verdict = Verdict::of(&report, &settings.min, settings.allow_incomplete);
    let output = settings.output.as_deref();
    terminal::write_result(output, |out| {
        if settings.format == Format::Json {
            verdict.write_json(out)
        } else {
            verdict.write_text(settings.all, terminal::palette(output), out)
        }
    })?;
    if let Some(path) = output.filter(|_| !verdict.has_passed()) {
        terminal::say(&format!("a gate failed. See {}", path.display()));
    }
    Ok(if verdict.has_passed() { ExitCode::SUCCESS } else { GATE_FAILED.into() })
}

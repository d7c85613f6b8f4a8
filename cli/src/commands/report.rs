//! `ducat report`: shows the stored data.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use ducat_collector::Coverage;
use ducat_project::Selection;
use ducat_report::{json, text};

use super::build_report;
use crate::arguments::Format;
use crate::settings::Settings;
use crate::{snapshot, terminal};

pub fn report(settings: &Settings, globs: &[String]) -> Result<()> {
    let coverage = load(settings)?;
    // A simple name will do, as it does in the report's own rows.
    let in_any_package = globs.iter().filter(|glob| !glob.contains('.')).map(|glob| format!("*.{glob}"));
    let asked = Selection::new(&in_any_package.chain(globs.iter().cloned()).collect::<Vec<_>>(), &[]);
    let selection = settings.selection();
    let report = build_report(settings, &coverage, &|class| asked.has(class) && selection.has(class));
    ensure!(
        globs.is_empty() || !report.classes.is_empty(),
        "no measured class matches {}. A glob matches dotted names, as in 'shop.*' or '*Cart'.",
        globs.join(" or ")
    );
    let previous = settings.store().previous();
    if !report.complete && previous.has_saved_run() {
        let folder = previous.folder().strip_prefix(&settings.folder).unwrap_or(previous.folder());
        terminal::say(&format!("for the last complete run, add --data {}", terminal::quoted(folder)));
    }
    let layout =
        text::Layout { everything: settings.all || !globs.is_empty(), criterion: settings.criterion };
    terminal::write_result(settings.output.as_deref(), |out| match settings.format {
        Format::Text => text::write_coverage(&report, layout, out),
        Format::Json => json::write(&report, out),
    })
}

fn load(settings: &Settings) -> Result<Coverage> {
    let Some((mut coverage, is_from_session)) = settings.store().load()? else {
        bail!(
            "there is no coverage data in {}. Measure first, as in: ducat run -- mvn test",
            settings.data.display()
        );
    };
    if is_from_session {
        let recorded = coverage.project.clone();
        snapshot::add_to(&mut coverage, &recorded)?;
        coverage.drop_outdated_classes();
        coverage.prefer_loaded_classes();
    }
    if settings.has_classes_flag {
        narrow_to_named_classes(settings, &mut coverage)?;
    }
    ensure!(
        coverage.classes.values().any(|class| class.file.is_some()),
        "the data in {} has no class{}. Measure again.",
        settings.data.display(),
        coverage
            .notes
            .first()
            .map_or(String::new(), |note| format!(": {}", note.to_string().trim_end_matches('.')))
    );
    Ok(coverage)
}

/// Shows the classes that `--classes` names: as they ran if they did, and as missed if not.
fn narrow_to_named_classes(settings: &Settings, coverage: &mut Coverage) -> Result<()> {
    let files = snapshot::read(&settings.project_at(&[])?)?;
    let names: BTreeSet<_> = files.iter().map(|file| file.name.clone()).collect();
    coverage.classes.retain(|_, class| class.file.as_ref().is_none_or(|file| names.contains(&file.name)));
    let stored: BTreeSet<_> =
        coverage.classes.values().filter_map(|it| Some(it.file.as_ref()?.name.clone())).collect();
    let others = files.into_iter().filter(|file| !stored.contains(&file.name));
    others.for_each(|file| coverage.add(ducat_collector::Record::Class(file)));
    Ok(())
}

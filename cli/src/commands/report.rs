//! `ducat report`: shows the stored data.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use ducat_collector::ClassCoverage;
use ducat_coverage::{json, text};
use ducat_project::Selection;

use super::{export, views};
use crate::arguments::Format;
use crate::reporting::counted_report;
use crate::settings::Settings;
use crate::{stored, terminal};

pub fn report(settings: &Settings, globs: &[String]) -> Result<()> {
    let coverage = stored::load(settings)?;
    let asked = Selection::of_names(globs);
    let selection = settings.selection();
    let mut report = counted_report(settings, &coverage, &|class| asked.has(class) && selection.has(class))?;
    let is_asked = |class: &ClassCoverage| class.file.as_ref().is_some_and(|file| asked.has(&file.name));
    let is_unchanged = || report.diff.is_some() && coverage.classes.values().any(is_asked);
    ensure!(
        globs.is_empty() || !report.classes.is_empty() || report.generated == 0,
        "only generated classes match {}. Add --include-generated to see them.",
        globs.join(" or ")
    );
    ensure!(
        globs.is_empty() || !report.classes.is_empty() || is_unchanged(),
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
    match settings.format {
        _ if report.contexts.is_some() => {}
        Format::Text | Format::Html if report.diagram.is_some() => {}
        Format::Text => {
            let (shown, _) = text::listed_methods(&report, layout);
            let shown: HashSet<_> = shown.iter().map(|(class, method)| (class.id, method.index)).collect();
            report.group_gaps(&coverage, |class, method| shown.contains(&(class.id, method.index)));
        }
        Format::Jacoco | Format::Cobertura | Format::Lcov => {}
        _ => report.group_gaps(&coverage, |_, _| true),
    }
    let output = settings.output.as_deref();
    match settings.format {
        Format::Html => views::write_site(settings, &coverage, &report),
        Format::Text => terminal::write_result(output, |out| {
            text::write_coverage(&report, layout, terminal::palette(output), out)
        }),
        Format::Json => terminal::write_result(output, |out| json::write(&report, out)),
        Format::Jacoco | Format::Cobertura | Format::Lcov | Format::Sarif | Format::Markdown => {
            export::write(settings, &coverage, &report)
        }
        Format::Dot | Format::Svg | Format::Maven | Format::Gradle => {
            unreachable!("the settings give these to other commands")
        }
    }
}

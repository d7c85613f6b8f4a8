//! `ducat report`: shows the stored data.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ducat_coverage::{Criterion, MOST_RANKED_CLASSES, Report};
use ducat_data::{ExecutionData, Scope};
use ducat_project::Selection;
use ducat_render::exports::{Checkout, Outline, cobertura, jacoco, lcov, markdown, sarif};
use ducat_render::{json, text};
use ducat_run::{Workspace, classes};

use super::site;
use crate::arguments::Format;
use crate::reporter::{Purpose, Reporter, Request};
use crate::settings::{Destination, ProjectSettings};
use crate::terminal;

/// With `globs`, it shows only those classes, in full. Gives the front page if it has written a site.
pub fn report(reporter: Reporter, globs: &[String], to: &Destination) -> Result<Option<PathBuf>> {
    let Reporter { project, settings } = reporter;
    let workspace = &project.workspace;
    let run = reporter.load(&[])?;
    if to.format == Format::Html {
        return site::write(run, reporter, globs, to).map(Some);
    }
    let has_only_counters = to.format.has_only_counters();
    let scope = if has_only_counters { reporter.scope_without_analysis() } else { settings.scope };
    let mut layout = settings.layout();
    layout.everything |= to.format == Format::Text && !globs.is_empty();
    layout.ranks_gaps = layout.everything
        || settings.diff.is_some()
        || selected_classes(&run, reporter) <= MOST_RANKED_CLASSES;
    let purpose = if layout.ranks_gaps { Purpose::of_format(to.format) } else { Purpose::StoredRun };
    let mut report = report_of(globs, scope, purpose, &run, reporter)?;
    mention_complete_run(&report, project);
    if !has_only_counters {
        group_shown_gaps(&mut report, &run, to.format, layout);
    }
    let checkout = Checkout::of(workspace.folder_of(&run));
    to.write(|out| match to.format {
        Format::Json => json::write_report(&report, to.json_form, out),
        Format::Jacoco => jacoco::write(&Outline::of(&report, &run), out),
        Format::Cobertura => cobertura::write(&Outline::of(&report, &run), checkout, out),
        Format::Lcov => lcov::write(&Outline::of(&report, &run), out),
        Format::Sarif => {
            let log = sarif::Log::of(&report, &run, checkout, layout);
            terminal::warn_of_all(log.warning().as_slice());
            log.write(out)
        }
        Format::Markdown => markdown::Comment { report: &report, data: &run, layout, checkout }.write(out),
        _ => text::write_report(&report, &run, layout, to.palette(), out),
    })?;
    Ok(None)
}

fn selected_classes(run: &ExecutionData, reporter: Reporter) -> usize {
    let selection = reporter.workspace().selection();
    classes::of_run(run).filter(|class| selection.has(&class.name)).count()
}

pub(super) fn mention_complete_run(report: &Report, project: &ProjectSettings) {
    if !report.complete && project.workspace.store().previous().has_saved_run() {
        terminal::say(&format!("for the last complete run, add --data {}", project.previous_data()));
    }
}

/// Fails if there are globs, and they leave nothing to show.
pub(super) fn report_of(
    globs: &[String],
    scope: Scope,
    purpose: Purpose,
    run: &ExecutionData,
    reporter: Reporter,
) -> Result<Report> {
    let asked = Selection::of_names(globs);
    let selection = reporter.workspace().selection();
    let shows = &|class: &str| asked.has(class) && selection.has(class);
    let report = reporter.build(run, Request { scope, shows, purpose })?;
    if !globs.is_empty() && report.classes.is_empty() {
        let globs = globs.join(" or ");
        ensure!(
            report.generated == 0,
            "only generated classes match {globs}. Add --include-generated to see them."
        );
        let is_unchanged = report.diff.is_some() && classes::of_run(run).any(|class| asked.has(&class.name));
        ensure!(
            is_unchanged,
            "no measured class matches {globs}. A glob matches dotted names, as in 'shop.*' or '*Cart'."
        );
    }
    Ok(report)
}

/// Grouping the missed pairs of a method takes time, so it is done only where the format shows them.
pub(super) fn group_shown_gaps(
    report: &mut Report,
    run: &ExecutionData,
    format: Format,
    layout: text::Layout,
) {
    let rules = report.rules();
    let shows_pairs =
        rules.has_local_pairs && (rules.criterion == Criterion::AllUses || format == Format::Json);
    if !shows_pairs {
        return;
    }
    if format == Format::Text {
        let listed = text::listed_methods(report, layout);
        let listed: HashSet<_> = listed.iter().map(|(class, method)| (class.id, method.index)).collect();
        report.group_gaps(run, |class, method| listed.contains(&(class.id, method.index)));
    } else {
        report.group_gaps(run, |_, _| true);
    }
}

pub fn open_in_browser(page: &Path, workspace: &Workspace) {
    if let Err(error) = opener::open_browser(page) {
        let shown = workspace.shortened(page).display();
        terminal::warn(&format!("cannot start a browser: {error}. Open {shown} yourself, or set BROWSER."));
    }
}

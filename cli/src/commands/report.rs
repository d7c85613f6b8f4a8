//! `ducat report`: shows the stored data.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ducat_coverage::{Criterion, Report};
use ducat_data::{ExecutionData, Scope};
use ducat_project::Selection;
use ducat_render::exports::{Checkout, Outline, cobertura, jacoco, lcov, markdown, sarif};
use ducat_render::html::Website;
use ducat_render::{json, text};
use ducat_run::explore::machines;
use ducat_run::{Workspace, classes};

use crate::arguments::Format;
use crate::progress::Progress;
use crate::reporter::{Purpose, Reporter, Request};
use crate::settings::Destination;
use crate::terminal;

/// With `globs`, it shows only those classes, in full. Gives the front page if it has written a site.
pub fn report(reporter: Reporter, globs: &[String], to: &Destination) -> Result<Option<PathBuf>> {
    let Reporter { project, settings } = reporter;
    let workspace = &project.workspace;
    let run = reporter.load(&[])?;
    let has_only_counters = matches!(to.format, Format::Jacoco | Format::Cobertura | Format::Lcov);
    let scope = if has_only_counters { reporter.scope_without_analysis() } else { settings.scope };
    let mut report = report_of(globs, scope, Purpose::of_format(to.format), &run, reporter)?;
    if !report.complete && workspace.store().previous().has_saved_run() {
        terminal::say(&format!("for the last complete run, add --data {}", project.previous_data()));
    }
    let mut layout = settings.layout();
    layout.everything |= to.format == Format::Text && !globs.is_empty();
    if !has_only_counters {
        group_shown_gaps(&mut report, &run, to.format, layout);
    }
    if to.format == Format::Html {
        return write_site(&report, &run, reporter, to).map(Some);
    }
    let checkout = Checkout::of(workspace.folder_of(&run));
    to.write(|out| match to.format {
        Format::Json => json::write_report(&report, out),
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

/// Fails if there are globs, and they leave nothing to show.
fn report_of(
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
fn group_shown_gaps(report: &mut Report, run: &ExecutionData, format: Format, layout: text::Layout) {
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

fn write_site(report: &Report, run: &ExecutionData, reporter: Reporter, to: &Destination) -> Result<PathBuf> {
    let workspace = reporter.workspace();
    let folder = match &to.output {
        Some(folder) => workspace.folder.join(folder),
        None => workspace.data.join("html"),
    };
    let name = run.project.folder.file_name().or(workspace.folder.file_name());
    let title = name.map_or("Coverage".into(), |name| name.to_string_lossy());
    let site = Website { report, data: run, title: &title, criterion: reporter.settings.criterion };
    // The site of a scope that analyses the whole program has no place for machines.
    let has_machines = report.rules().analysis.is_none();
    let kept = machines::of_run(workspace, run, |name| {
        has_machines && report.classes.iter().any(|class| class.name == name)
    });
    for class in &kept.undrawn {
        terminal::warn(&format!(
            "the report has no state machine of {class}. `ducat states {}` draws one, and executes the class to do so.",
            terminal::quoted_class(class)
        ));
    }
    let progress = Progress::new("Writing pages", Some(report.classes.len()));
    let front_page = site.write(&kept.machines, &folder, || progress.step())?;
    drop(progress);
    terminal::say(&format!("wrote {}", workspace.shortened(&front_page).display()));
    Ok(front_page)
}

pub fn open_in_browser(page: &Path, workspace: &Workspace) {
    if let Err(error) = opener::open_browser(page) {
        let shown = workspace.shortened(page).display();
        terminal::warn(&format!("cannot start a browser: {error}. Open {shown} yourself, or set BROWSER."));
    }
}

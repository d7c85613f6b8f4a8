//! `ducat report --format html`: one site with every scope that the run recorded.

use std::path::PathBuf;

use anyhow::Result;
use ducat_coverage::machine::Machine;
use ducat_coverage::{AlignedSources, Report};
use ducat_data::{ExecutionData, Scope};
use ducat_render::html::{Navigation, Site, SiteScope};
use ducat_run::explore::machines;
use ducat_run::{Workspace, stored};

use super::report::{group_shown_gaps, mention_complete_run, report_of};
use crate::arguments::Format;
use crate::progress::Progress;
use crate::reporter::{Purpose, Reporter};
use crate::settings::Destination;
use crate::terminal;

/// The site opens in the scope of the settings. Gives its front page.
pub fn write(
    mut run: ExecutionData,
    reporter: Reporter,
    globs: &[String],
    to: &Destination,
) -> Result<PathBuf> {
    let Reporter { project, settings } = reporter;
    let workspace = &project.workspace;
    let scopes = run.scopes() | Scope::Method;
    for scope in scopes - settings.scope {
        stored::prepare_for(scope, workspace, &mut run);
    }
    let run = &run;
    let report_in = |scope, sources: &AlignedSources| -> Result<Report> {
        let settings = &settings.in_scope(scope);
        let mut report = report_of(globs, scope, Purpose::Reading, run, Reporter { project, settings })?;
        report.reuse(sources);
        group_shown_gaps(&mut report, run, Format::Html, settings.layout());
        Ok(report)
    };
    let add = |site: &mut Site, report: Report| {
        let criterion = settings.in_scope(report.scope).criterion;
        let progress = Progress::new("Writing pages", Some(report.classes.len()));
        site.add(&SiteScope { report: &report, data: run, criterion }, || progress.step())
    };

    // A wrong glob or revision is refused before anything is written.
    let first = report_in(Scope::Method, &AlignedSources::default())?;
    let sources = first.aligned_sources();
    mention_complete_run(&first, project);
    let folder =
        to.output.as_ref().map_or(workspace.data.join("html"), |folder| workspace.folder.join(folder));
    let name = run.project.folder.file_name().or(workspace.folder.file_name());
    let title = name.map_or("Coverage".into(), |name| name.to_string_lossy());
    let navigation = Navigation { title: &title, scopes, opening: settings.scope };
    let mut site = Site::create(&folder, navigation, drawn_machines(&first, run, workspace))?;
    add(&mut site, first)?;
    for scope in scopes - Scope::Method {
        add(&mut site, report_in(scope, &sources)?)?;
    }
    let front_page = site.finish()?;
    terminal::say(&format!("wrote {}", workspace.shortened(&front_page).display()));
    Ok(front_page)
}

fn drawn_machines(report: &Report, run: &ExecutionData, workspace: &Workspace) -> Vec<Machine> {
    let kept = machines::of_run(workspace, run, |name| report.classes.iter().any(|class| class.name == name));
    for class in &kept.undrawn {
        terminal::warn(&format!(
            "the report has no state machine of {class}. `ducat states {}` draws one, and executes the class to do so.",
            terminal::quoted_class(class)
        ));
    }
    kept.machines
}

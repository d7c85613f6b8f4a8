//! Makes the report that the commands show, and prints its warnings.

use std::path::Path;

use anyhow::Result;
use ducat_collector::{Coverage, Record};
use ducat_coverage::{IgnoreRules, Options, Report, Scope};
use ducat_program::Libraries;
use ducat_program::contexts::Contexts;
use ducat_program::relations::Diagram;
use ducat_project::{Project, ProjectExt, SourceFinder};

use crate::changes::Changes;
use crate::progress::Progress;
use crate::settings::{DEFAULT_DATA, Settings};
use crate::sources::Sources;
use crate::{contexts, diagram, effects, snapshot, terminal};

/// Picks classes by their dotted names.
type Shows<'s> = &'s (dyn Fn(&str) -> bool + Sync);

/// What a scope needs from an analysis of the whole program.
enum Forecast {
    None,
    Relations(Diagram),
    Contexts(Box<Contexts>),
    /// No analysis, but the facts that would cover each pair.
    Proofs,
}

/// The report of stored data, less all that needs such an analysis.
pub fn build_report(settings: &Settings, coverage: &Coverage, shows: Shows) -> Report {
    announced(assemble(settings, settings.scope, coverage, Forecast::None, shows, false).0)
}

/// The whole report, narrowed as `--diff` asks.
pub fn counted_report(settings: &Settings, coverage: &Coverage, shows: Shows) -> Result<Report> {
    let folder = project_folder(settings, coverage);
    let changes = settings.diff.as_ref().map(|revision| Changes::since(revision, folder)).transpose()?;
    let forecast = predictions(settings, coverage, || effects::libraries(settings, coverage))?;
    let (mut report, _) = assemble(settings, settings.scope, coverage, forecast, shows, false);
    changes.map_or(Ok(()), |changes| changes.narrow(&mut report, coverage, settings))?;
    Ok(announced(report))
}

/// The report of classes that have just been read, and what to remember of their sources.
pub fn fresh_report(settings: &Settings, coverage: &Coverage) -> (Report, Vec<Record>) {
    let (report, sources) = assemble(settings, settings.scope, coverage, Forecast::None, &|_| true, true);
    (announced(report), sources.into_records(coverage))
}

/// The report of a project's classes, which have not run.
pub fn requirements(settings: &Settings, project: &Project, coverage: &Coverage) -> Result<Report> {
    let forecast = predictions(settings, coverage, || {
        let mut libraries = effects::last_libraries(settings);
        // They have the project's lists of services.
        libraries.class_path.extend(project.class_roots());
        libraries
    })?;
    let selection = settings.selection();
    Ok(announced(
        assemble(settings, settings.scope, coverage, forecast, &|class| selection.has(class), true).0,
    ))
}

/// The pairs that a search is to cover. Its warnings are not printed.
pub fn report_with_proofs(settings: &Settings, scope: Scope, coverage: &Coverage, shows: Shows) -> Report {
    assemble(settings, scope, coverage, Forecast::Proofs, shows, true).0
}

fn predictions(
    settings: &Settings,
    coverage: &Coverage,
    libraries: impl FnOnce() -> Libraries,
) -> Result<Forecast> {
    Ok(match settings.scope {
        Scope::Relation => Forecast::Relations(diagram_of(settings, coverage, &libraries())?),
        Scope::Context => Forecast::Contexts(contexts::of(settings, coverage, &libraries())?.into()),
        _ => Forecast::None,
    })
}

fn diagram_of(settings: &Settings, coverage: &Coverage, libraries: &Libraries) -> Result<Diagram> {
    diagram::of(settings, coverage.classes.values().filter_map(|class| class.file.as_ref()), libraries)
}

/// That of a run in another scope, with only the warnings that `earlier` did not have.
pub fn deeper_report(
    settings: &Settings,
    scope: Scope,
    coverage: &Coverage,
    earlier: &Report,
) -> Result<Report> {
    let diagram = || diagram_of(settings, coverage, &effects::libraries(settings, coverage));
    let forecast = if scope == Scope::Relation { Forecast::Relations(diagram()?) } else { Forecast::None };
    let (mut report, _) = assemble(settings, scope, coverage, forecast, &|_| true, true);
    report.warnings.retain(|warning| !earlier.warnings.contains(warning));
    Ok(announced(report))
}

fn announced(report: Report) -> Report {
    for warning in report.warnings.iter() {
        terminal::warn(warning);
    }
    report
}

/// Data may be read in another folder than it was recorded in, on another machine, or in a copy of the project.
pub fn project_folder<'f>(settings: &'f Settings, coverage: &'f Coverage) -> &'f Path {
    let recorded = &coverage.project.folder;
    let was_copied =
        settings.data == settings.folder.join(DEFAULT_DATA) && !recorded.starts_with(&settings.folder);
    if recorded.is_dir() && !was_copied { recorded } else { &settings.folder }
}

/// The project of a run, in the folder in which it is now.
pub fn project_here(settings: &Settings, coverage: &Coverage) -> Project {
    let mut build = coverage.project.build.clone();
    build.encoding = settings.encoding.clone().or(build.encoding);
    Project { folder: project_folder(settings, coverage).into(), build, ..Project::default() }
}

/// The run has warned of its own globs, and has not stored the classes that those exclude.
fn idle_globs_of_report(settings: &Settings, coverage: &Coverage) -> Vec<String> {
    let new = |globs: &[String], of_run: &[String]| {
        Vec::from_iter(globs.iter().filter(|glob| !of_run.contains(glob)).cloned())
    };
    let include = new(&settings.include, &coverage.project.include);
    let exclude = new(&settings.exclude, &coverage.project.exclude);
    let names = coverage.classes.values().filter_map(|class| Some(class.file.as_ref()?.name.as_str()));
    snapshot::idle_globs(&include, &exclude, names).map(|note| note.to_string()).collect()
}

fn assemble(
    settings: &Settings,
    scope: Scope,
    coverage: &Coverage,
    forecast: Forecast,
    shows: Shows,
    is_fresh: bool,
) -> (Report, Sources) {
    let project = project_here(settings, coverage);
    let finder = SourceFinder::new(&project, &settings.sources);
    // A search for tests is about the class that the user has named.
    let shows_generated = settings.include_generated || matches!(forecast, Forecast::Proofs);
    let find_source = &|origin: &str, in_package: &str| finder.find(origin, in_package);
    let options =
        Options { shows, shows_generated, find_source, project: &project, p_use: settings.p_use, scope };

    let progress = Progress::new("Analysing classes", Some(coverage.classes.len()));
    let counting = |class: &str| {
        progress.step();
        shows(class)
    };
    let counted = &Options { shows: &counting, ..options };
    let mut report = match forecast {
        Forecast::None => Report::of(coverage, counted),
        Forecast::Proofs => Report::with_proofs(coverage, counted),
        Forecast::Relations(diagram) => Report::with_diagram(coverage, counted, Some(diagram)),
        Forecast::Contexts(analysis) => Report::with_contexts(coverage, counted, *analysis),
    };
    drop(progress);

    let mut sources = Sources::read(&report);
    if !is_fresh {
        let warning = sources.verify(&mut report, coverage, &project.folder);
        report.warnings.extend(warning);
    }
    report.warnings.extend(sources.encoding_warning(&project));
    report.warnings.extend(idle_globs_of_report(settings, coverage));
    let rules = IgnoreRules::new(&settings.ignore, &settings.ignore_annotations);
    report.ignore(&rules, |class| sources.ignore_comments(class.id, coverage), coverage, &options);
    (report, sources)
}

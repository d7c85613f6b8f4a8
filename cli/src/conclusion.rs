//! Turns what JVMs have recorded into the stored run, whether `ducat run` or a build's plugin started them.

use anyhow::Result;
use ducat_collector::{ClassFile, Coverage, Note, Record, RunLock, Store};
use ducat_coverage::Report;
use ducat_project::ProjectExt;
use ducat_project::may_name;
use ducat_text::first_of;

use crate::reporting::fresh_report;
use crate::settings::Settings;
use crate::{NothingMeasured, effects, snapshot, terminal};

/// Adds what did not run: the other classes, and the watched ones whose objects no test touched.
pub fn complete(settings: &Settings, coverage: &mut Coverage) -> Result<()> {
    let project = coverage.project.clone();
    snapshot::add_to(coverage, &project)?;
    coverage.prefer_loaded_classes();
    for asked in &settings.states {
        let names = coverage.classes.values().filter_map(|class| Some(&class.file.as_ref()?.name));
        let named = Vec::from_iter(names.filter(|name| may_name(asked, name)).cloned());
        if named.is_empty() {
            terminal::warn(&format!("--states names {asked}, but no such class was measured."));
        }
        for class in named {
            coverage.add(Record::Watched(class));
        }
    }
    Ok(())
}

/// `advice` says what to check if no JVM loaded a class of the project.
pub fn ensure_measured(coverage: &Coverage, advice: &str) -> Result<()> {
    if coverage.has_measurements() {
        Ok(())
    } else {
        Err(NothingMeasured(likely_cause(coverage, advice)).into())
    }
}

/// Stores the run, after the earlier data if it is to be appended to any. Gives its report in method scope.
pub fn save(
    settings: &Settings,
    store: &Store,
    lock: &RunLock,
    coverage: &mut Coverage,
    earlier: Option<Coverage>,
) -> Result<Report> {
    let replaces_data = earlier.is_none();
    if let Some(earlier) = earlier {
        append(coverage, earlier);
    }
    if coverage.recorded().state {
        effects::add_changes(settings, coverage, |run| effects::libraries(settings, run));
    }
    let prepare = || -> Result<_> {
        let is_partial = replaces_data && coverage.is_complete() && store.keep_fuller_run(coverage)?;
        Ok((store.draft(lock, coverage)?, is_partial))
    };
    let (prepared, (report, sources)) = rayon::join(prepare, || fresh_report(settings, coverage));
    let (draft, is_partial) = prepared?;
    store.save(draft, coverage, sources)?;
    if is_partial {
        let previous = store.previous();
        let folder = previous.folder().strip_prefix(&settings.folder).unwrap_or(previous.folder());
        terminal::warn(&format!(
            "this run replaced the data of a whole suite, or of another run that covered much more. The fullest \
             recent run is kept as the previous one: ducat report --data {}",
            terminal::quoted(folder)
        ));
    }
    Ok(report)
}

fn append(coverage: &mut Coverage, earlier: Coverage) {
    let project = &coverage.project;
    let roots: Vec<_> = project.class_roots().iter().map(|root| project.describe(root)).collect();
    let selection = project.selection();
    // This run has every class that is still where it looked.
    let is_gone = |file: &ClassFile| {
        let is_under =
            |root: &String| file.origin.strip_prefix(root).is_some_and(|it| it.starts_with(['/', '!']));
        file.inlined_from.is_empty() && selection.has(&file.name) && roots.iter().any(is_under)
    };
    if let Some(names) = first_of(&Vec::from_iter(coverage.append_to(earlier, is_gone))) {
        terminal::warn(&format!(
            "{names} has changed since the earlier runs, so only this run counts for it."
        ));
    }
}

fn likely_cause(coverage: &Coverage, advice: &str) -> String {
    let project = &coverage.project;
    let refused = coverage.classes.values().find_map(|it| Some((it.file.as_ref()?, it.refusal.as_ref()?)));
    let has_classes = coverage.classes.values().any(|class| class.file.is_some());
    if let Some(Note::Incomplete(reason)) = coverage.notes.first() {
        reason.clone()
    } else if let Some(note) = coverage.notes.iter().rfind(|note| !matches!(note, Note::IdleGlob { .. })) {
        format!("{}.", note.to_string().trim_end_matches('.'))
    } else if let Some((file, reason)) = refused {
        format!("{} could not be rewritten: {reason}.", file.name)
    } else if coverage.classes.values().any(|class| class.methods.is_some()) {
        "instrumented classes ran, but their originals were not found. Name those with --classes.".into()
    } else if project.class_roots().is_empty() {
        "there are no Maven, Gradle or sbt classes under this folder. Name yours with --classes.".into()
    } else if !has_classes && project.include.len() + project.exclude.len() > 0 {
        "--include and --exclude leave no class. A glob is a name, as in 'shop.*', or a path, as in '**/shop/**'.".into()
    } else if !has_classes {
        format!(
            "{} has no class files. Name the compiled classes with --classes.",
            project.describe(&project.class_roots()[0])
        )
    } else {
        format!("no JVM loaded a class of the project. {advice}")
    }
}

//! `ducat run`: runs a command with the agent in its JVMs, and stores what they covered.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use ducat_collector::{ClassFile, Coverage, Note, Record, RunLock, Session, Store, Wishes};
use ducat_report::{Criterion, Scope, text};

use crate::build_tools::Launch;
use crate::footprints::Earlier;
use crate::platform::{self, Ending};
use crate::reporting::{deeper_report, fresh_report};
use crate::settings::Settings;
use crate::{NothingMeasured, effects, snapshot, terminal};

pub fn run(settings: &Settings, words: &[OsString]) -> Result<ExitCode> {
    let project = settings.project_to_measure()?;
    let store = settings.store();
    let lock = store.lock()?;
    let earlier = Earlier::load(settings, &store, &lock)?;
    let session = store.start_run(&lock, &project)?;
    if settings.wishes() != Wishes::default() || settings.relation_scope {
        session.ask_for(&project, settings.wishes(), [settings.relation_scope, settings.context_scope])?;
    }
    let (launch, ending) = execute(settings, words, &session).inspect_err(|_| store.abandon(&session))?;
    match conclude(settings, &store, &lock, &session, &launch, &ending, earlier) {
        Err(error) if ending.code == 0 => return Err(error),
        // The command's own failure is the likely cause, and its code says more.
        Err(error) if error.is::<NothingMeasured>() => {
            terminal::say(&format!(
                "the command failed with code {} before anything was measured.",
                ending.code
            ));
        }
        Err(error) => terminal::error(&error),
        Ok(()) => {}
    }
    Ok(ending.code.into())
}

fn execute(settings: &Settings, words: &[OsString], session: &Session) -> Result<(Launch, Ending)> {
    let launch = Launch::prepare(words, settings.route, session)?;
    let ending = platform::run_to_end(&mut launch.command()).map_err(|error| {
        let program = words[0].to_string_lossy();
        match error.kind() {
            ErrorKind::NotFound if program.contains(' ') => {
                anyhow!(
                    "cannot start `{program}`: no such program. Give the command without quotes around it."
                )
            }
            ErrorKind::NotFound => {
                anyhow!("cannot start `{program}`: no such program. Check its name and your PATH.")
            }
            _ => anyhow!("cannot start `{program}`: {error}. Check that it is an executable file."),
        }
    })?;
    Ok((launch, ending))
}

/// If storing fails, the session stays on disk, and `report` reads it from there.
fn conclude(
    settings: &Settings,
    store: &Store,
    lock: &RunLock,
    session: &Session,
    launch: &Launch,
    ending: &Ending,
    mut earlier: Earlier,
) -> Result<()> {
    let mut coverage = Coverage::default();
    session.collect(&mut coverage)?;
    launch.notice(session, &coverage).into_iter().for_each(terminal::say);
    let project = coverage.project.clone();
    snapshot::add_to(&mut coverage, &project)?;
    coverage.prefer_loaded_classes();
    if ending.interrupted {
        coverage.add(Record::Note(Note::Incomplete("it was interrupted.".into())));
    }
    let is_selection = earlier.take_footprints(settings, &mut coverage, ending.code != 0);
    if !coverage.has_measurements() && !is_selection {
        store.abandon(session);
        return Err(NothingMeasured(likely_cause(&coverage, launch)).into());
    }
    earlier.data.into_iter().for_each(|earlier| append(&mut coverage, earlier));
    if coverage.recorded().state {
        effects::add_changes(settings, &mut coverage, |run| effects::libraries(settings, run));
    }
    let (draft, (report, sources)) =
        rayon::join(|| store.draft(lock, &coverage), || fresh_report(settings, &coverage));
    store.save(draft?, &coverage, sources)?;
    let data =
        settings.data_flag.as_ref().map_or(String::new(), |it| format!(" --data {}", terminal::quoted(it)));
    let deeper = [(Scope::State, settings.scopes.state), (Scope::Class, settings.class_scope)];
    let deeper = deeper.iter().filter(|it| it.1).map(|it| deeper_report(settings, it.0, &coverage, &report));
    let deeper: Vec<_> = deeper.collect::<Result<_>>()?;
    // These figures need an analysis of the whole program, which a run pays for only if it names one.
    let relations = (settings.relation_scope && settings.has_analysis_flag)
        .then(|| deeper_report(settings, Scope::Relation, &coverage, &report));
    for mut report in [report].into_iter().chain(deeper) {
        let report = &mut report;
        report.group_gaps(&coverage, |_, _| false);
        let [figures, findings] = text::summary(report);
        let lead = if report.scope == Scope::Method {
            String::new()
        } else {
            format!("in {} scope, ", report.scope.name())
        };
        let scope = if report.totals.has_paths { Scope::Path } else { report.scope };
        let more = format!("{findings}. To see more: ducat report{}{data}", scope.flag());
        text::first_gap(report)
            .into_iter()
            .chain([figures, more])
            .for_each(|line| terminal::say(&format!("{lead}{line}")));
    }
    if let Some(report) = relations.transpose()? {
        terminal::say(&format!(
            "in relation scope, all-relations {}",
            report.totals[Criterion::AllRelations]
        ));
    }
    if settings.relation_scope {
        terminal::say(&format!(
            "to see the classes that each statement has met: ducat report --scope relation{data}"
        ));
    }
    if settings.context_scope {
        let main: String = settings
            .main
            .iter()
            .filter(|_| settings.has_analysis_flag)
            .map(|it| format!(" --main {}", terminal::quoted(it.as_ref())))
            .collect();
        terminal::say(&format!(
            "to see the contexts in which each pair was tested: ducat report --scope context{main}{data}"
        ));
    }
    Ok(())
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
    if let Some(names) = text::first_of(&Vec::from_iter(coverage.append_to(earlier, is_gone))) {
        terminal::warn(&format!(
            "{names} has changed since the earlier runs, so only this run counts for it."
        ));
    }
}

fn likely_cause(coverage: &Coverage, launch: &Launch) -> String {
    let project = &coverage.project;
    let refused = coverage.classes.values().find_map(|it| Some((it.file.as_ref()?, it.refusal.as_ref()?)));
    let has_classes = coverage.classes.values().any(|class| class.file.is_some());
    if let Some(note) = coverage.notes.last() {
        format!("{}.", note.to_string().trim_end_matches('.'))
    } else if let Some((file, reason)) = refused {
        format!("{} could not be rewritten: {reason}.", file.name)
    } else if coverage.classes.values().any(|class| class.methods.is_some()) {
        "instrumented classes ran, but their originals were not found. Name those with --classes.".into()
    } else if project.class_roots().is_empty() {
        "there are no Maven, Gradle or sbt classes under this folder. Name yours with --classes.".into()
    } else if !has_classes && project.include.len() + project.exclude.len() > 0 {
        "--include and --exclude leave no class. A glob matches dotted names, as in 'shop.*'.".into()
    } else if !has_classes {
        format!(
            "{} has no class files. Name the compiled classes with --classes.",
            project.describe(&project.class_roots()[0])
        )
    } else {
        format!("no JVM loaded a class of the project. {}", launch.advice())
    }
}

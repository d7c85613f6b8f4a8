//! Turns what JVMs have recorded into the stored run, whether `ducat run` or a build's plugin started them.

use anyhow::Result;
use ducat_collector::{RunLock, Session};
use ducat_data::{ExecutionData, Note, Record, RunTimes, Scope, StoredClass, Trace};
use ducat_project::{ProjectExt, may_name};
use ducat_text::first_of;

use super::footprints::{self, Ran};
use super::recording::Recording;
use crate::{Message, Messages, Workspace, classes, effects, unloaded};

/// The error of a run in which no class of the project ran with probes. It has the likely cause.
#[derive(Debug, thiserror::Error)]
#[error("nothing was measured: {0}")]
pub struct NothingMeasured(String);

/// A run on its way into the data folder, which it keeps locked.
pub struct Conclusion<'c> {
    pub(super) workspace: &'c Workspace,
    recording: &'c Recording,
    pub(super) lock: RunLock,
    pub(super) run: ExecutionData,
    /// What the run is to be appended to.
    pub(super) earlier: Option<ExecutionData>,
}

pub struct Saved<R> {
    pub data: ExecutionData,
    pub report: R,
    /// Whether it took the place of a run that covered much more, which is now the store's previous one.
    pub has_replaced_fuller_run: bool,
}

impl<'c> Conclusion<'c> {
    pub(super) fn lock(workspace: &'c Workspace, recording: &'c Recording) -> Result<Self> {
        let lock = workspace.store().lock()?;
        Ok(Self { workspace, recording, lock, run: ExecutionData::default(), earlier: None })
    }

    /// The data folder stays untouched if nothing was measured.
    pub(super) fn of_joined_parts(
        workspace: &'c Workspace,
        recording: &'c Recording,
        mut run: ExecutionData,
        advice: &str,
        messages: &mut Messages,
    ) -> Result<Self> {
        add_what_did_not_run(&mut run, recording, messages)?;
        if workspace.store().selection().is_none() {
            ensure_measured(&run, advice)?;
        }
        Ok(Self { run, ..Self::lock(workspace, recording)? })
    }

    pub(super) fn add_what_did_not_run(&mut self, messages: &mut Messages) -> Result<()> {
        add_what_did_not_run(&mut self.run, self.recording, messages)
    }

    /// [Ends](Self::end) the run of one session, which it deletes if that fails.
    pub(super) fn end_session(
        &mut self,
        session: &Session,
        times: RunTimes,
        advice: &str,
        messages: &mut Messages,
    ) -> Result<()> {
        self.end(times, None, advice, messages).inspect_err(|_| self.workspace.store().abandon(session))
    }

    /// Gives the run its footprints. If it has measured nothing, this fails, and `advice` says what to check.
    ///
    /// If some of the run's results are from earlier builds, `reused` has their traces.
    pub(super) fn end(
        &mut self,
        mut times: RunTimes,
        reused: Option<&[Trace]>,
        advice: &str,
        messages: &mut Messages,
    ) -> Result<()> {
        let Self { workspace, recording, run, earlier, .. } = self;
        times.has_failed |= !run.is_complete();
        run.times = Some(times);
        let ran = footprints::add_to(run, earlier, reused, times, workspace, recording, messages)
            .unwrap_or_else(|error| {
                messages.push(Message::Warning(format!("`ducat select` cannot use this run: {error}")));
                run.times = None;
                Ran::AnyTests
            });
        // A selection may be empty, and then keeps all the earlier data.
        if ran == Ran::Selection {
            return Ok(());
        }
        if !recording.append {
            *earlier = None;
        }
        ensure_measured(run, advice)
    }

    /// Stores the run, after the earlier data if it is to be appended to any.
    ///
    /// `report` runs while the data is written. It gives its result, and the records that are to be stored with the run.
    pub fn save<R: Send>(
        self,
        messages: &mut Messages,
        report: impl FnOnce(&ExecutionData) -> Result<(R, Vec<Record>)> + Send,
    ) -> Result<Saved<R>> {
        let Self { workspace, lock, mut run, earlier, .. } = self;
        let replaces_data = earlier.is_none();
        if let Some(earlier) = earlier {
            append(&mut run, earlier, messages);
        }
        if run.scopes().contains(Scope::State) {
            effects::add_changes(&mut run, &workspace.overrides, |run| workspace.libraries_of(run));
        }
        let store = workspace.store();
        let stage = || -> Result<_> {
            let has_replaced_fuller_run =
                replaces_data && run.is_complete() && store.keep_fuller_run(&run)?;
            Ok((store.stage(&lock, &run)?, has_replaced_fuller_run))
        };
        let (staged, reported) = rayon::join(stage, || report(&run));
        let (staged, has_replaced_fuller_run) = staged?;
        let (report, records) = reported?;
        store.save(staged, &run, records)?;
        Ok(Saved { data: run, report, has_replaced_fuller_run })
    }
}

/// Adds the classes that never loaded, and the watched ones whose objects no test touched.
fn add_what_did_not_run(
    run: &mut ExecutionData,
    recording: &Recording,
    messages: &mut Messages,
) -> Result<()> {
    unloaded::add_to(run)?;
    run.prefer_loaded_classes();
    for asked in &recording.watched {
        let names = classes::of_run(run).map(|class| &class.name);
        let named: Vec<_> = names.filter(|name| may_name(asked, name)).cloned().collect();
        if named.is_empty() {
            messages
                .push(Message::Warning(format!("--states names {asked}, but no such class was measured.")));
        }
        for class in named {
            run.add(Record::Watched(class));
        }
    }
    Ok(())
}

fn append(run: &mut ExecutionData, earlier: ExecutionData, messages: &mut Messages) {
    let project = &run.project;
    let roots: Vec<_> = project.class_roots().iter().map(|root| project.describe(root)).collect();
    let selection = project.selection();
    // This run has every class that is still where it looked.
    let is_gone = |class: &StoredClass| {
        let is_under =
            |root: &String| class.origin.strip_prefix(root).is_some_and(|rest| rest.starts_with(['/', '!']));
        class.inlined_from.is_empty() && selection.has(&class.name) && roots.iter().any(is_under)
    };
    let recompiled: Vec<_> = run.append_to(earlier, is_gone).into_iter().collect();
    if let Some(names) = first_of(&recompiled) {
        messages.push(Message::Warning(format!(
            "{names} has changed since the earlier runs, so only this run counts for it."
        )));
    }
}

fn ensure_measured(run: &ExecutionData, advice: &str) -> Result<()> {
    if run.has_measurements() { Ok(()) } else { Err(NothingMeasured(likely_cause(run, advice)).into()) }
}

fn likely_cause(run: &ExecutionData, advice: &str) -> String {
    if let Some(Note::Incomplete(reason)) = run.notes.first() {
        return reason.clone();
    }
    if let Some(note) = run.notes.iter().rfind(|note| !matches!(note, Note::IdleGlob { .. })) {
        return format!("{}.", note.to_string().trim_end_matches('.'));
    }
    for class in run.classes.values() {
        if let (Some(file), Some(reason)) = (&class.file, &class.refusal) {
            return format!("{} could not be rewritten: {reason}.", file.name);
        }
    }
    if run.classes.values().any(|class| class.methods.is_some()) {
        return "instrumented classes ran, but their originals were not found. Name those with --classes."
            .into();
    }
    let project = &run.project;
    let roots = project.class_roots();
    let Some(root) = roots.first() else {
        return "there are no Maven, Gradle or sbt classes under this folder. Name yours with --classes."
            .into();
    };
    if classes::of_run(run).next().is_some() {
        format!("no JVM loaded a class of the project. {advice}")
    } else if project.include.is_empty() && project.exclude.is_empty() {
        format!("{} has no class files. Name the compiled classes with --classes.", project.describe(root))
    } else {
        "--include and --exclude leave no class. A glob is a name, as in 'shop.*', or a path, as in '**/shop/**'.".into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_project::TestProject;

    #[test]
    fn a_run_that_measured_nothing_names_the_likely_cause() {
        let shop = TestProject::with_shared_output();
        let check = |change: &dyn Fn(&mut ExecutionData), expected: &str| {
            let mut run = ExecutionData::default();
            run.project = shop.workspace.project().unwrap();
            change(&mut run);
            unloaded::add_to(&mut run).unwrap();
            let message = ensure_measured(&run, "Check it.").unwrap_err().to_string();
            assert!(message.starts_with(&format!("nothing was measured: {expected}")), "{message}");
        };
        check(&|_| {}, "no JVM loaded a class of the project. Check it.");
        check(&|run| run.project.include.push("mail.*".into()), "--include and --exclude leave no class.");
        check(&|run| run.project.classes.push(shop.path("main")), "main has no class files.");
        check(&|run| run.project.build.modules.clear(), "there are no Maven, Gradle or sbt classes");
        check(&|run| run.add(Record::Note(Note::Incomplete("it was killed.".into()))), "it was killed.");
    }
}

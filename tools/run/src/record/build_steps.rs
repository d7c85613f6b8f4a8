//! A run in steps, each in a process of its own, for a build whose plugin starts the JVMs.
//!
//! Maven has one run for all its modules. Gradle has one for each test task, which it can cache as a part, and the
//! parts of a build are then joined.

use std::mem::take;
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Context, Result};
use ducat_collector::{RunLock, Session, Store};
use ducat_data::{AgentConfig, ExecutionData, Module, Project, Record, RunTimes, Trace};
use ducat_project::ProjectExt;
use ducat_project::build_tools::Route;

use super::conclusion::Conclusion;
use super::recording::Recording;
use crate::agent::Agent;
use crate::{Embedded, Messages, Workspace, stored};

/// What to check if no JVM loaded a class of the project.
const ADVICE: &str = "Check that tests ran, in a JVM of their own.";

pub struct BuildSteps<'b> {
    pub workspace: &'b Workspace,
    pub recording: &'b Recording,
    /// What the build says of its modules.
    pub description: &'b str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BuildOutcome {
    Passed,
    Failed,
}

impl BuildOutcome {
    fn ending_now(self, started: SystemTime) -> RunTimes {
        RunTimes { started, ended: SystemTime::now(), has_failed: self == Self::Failed }
    }
}

/// The data folders of the test tasks of one build.
pub struct Parts<'p> {
    pub ran: &'p [PathBuf],
    /// Those of the tasks that were up to date, or came from the build cache.
    pub reused: &'p [PathBuf],
    /// When the build started.
    pub started: SystemTime,
}

impl<'b> BuildSteps<'b> {
    /// Opens a run, and gives the JVM options that record into it. They are always arguments of the test JVM, and
    /// `route` says whether that passes them on in its environment.
    pub fn start(&self, route: Route, embedded: Embedded) -> Result<Vec<String>> {
        let project = self.project()?;
        let store = self.workspace.store();
        let session = store.start_run(&store.lock()?, &project)?;
        let options = Agent::for_session(&session, embedded)?.guarded_options();
        session.configure(&AgentConfig {
            options_for_children: (route == Route::Environment).then(|| options.join(" ")),
            ..self.recording.agent_config(self.workspace, project)
        })?;
        Ok(options)
    }

    /// Ends the open run.
    pub fn conclude(&self, outcome: BuildOutcome, messages: &mut Messages) -> Result<Conclusion<'b>> {
        let mut conclusion = Conclusion::lock(self.workspace, self.recording)?;
        let (session, started) = self.open_run(&conclusion.lock)?;
        self.load_earlier(&mut conclusion)?;
        session.collect(&mut conclusion.run)?;
        conclusion.run.project.add_description(self.description);
        conclusion.add_what_did_not_run(messages)?;
        conclusion.end_session(&session, outcome.ending_now(started), ADVICE, messages)?;
        Ok(conclusion)
    }

    fn load_earlier(&self, conclusion: &mut Conclusion) -> Result<()> {
        if self.recording.append {
            conclusion.earlier =
                stored::completed(self.workspace.store().latest_without_runs(&conclusion.lock)?)?;
        }
        Ok(())
    }

    /// Stores the open run as a part, which has only the classes that ran.
    pub fn seal(&self) -> Result<()> {
        let store = self.workspace.store();
        let lock = store.lock()?;
        let (session, _) = self.open_run(&lock)?;
        let mut part = ExecutionData::default();
        session.collect(&mut part)?;
        // Footprints need the whole project, which other tasks may still be building.
        let traces = take(&mut part.traces).into_iter().map(Record::Trace).collect();
        Ok(store.save(store.stage(&lock, &part)?, &part, traces)?)
    }

    /// Makes one run of the parts.
    pub fn join(
        &self,
        parts: &Parts,
        outcome: BuildOutcome,
        messages: &mut Messages,
    ) -> Result<Conclusion<'b>> {
        let mut run = ExecutionData::default();
        run.traces = merge_into(&mut run, parts.ran)?.unwrap_or_default();
        let reused = merge_into(&mut run, parts.reused)?;
        if !self.recording.per_test {
            // Only the parts that an earlier selection has left tell their tests apart.
            (run.tests, run.footprints) = Default::default();
        }
        // A part may come from a cache and know older folders, so only its word on its own task is kept.
        let of_parts = std::mem::replace(&mut run.project, self.project()?);
        for Module { folder, runners, .. } in of_parts.build.modules {
            run.project.build.add_module(Module { folder, runners, ..Module::default() });
        }
        let mut conclusion =
            Conclusion::of_joined_parts(self.workspace, self.recording, run, ADVICE, messages)?;
        self.load_earlier(&mut conclusion)?;
        conclusion.end(outcome.ending_now(parts.started), reused.as_deref(), ADVICE, messages)?;
        Ok(conclusion)
    }

    /// The project with the classes that the user has named, or else with those of the build.
    fn project(&self) -> Result<Project> {
        let mut project = if self.workspace.classes.is_empty() {
            self.workspace.project_without_classes()
        } else {
            self.workspace.project_to_run()?
        };
        project.add_description(self.description);
        Ok(project)
    }

    /// The session of the open run, and when that started.
    fn open_run(&self, lock: &RunLock) -> Result<(Session, SystemTime)> {
        self.workspace.store().open_run(lock).with_context(|| {
            format!(
                "the run in {} was deleted while its tests ran. Build again.",
                self.workspace.data.display()
            )
        })
    }
}

/// Adds the parts in these data folders to a run, and gives their traces. `None` if there is no data, as a task without
/// tests leaves none.
fn merge_into(run: &mut ExecutionData, parts: &[PathBuf]) -> Result<Option<Vec<Trace>>> {
    let mut traces: Option<Vec<_>> = None;
    for folder in parts {
        if let Some(part) = Store::at(folder.clone()).latest()? {
            run.merge(&part.data);
            traces.get_or_insert_default().extend(part.data.traces);
        }
    }
    Ok(traces)
}

//! A run in steps, each in a process of its own, for a build whose plugin starts the JVMs.
//!
//! Maven has one run for all its modules. Gradle has one for each test task, which it can cache as a part, and the
//! parts are joined for each report.

use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Context, Result};
use ducat_collector::{RunLock, Session, Store};
use ducat_data::{ExecutionData, Module, Project, RunTimes};
use ducat_project::ProjectExt;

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
    Finished,
    Failed,
}

impl<'b> BuildSteps<'b> {
    /// Opens a run, and gives the JVM options that record into it.
    pub fn start(&self, embedded: Embedded) -> Result<Vec<String>> {
        let project = self.project()?;
        let session = self.recording.start_run(self.workspace, &self.workspace.store().lock()?, project)?;
        Ok(Agent::for_session(&session, embedded)?.guarded_options())
    }

    /// Ends the open run.
    pub fn conclude(&self, outcome: BuildOutcome, messages: &mut Messages) -> Result<Conclusion<'b>> {
        let mut conclusion = Conclusion::lock(self.workspace, self.recording)?;
        let (session, started) = self.open_run(&conclusion.lock)?;
        if self.recording.append {
            conclusion.earlier =
                stored::completed(self.workspace.store().latest_without_runs(&conclusion.lock)?)?;
        }
        session.collect(&mut conclusion.run)?;
        conclusion.run.project.add_description(self.description);
        conclusion.add_what_did_not_run(messages)?;
        let times =
            RunTimes { started, ended: SystemTime::now(), has_failed: outcome == BuildOutcome::Failed };
        conclusion.end_session(&session, times, ADVICE, messages)?;
        Ok(conclusion)
    }

    /// Stores the open run as a part, which has only the classes that ran.
    pub fn seal(&self) -> Result<()> {
        let store = self.workspace.store();
        let lock = store.lock()?;
        let (session, _) = self.open_run(&lock)?;
        let mut part = ExecutionData::default();
        session.collect(&mut part)?;
        Ok(store.save(store.stage(&lock, &part)?, &part, Vec::new())?)
    }

    /// Makes one run of the parts in these data folders.
    pub fn join(&self, parts: &[PathBuf], messages: &mut Messages) -> Result<Conclusion<'b>> {
        let mut run = ExecutionData::default();
        for folder in parts {
            // A task without tests has no data.
            if let Some(part) = Store::at(folder.clone()).latest()? {
                run.merge(&part.data);
            }
        }
        // A part may come from a cache and know older folders, so only its word on its own task is kept.
        let of_parts = std::mem::replace(&mut run.project, self.project()?);
        for Module { folder, runners, .. } in of_parts.build.modules {
            run.project.build.add_module(Module { folder, runners, ..Module::default() });
        }
        Conclusion::of_joined_parts(self.workspace, self.recording, run, ADVICE, messages)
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

//! Reads what a session's JVMs have recorded, and finds out whether that is all that they covered.

use std::time::{Duration, Instant};

use ducat_data::{AgentConfig, ExecutionData, JvmProblem, Note, Project, Record};

use super::{Marker, PooledClasses, Session};
use crate::journal::{Journal, JvmState, replay};
use crate::{Error, Result};

/// A build tool may end a moment before its forks do.
const EXIT_TIME: Duration = Duration::from_secs(1);

/// The time for the shutdown hooks of a JVM that was told to end.
const SHUTDOWN_TIME: Duration = Duration::from_secs(30);

const OTHER_USER: &str = "a JVM could not record, since it may not write to the data folder. If it runs as \
    another user, name a folder outside the build's output with --data, and let that user write to it.";

const STILL_RUNNING: &str = "a JVM with classes of the project was still running when the command ended. \
    Make the command wait for it, or stop it.";

const NO_TESTS: &str = "no test of JUnit 4, 5 or 6 or of TestNG ran, so the data does not tell tests apart.";

/// Whether the JVMs of a session may still go on.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    UnderWay,
    Over,
}

impl Session {
    /// Adds what its JVMs have recorded. For a run, the command must have ended.
    pub fn collect(&self, data: &mut ExecutionData) -> Result<()> {
        if !self.is_run() {
            return self.collect_so_far(data);
        }
        self.await_exits();
        self.add_to(data, Phase::Over)
    }

    /// Adds what its JVMs have recorded so far. They may well go on.
    pub(crate) fn collect_so_far(&self, data: &mut ExecutionData) -> Result<()> {
        self.add_to(data, Phase::UnderWay)
    }

    fn add_to(&self, data: &mut ExecutionData, phase: Phase) -> Result<()> {
        let config = self.config();
        let has_settings = config.is_some();
        let config = config.unwrap_or_else(|| AgentConfig::new(Project::default()));
        if has_settings {
            data.add(Record::Project(config.project));
        }
        data.add(Record::RunScopes(config.scopes));
        let mut pool = PooledClasses::of(self);
        for journal in self.journals() {
            self.add_journal(&journal, &mut pool, data, phase)?;
        }
        for record in self.shared_records() {
            data.add(record);
        }
        if phase == Phase::Over && !(has_settings && self.has_every_journal()) {
            let folder = data.project.describe(self.folder());
            data.notes
                .insert(Note::Incomplete(format!("files in {folder} were deleted while the command ran.")));
        }
        self.note_problems(data);
        if config.per_test && data.tests.list.is_empty() && data.has_measurements() {
            data.notes.insert(Note::Warning(NO_TESTS.into()));
        }
        Ok(())
    }

    fn add_journal(
        &self,
        journal: &Journal,
        pool: &mut PooledClasses,
        data: &mut ExecutionData,
        phase: Phase,
    ) -> Result<()> {
        let reason = match replay(journal, pool, data) {
            Ok(jvm) => self.why_incomplete(journal, &jvm, phase).map(String::from),
            Err(Error::Io { source, .. }) => Some(format!("the data of a JVM cannot be read: {source}.")),
            Err(error) => return Err(error),
        };
        if let Some(reason) = reason {
            data.notes.insert(Note::Incomplete(reason));
        }
        Ok(())
    }

    /// Gives the JVMs that are ending the time to do so.
    fn await_exits(&self) {
        let started = Instant::now();
        let mut running = self.journals();
        loop {
            running.retain(|journal| journal.is_in_use() && !self.is_build_server(journal));
            let is_ending = |journal: &Journal| self.was_destroyed(journal) || journal.is_shutting_down();
            let limit = if running.iter().any(is_ending) { SHUTDOWN_TIME } else { EXIT_TIME };
            if running.is_empty() || started.elapsed() > limit {
                return;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    fn was_destroyed(&self, journal: &Journal) -> bool {
        self.has_marker(Marker::Destroyed { process: journal.process })
    }

    fn is_build_server(&self, journal: &Journal) -> bool {
        self.has_marker(Marker::BuildServer { process: journal.process })
    }

    /// Why a JVM's data is not all that it would have covered, if it is not.
    fn why_incomplete(&self, journal: &Journal, jvm: &JvmState, phase: Phase) -> Option<&'static str> {
        if jvm.has_lost_data {
            Some("a JVM could not write all its data. Is the disk full?")
        } else if jvm.is_running {
            let is_at_work = jvm.has_classes && !jvm.has_exited && !self.is_build_server(journal);
            if is_at_work && phase == Phase::Over { Some(STILL_RUNNING) } else { None }
        } else if jvm.is_damaged {
            Some("the data of a JVM is cut short or damaged. What is intact was read.")
        } else if jvm.has_exited || (jvm.has_ring && self.was_destroyed(journal)) {
            None
        } else {
            Some("a JVM was killed or crashed. What it covered until then was kept.")
        }
    }

    fn has_every_journal(&self) -> bool {
        // The journals are listed second, since a JVM counts its own only after it has made it.
        self.status().is_some_and(|status| status.journals <= self.journals().len())
    }

    /// Notes what the JVMs have reported apart from their journals.
    fn note_problems(&self, data: &mut ExecutionData) {
        if self.is_alarm_raised() {
            data.notes.insert(Note::Incomplete(OTHER_USER.into()));
        }
        let Some(status) = self.status() else { return };
        for problem in status.problems {
            // Tests seldom run in a tool's own JVM, so it is worth a word only if nothing else was measured.
            if problem != JvmProblem::ToolWritesArchive || !data.has_measurements() {
                data.notes.insert(problem.note());
            }
        }
    }
}

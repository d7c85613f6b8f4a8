//! Finds out whether a session has all that its JVMs covered.

use std::time::{Duration, Instant};

use crate::journal::Journal;
use crate::replay::Replayed;
use crate::{ExecutionData, JvmProblem, Marker, Note, Session};

/// A build tool may end a moment before its forks do.
const EXIT_TIME: Duration = Duration::from_secs(1);

/// For the shutdown hooks of a JVM that was told to end.
const SHUTDOWN_TIME: Duration = Duration::from_secs(30);

const OTHER_USER: &str = "a JVM could not record, since it may not write to the data folder. If it runs as \
    another user, name a folder outside the build's output with --data, and let that user write to it.";

const STILL_RUNNING: &str = "a JVM with classes of the project was still running when the command ended. \
    Make the command wait for it, or stop it.";

impl Session {
    /// Gives the JVMs that are ending the time to do so.
    pub(crate) fn await_exits(&self) {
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
    pub(crate) fn gap_in(&self, journal: &Journal, jvm: &Replayed, is_over: bool) -> Option<&'static str> {
        if jvm.has_lost_data {
            Some("a JVM could not write all its data. Is the disk full?")
        } else if jvm.is_running {
            let is_at_work = jvm.has_classes && !jvm.has_exited && !self.is_build_server(journal);
            (is_over && is_at_work).then_some(STILL_RUNNING)
        } else if jvm.is_damaged {
            Some("the data of a JVM is cut short or damaged. What is intact was read.")
        } else if jvm.has_exited || (jvm.has_ring && self.was_destroyed(journal)) {
            None
        } else {
            Some("a JVM was killed or crashed. What it covered until then was kept.")
        }
    }

    /// What the JVMs have reported apart from their journals.
    pub(crate) fn note_troubles(&self, coverage: &mut ExecutionData, is_over: bool) {
        let mut notes = Vec::new();
        if self.is_alarm_raised() {
            notes.push(Note::Incomplete(OTHER_USER.into()));
        }
        let status = self.status();
        // The journals are listed second, since a JVM counts its own only after it has made it.
        let is_whole = status.as_ref().is_some_and(|it| it.journals <= self.journals().len());
        if is_over && !(is_whole && self.config().is_some()) {
            let folder = coverage.project.describe(self.folder());
            notes.push(Note::Incomplete(format!("files in {folder} were deleted while the command ran.")));
        }
        for trouble in status.into_iter().flat_map(|status| status.troubles) {
            if trouble != JvmProblem::ToolWritesArchive || !coverage.has_measurements() {
                notes.push(trouble.note());
            }
        }
        coverage.notes.extend(notes);
    }
}

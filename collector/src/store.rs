//! The data folder.
//!
//! ```text
//! coverage.bin            the last run that measured anything
//! previous/coverage.bin   the last complete run, while the one above is incomplete
//! runs/ducat-*/           the session of a run that is under way, or whose ducat was killed
//! selected                the test classes that `ducat select` has named since the last run
//! agent/                  the session of `ducat agent`, which adds to the last run
//! ```

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use ducat_project::{Project, entries_of};

use crate::frames::{self, Contents};
use crate::{Coverage, Draft, Error, Note, Record, Result, Session};

const COVERAGE: &str = "coverage.bin";
const SELECTED: &str = "selected";
const RUN_PREFIX: &str = "ducat-";

pub struct Store {
    folder: PathBuf,
}

/// Keeps other runs out of a data folder.
pub struct RunLock {
    _file: File,
}

impl Store {
    pub fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// A data folder of its own, with the last complete run, if the latest is not.
    pub fn previous(&self) -> Self {
        Self::at(self.folder.join("previous"))
    }

    pub fn has_saved_run(&self) -> bool {
        self.folder.join(COVERAGE).is_file()
    }

    pub fn create(&self) -> Result<()> {
        // A folder that holds the user's own files must not vanish from their repository.
        let is_own = entries_of(&self.folder).is_empty();
        fs::create_dir_all(&self.folder).map_err(Error::io("create", &self.folder))?;
        let ignore = self.folder.join(".gitignore");
        if is_own { fs::write(&ignore, "*\n").map_err(Error::io("write", &ignore)) } else { Ok(()) }
    }

    pub fn lock(&self) -> Result<RunLock> {
        self.create()?;
        let path = self.folder.join("run.lock");
        let file = File::create(&path).map_err(Error::io("create", &path))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(Error::Busy(self.folder.clone())),
            // Where the file system has no locks, runs still keep to their own sessions.
            Ok(()) | Err(TryLockError::Error(_)) => Ok(RunLock { _file: file }),
        }
    }

    fn is_locked(&self) -> bool {
        let lock = File::open(self.folder.join("run.lock"));
        lock.is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Each run has a new folder, so that a JVM left over from an earlier one cannot write into it.
    pub fn start_run(&self, _lock: &RunLock, project: &Project) -> Result<Session> {
        let started = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        Session::create(self.folder.join("runs").join(format!("{RUN_PREFIX}{started:020}")), project)
    }

    /// The last run that was started and not stored, with the time of its start.
    pub fn open_run(&self, _lock: &RunLock) -> Option<(Session, SystemTime)> {
        let session = self.runs().pop()?;
        let started = session.folder().file_name()?.to_str()?.strip_prefix(RUN_PREFIX)?.parse().ok()?;
        Some((session, SystemTime::UNIX_EPOCH + Duration::from_nanos(started)))
    }

    /// Deletes a run's session and leaves the stored data as it is.
    pub fn abandon(&self, session: &Session) {
        let _ = fs::remove_dir_all(session.folder());
        let _ = fs::remove_dir(self.folder.join("runs"));
    }

    /// The slow half of storing `coverage`, which changes nothing yet.
    pub fn draft(&self, _lock: &RunLock, coverage: &Coverage) -> Result<Draft> {
        Draft::write(&self.folder.join(COVERAGE), coverage.records())
    }

    /// Makes the draft of `coverage` the latest run. The last complete one is kept until another is complete.
    pub fn save(&self, draft: Draft, coverage: &Coverage, extras: Vec<Record>) -> Result<()> {
        if !coverage.is_complete() {
            self.keep_last_complete_run()?;
        }
        draft.publish(extras)?;
        if coverage.is_complete() {
            let _ = fs::remove_file(self.previous().folder.join(COVERAGE));
        }
        self.runs().iter().for_each(|session| self.abandon(session));
        self.agent_session().clear();
        let _ = fs::remove_file(self.folder.join(SELECTED));
        Ok(())
    }

    /// Lets the next run know that it skips the other test classes on purpose. `None` if it is to skip none.
    pub fn note_selection(&self, classes: Option<&[&str]>) -> Result<()> {
        let path = self.folder.join(SELECTED);
        match classes {
            Some(classes) => fs::write(&path, classes.join("\n")).map_err(Error::io("write", &path)),
            None if path.exists() => fs::remove_file(&path).map_err(Error::io("delete", &path)),
            None => Ok(()),
        }
    }

    pub fn selection(&self) -> Option<Vec<String>> {
        Some(fs::read_to_string(self.folder.join(SELECTED)).ok()?.lines().map(String::from).collect())
    }

    fn keep_last_complete_run(&self) -> Result<()> {
        let Ok(Some(run)) = self.saved_run().map(|run| run.filter(Coverage::is_complete)) else {
            return Ok(());
        };
        let previous = self.previous();
        previous.create()?;
        frames::write_file(&previous.folder.join(COVERAGE), run.records())
    }

    pub fn start_agent(&self, project: &Project) -> Result<Session> {
        self.create()?;
        Session::create(self.agent_session().folder().into(), project)
    }

    fn agent_session(&self) -> Session {
        Session::at(self.folder.join("agent"))
    }

    fn runs(&self) -> Vec<Session> {
        let is_run =
            |path: &PathBuf| path.file_name().is_some_and(|it| it.to_string_lossy().starts_with(RUN_PREFIX));
        entries_of(&self.folder.join("runs")).into_iter().filter(is_run).map(Session::at).collect()
    }

    /// The latest data, if there is any, and whether some of it came from a session. Such data lacks the
    /// classes that never loaded.
    pub fn load(&self) -> Result<Option<(Coverage, bool)>> {
        self.load_unless_running(|| self.is_locked())
    }

    /// The same for the holder of the lock, who knows that no other run is under way.
    pub fn load_locked(&self, _lock: &RunLock) -> Result<Option<(Coverage, bool)>> {
        self.load_unless_running(|| false)
    }

    /// The same without any run that has not been stored.
    pub fn load_without_runs(&self, _lock: &RunLock) -> Result<Option<(Coverage, bool)>> {
        self.load_unless_running(|| true)
    }

    fn load_unless_running(&self, is_running: impl Fn() -> bool) -> Result<Option<(Coverage, bool)>> {
        let interrupted = self.runs().into_iter().rfind(|run| !run.journals().is_empty() && !is_running());
        let agent = Some(self.agent_session()).filter(|session| !session.journals().is_empty());
        let mut coverage = match (&interrupted, &agent) {
            (Some(_), _) => Coverage::default(),
            (None, Some(_)) => self.saved_run()?.unwrap_or_default(),
            (None, None) => return Ok(self.saved_run()?.map(|coverage| (coverage, false))),
        };
        if interrupted.is_some() {
            // Reading must work on a full or read-only disk. The last run then stays where it is.
            let _ = self.keep_last_complete_run();
            coverage.notes.insert(Note::Incomplete(
                "ducat was stopped, or the disk was full, before it could store the run.".into(),
            ));
        }
        interrupted.iter().chain(&agent).try_for_each(|session| session.collect(&mut coverage))?;
        Ok(Some((coverage, true)))
    }

    /// Without what any session has recorded since.
    pub fn saved_run(&self) -> Result<Option<Coverage>> {
        if !self.has_saved_run() {
            return Ok(None);
        }
        let contents = Contents::read(&self.folder.join(COVERAGE))?;
        let mut coverage = Coverage::default();
        if contents.damaged || !contents.is_finished() {
            let reason = format!("{COVERAGE} is cut short or damaged. What is intact was read.");
            coverage.notes.insert(Note::Incomplete(reason));
        }
        contents.records.into_iter().for_each(|record| coverage.add(record));
        Ok(Some(coverage))
    }
}

//! The data folder. It may also hold the user's own files, which ducat never changes.
//!
//! ```text
//! coverage.bin            the last run that measured anything
//! previous/coverage.bin   the last whole run, while the one above is incomplete or covers much less
//! runs/ducat-*/           the session of a run that is under way, or whose ducat was killed
//! selected                the test classes that `ducat select` has named since the last run
//! agent/                  the session of `ducat agent`, which adds to the last run
//! ```

mod previous;
mod selection;
mod spare;
mod version;

pub use version::version_of;

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use ducat_data::{ExecutionData, Note, Project, Record};
use ducat_project::entries_of;

use crate::journal::is_locked;
use crate::{Error, Result, Session, StagedFile, build_output, data_file, ownership};

const COVERAGE: &str = "coverage.bin";
const LOCK: &str = "run.lock";
const RUNS: &str = "runs";

/// The path of a data folder, which need not exist.
pub struct Store {
    folder: PathBuf,
}

/// Keeps other runs out of a data folder.
pub struct RunLock {
    _file: File,
    /// The lock on the spare folder, which holds when a `clean` has deleted the other.
    spare: OnceLock<File>,
}

/// The data that a report shows.
#[derive(Default)]
pub struct LatestData {
    pub data: ExecutionData,
    /// Whether some of it is from a session that has not been stored. Such data lacks the classes that never loaded.
    pub is_from_session: bool,
}

impl Store {
    pub fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn has_saved_run(&self) -> bool {
        self.folder.join(COVERAGE).is_file()
    }

    pub fn create(&self) -> Result<()> {
        ownership::create_folder(&self.folder)
    }

    /// Keeps other runs out. It fails before any test has run if the user's files are in the way.
    pub fn lock(&self) -> Result<RunLock> {
        let previous = self.previous().folder;
        for folder in [&self.folder.join(RUNS), &previous] {
            ownership::ensure_no_file(folder)?;
        }
        for folder in [&self.folder, &previous] {
            ownership::ensure_replaceable(&folder.join(COVERAGE))?;
        }
        let spare = self.spare().map(|spare| self.lock_file(&spare.folder)).transpose()?;
        self.create()?;
        let lock = RunLock {
            _file: self.lock_file(&self.folder)?,
            spare: spare.map_or_else(OnceLock::new, OnceLock::from),
        };
        ownership::remove_staged_files(&self.folder);
        ownership::remove_staged_files(&previous);
        self.recover(&lock)?;
        Ok(lock)
    }

    /// Locks `folder`, which is this one or its spare. Nothing is ever written to the file, so it may as well be the
    /// user's.
    fn lock_file(&self, folder: &Path) -> Result<File> {
        let path = folder.join(LOCK);
        let opened = File::options().write(true).create(true).truncate(false).open(&path);
        let file = opened.map_err(Error::io("create", &path))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(Error::Busy(self.folder.clone())),
            // Where the file system has no locks, runs still keep to their own sessions.
            Ok(()) | Err(TryLockError::Error(_)) => Ok(file),
        }
    }

    fn is_locked(&self) -> bool {
        is_locked(&self.folder.join(LOCK))
            || self.spare().is_some_and(|spare| is_locked(&spare.folder.join(LOCK)))
    }

    /// Creates a run's session. Each has a new folder, so that a JVM left over from an earlier one cannot write into
    /// it.
    pub fn start_run(&self, lock: &RunLock, project: &Project) -> Result<Session> {
        let name = Session::name_for_run(SystemTime::now());
        if build_output::may_be_cleaned(&self.folder, &project.folder)
            && let Some(folder) = self.prepare_spare(lock, &name)?
        {
            return Session::create(folder, None, project);
        }
        Session::create(self.folder.join(RUNS).join(name), Some(&self.folder), project)
    }

    /// The last run that was started and not stored, with the time of its start.
    pub fn open_run(&self, lock: &RunLock) -> Option<(Session, SystemTime)> {
        self.recover(lock).ok()?;
        let session = self.runs().pop()?;
        let started = session.run_start()?;
        Some((session, started))
    }

    /// Deletes a run's session and leaves the stored data as it is.
    pub fn abandon(&self, session: &Session) {
        session.remove();
        ownership::remove_data_file(&self.place_of(session));
        if ownership::is_own_folder(&self.folder) {
            let _ = fs::remove_dir(self.folder.join(RUNS));
        }
        self.remove_idle_spare();
    }

    /// The slow half of storing `data`, which changes nothing yet.
    pub fn stage(&self, _lock: &RunLock, data: &ExecutionData) -> Result<StagedFile> {
        let path = self.folder.join(COVERAGE);
        ownership::ensure_replaceable(&path)?;
        StagedFile::write(&path, data.records())
    }

    /// Makes `data`, which has been staged, the latest run. A report must be able to do without the `extras`.
    /// The last complete one is kept until another is complete.
    pub fn save(&self, staged: StagedFile, data: &ExecutionData, extras: Vec<Record>) -> Result<()> {
        if !data.is_complete() {
            self.keep_last_complete_run()?;
        }
        staged.publish(&extras)?;
        for session in self.runs() {
            self.abandon(&session);
        }
        self.agent_session().clear();
        let _ = self.note_selection(None);
        if data.is_complete() {
            self.drop_outdated_previous(data);
        }
        Ok(())
    }

    /// Creates the session of `ducat agent`, or gives it new settings.
    pub fn start_agent(&self, project: &Project) -> Result<Session> {
        self.create()?;
        Session::create(self.agent_session().folder().into(), Some(&self.folder), project)
    }

    fn agent_session(&self) -> Session {
        Session::at(self.folder.join("agent"))
    }

    /// The sessions of the runs that have not been stored, oldest first.
    fn runs(&self) -> Vec<Session> {
        let mut sessions = Vec::new();
        for place in entries_of(&self.folder.join(RUNS)) {
            let session = Session::at(place);
            if !session.is_run() {
                continue;
            }
            // A file stands for a session in the spare folder.
            if session.folder().is_file()
                && let Some(spare) = self.spare()
            {
                sessions.push(Session::at(spare.place_of(&session)));
            } else {
                sessions.push(session);
            }
        }
        sessions
    }

    /// The stored run with what `ducat agent` has added, or else what a run that was never stored has left.
    pub fn latest(&self) -> Result<Option<LatestData>> {
        // A run that is under way has not been interrupted.
        match self.last_unstored_run() {
            Some(run) if !self.is_locked() => self.latest_from(run).map(Some),
            _ => self.latest_stored(),
        }
    }

    /// [`Self::latest`] for the holder of the lock, who knows that no other run is under way.
    pub fn latest_locked(&self, _lock: &RunLock) -> Result<Option<LatestData>> {
        match self.last_unstored_run() {
            Some(run) => self.latest_from(run).map(Some),
            None => self.latest_stored(),
        }
    }

    /// [`Self::latest`] without any run that has not been stored.
    pub fn latest_without_runs(&self, _lock: &RunLock) -> Result<Option<LatestData>> {
        self.latest_stored()
    }

    fn last_unstored_run(&self) -> Option<Session> {
        self.runs().into_iter().rfind(|run| !run.journals().is_empty())
    }

    fn latest_from(&self, interrupted: Session) -> Result<LatestData> {
        // Reading must work on a full or read-only disk. The last run then stays where it is.
        let _ = self.keep_last_complete_run();
        let mut data = ExecutionData::default();
        data.notes.insert(Note::Incomplete(
            "ducat was stopped, or the disk was full, before it could store the run.".into(),
        ));
        interrupted.collect_so_far(&mut data)?;
        if let Some(agent) = self.used_agent_session() {
            agent.collect_so_far(&mut data)?;
        }
        Ok(LatestData { data, is_from_session: true })
    }

    fn latest_stored(&self) -> Result<Option<LatestData>> {
        let Some(agent) = self.used_agent_session() else {
            return Ok(self.saved_run()?.map(|data| LatestData { data, is_from_session: false }));
        };
        let mut data = self.saved_run()?.unwrap_or_default();
        agent.collect_so_far(&mut data)?;
        Ok(Some(LatestData { data, is_from_session: true }))
    }

    fn used_agent_session(&self) -> Option<Session> {
        let session = self.agent_session();
        if session.journals().is_empty() { None } else { Some(session) }
    }

    /// The project of the stored run, with its build. This decodes none of the run's classes.
    pub fn saved_project(&self) -> Result<Option<Project>> {
        if !self.has_saved_run() {
            return Ok(None);
        }
        // A stored run starts with these.
        let is_of_project = |record: &Record| matches!(record, Record::Project(_) | Record::Build(_));
        let contents = data_file::read_while(&self.folder.join(COVERAGE), is_of_project)?;
        Ok(Some(ExecutionData::from_records(contents.records).project))
    }

    /// The stored run, without what any session has recorded since.
    pub fn saved_run(&self) -> Result<Option<ExecutionData>> {
        if !self.has_saved_run() {
            return Ok(None);
        }
        let contents = data_file::read(&self.folder.join(COVERAGE))?;
        let is_whole = !contents.is_damaged && contents.is_finished();
        let mut data = ExecutionData::from_records(contents.records);
        if !is_whole {
            let reason = format!("{COVERAGE} is cut short or damaged. What is intact was read.");
            data.notes.insert(Note::Incomplete(reason));
        }
        Ok(Some(data))
    }
}

//! A folder that JVMs record into: the settings that tell the agent what to measure, and a journal and
//! a ring for each JVM that loaded a class of the project.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use ducat_project::{ProjectExt, entries_of};

use crate::frames::{self, Contents};
use crate::journal::{Journal, is_timestamp};
use crate::other_users::share_like;
use crate::replay::replay;
use crate::shared::SHARED;
use crate::status::STATUS;
use crate::store::ownership;
use crate::{AgentConfig, Error, ExecutionData, Note, Project, Record, Result, Store};

const SETTINGS: &str = "settings.bin";
const RUN_PREFIX: &str = "ducat-";

/// The files that are not those of one JVM.
const COMMON_FILES: [&str; 3] = [SETTINGS, STATUS, SHARED];

#[derive(Debug, Clone)]
pub struct Session {
    folder: PathBuf,
}

impl Session {
    pub fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// Whoever may write to the `data` folder, or to the one above it, may record into the session.
    pub(crate) fn create(folder: PathBuf, data: Option<&Path>, project: &Project) -> Result<Self> {
        for name in COMMON_FILES {
            ownership::ensure_replaceable(&folder.join(name))?;
        }
        if !folder.is_dir() {
            std::fs::create_dir_all(&folder).map_err(Error::io("create", &folder))?;
            for model in data.and_then(Path::parent).into_iter().chain(data) {
                share_like(&folder, model);
            }
        }
        let session = Self { folder };
        session.configure(&AgentConfig::new(project.clone()))?;
        session.create_status().map_err(Error::io("write to", &session.folder))?;
        Ok(session)
    }

    /// Says what the JVMs that start from now on are to record.
    pub fn configure(&self, config: &AgentConfig) -> Result<()> {
        let path = self.folder.join(SETTINGS);
        frames::write_file(&path, config.records())?;
        share_like(&path, &self.folder);
        Ok(())
    }

    /// Such names sort by age.
    pub(crate) fn name_for_run(started: SystemTime) -> String {
        let nanoseconds = started.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_nanos();
        format!("{RUN_PREFIX}{nanoseconds:020}")
    }

    pub(crate) fn run_start(&self) -> Option<SystemTime> {
        let digits =
            self.folder.file_name()?.to_str()?.strip_prefix(RUN_PREFIX).filter(|it| is_timestamp(it))?;
        Some(SystemTime::UNIX_EPOCH + Duration::from_nanos(digits.parse().ok()?))
    }

    /// Whether it ends with a command or a build. That of `ducat agent` never ends.
    pub fn is_run(&self) -> bool {
        self.run_start().is_some()
    }

    /// Whether it lies where a build of this project may delete it.
    pub fn is_in_output_of(&self, project: &Project) -> bool {
        Store::at(self.folder.parent().unwrap_or(&self.folder).into()).may_be_cleaned(&project.folder)
    }

    /// Whether it has settings that this process cannot read, as when it runs as another user.
    pub fn is_unreadable(&self) -> bool {
        std::fs::File::open(self.folder.join(SETTINGS))
            .is_err_and(|it| it.kind() != std::io::ErrorKind::NotFound)
    }

    /// What to record, with all that builds have said of the project so far. `None` if the session is over.
    pub fn config(&self) -> Option<AgentConfig> {
        let mut config =
            AgentConfig::from_records(Contents::read(&self.folder.join(SETTINGS)).ok()?.records)?;
        config.project.learn_build(&self.folder);
        Some(config)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Oldest first.
    pub(crate) fn journals(&self) -> Vec<Journal> {
        let files = entries_of(&self.folder);
        files.iter().filter_map(|file| Journal::of_file(file).filter(|it| it.path == *file)).collect()
    }

    /// Whether this process has recorded anything.
    pub fn has_own_journal(&self) -> bool {
        self.journals().iter().any(|journal| journal.process == std::process::id())
    }

    /// Adds what its JVMs have recorded. For a run, the command must have ended.
    pub fn collect(&self, coverage: &mut ExecutionData) -> Result<()> {
        if self.is_run() {
            self.await_exits();
        }
        self.add_to(coverage, self.is_run())
    }

    /// Adds what its JVMs have recorded so far. They may well go on.
    pub(crate) fn collect_so_far(&self, coverage: &mut ExecutionData) -> Result<()> {
        self.add_to(coverage, false)
    }

    fn add_to(&self, coverage: &mut ExecutionData, is_over: bool) -> Result<()> {
        let config = self.config();
        if let Some(config) = &config {
            coverage.add(Record::Project(config.project.clone()));
        }
        let config = config.unwrap_or_else(|| AgentConfig::new(Project::default()));
        coverage.add(Record::RunScopes(config.scopes));
        for journal in self.journals() {
            let gap = match replay(&journal, coverage) {
                Ok(jvm) => self.gap_in(&journal, &jvm, is_over).map(String::from),
                Err(Error::Io { source, .. }) => Some(format!("the data of a JVM cannot be read: {source}.")),
                Err(error) => return Err(error),
            };
            coverage.notes.extend(gap.map(Note::Incomplete));
        }
        self.note_troubles(coverage, is_over);
        for record in self.shared() {
            coverage.add(record);
        }
        if coverage.tests.list.is_empty() && coverage.has_measurements() && config.per_test {
            let warning =
                "no test of JUnit 4, 5 or 6 or of TestNG ran, so the data does not tell tests apart.";
            coverage.notes.insert(Note::Warning(warning.into()));
        }
        Ok(())
    }

    /// Those that ducat has made, in a folder that may also be the user's.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let is_common = |file: &Path| COMMON_FILES.iter().any(|name| file.ends_with(name));
        let mut files = entries_of(&self.folder);
        files.retain(|file| {
            Journal::of_file(file).is_some() || (is_common(file) && ownership::is_data_file(file))
        });
        files
    }

    /// Deletes what JVMs have recorded. A file that one still has open may have to stay.
    pub(crate) fn clear(&self) {
        if self.config().is_none() && self.journals().is_empty() {
            return;
        }
        for file in self.files().into_iter().filter(|file| !file.ends_with(SETTINGS)) {
            let _ = std::fs::remove_file(file);
        }
        let _ = self.create_status();
    }

    /// Deletes a run's session, whose folder is ducat's alone.
    pub(crate) fn remove(&self) {
        if let Some(alarm) = self.alarm() {
            let _ = std::fs::remove_file(alarm);
        }
        let _ = std::fs::remove_dir_all(&self.folder);
    }
}

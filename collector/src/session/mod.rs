//! A folder that JVMs record into: the settings that tell the agent what to measure, and a journal and
//! a ring for each JVM that loaded a class of the project.
//!
//! ```text
//! settings.bin                the AgentConfig
//! status.bin                  how many journals there should be, and what went wrong
//! shared.bin                  what one JVM has worked out for all
//! classes.bin, classes.index  each class that a JVM has loaded, once
//! START-PID.journal, .ring    what one JVM has recorded
//! ```
//!
//! A run has a session of its own, with its start in the folder's name. The session of `ducat agent` never ends.

mod alarm;
mod class_pool;
mod collect;
mod marker;
mod shared;
mod status;

pub use alarm::use_alarm;
pub use class_pool::ClassPool;
pub(crate) use class_pool::PooledClasses;
pub use marker::Marker;
pub use shared::SharedChanges;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use ducat_data::{AgentConfig, Project};
use ducat_project::{ProjectExt, entries_of};

use crate::journal::{Journal, is_timestamp, timestamp};
use crate::permissions::share_like;
use crate::{Error, Result, build_output, data_file, ownership};

const SETTINGS: &str = "settings.bin";
const STATUS: &str = "status.bin";
const SHARED: &str = "shared.bin";
const CLASSES: &str = "classes.bin";
const CLASS_INDEX: &str = "classes.index";
const RUN_PREFIX: &str = "ducat-";

/// The files that are not those of one JVM.
const COMMON_FILES: [&str; 5] = [SETTINGS, STATUS, SHARED, CLASSES, CLASS_INDEX];

/// The path of a session's folder, which need not exist.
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
            fs::create_dir_all(&folder).map_err(Error::io("create", &folder))?;
            if let Some(data) = data {
                if let Some(above) = data.parent() {
                    share_like(&folder, above);
                }
                share_like(&folder, data);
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
        data_file::write(&path, config.records())?;
        share_like(&path, &self.folder);
        Ok(())
    }

    pub(crate) fn name_for_run(started: SystemTime) -> String {
        format!("{RUN_PREFIX}{}", timestamp(started))
    }

    pub(crate) fn run_start(&self) -> Option<SystemTime> {
        let digits = self.folder.file_name()?.to_str()?.strip_prefix(RUN_PREFIX)?;
        if !is_timestamp(digits) {
            return None;
        }
        Some(SystemTime::UNIX_EPOCH + Duration::from_nanos(digits.parse().ok()?))
    }

    /// Whether it ends with a command or a build. The session of `ducat agent` never ends.
    pub fn is_run(&self) -> bool {
        self.run_start().is_some()
    }

    /// Whether it lies where a build of this project may delete it.
    pub fn is_in_output_of(&self, project: &Project) -> bool {
        build_output::may_be_cleaned(self.folder.parent().unwrap_or(&self.folder), &project.folder)
    }

    /// Whether it has settings that this process cannot read, as when it runs as another user.
    pub fn is_unreadable(&self) -> bool {
        File::open(self.folder.join(SETTINGS)).is_err_and(|error| error.kind() != io::ErrorKind::NotFound)
    }

    /// What to record, with all that builds have said of the project so far. `None` if the session is over.
    pub fn config(&self) -> Option<AgentConfig> {
        let settings = data_file::read(&self.folder.join(SETTINGS)).ok()?;
        let mut config = AgentConfig::from_records(settings.records)?;
        config.project.learn_build(&self.folder);
        Some(config)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Its journals, oldest first.
    pub(crate) fn journals(&self) -> Vec<Journal> {
        let files = entries_of(&self.folder);
        files
            .iter()
            .filter_map(|file| Journal::of_file(file).filter(|journal| journal.path == *file))
            .collect()
    }

    /// Whether this process has recorded anything.
    pub fn has_own_journal(&self) -> bool {
        self.journals().iter().any(|journal| journal.process == std::process::id())
    }

    /// The files that ducat has made, in a folder that may also be the user's.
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
            let _ = fs::remove_file(file);
        }
        let _ = self.create_status();
    }

    /// Deletes a run's session, whose folder is ducat's alone.
    pub(crate) fn remove(&self) {
        if let Some(alarm) = self.alarm() {
            let _ = fs::remove_file(alarm);
        }
        let _ = fs::remove_dir_all(&self.folder);
    }
}

//! How a JVM that may not write to its session, since it runs as another user, tells the run so.
//!
//! It raises the run's *alarm*. That is an empty file which everybody may write to and nobody can list, and whose name
//! is in the agent's option. Only its length is ever read.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::Session;
use crate::user_folders;

const ALARMS: &str = "alarms";

/// A session's file with the name of its alarm.
const ALARM_NAME: &str = "alarm-name";

impl Session {
    /// Gives the path of the alarm. Only a run has one, and only if there is a folder that all users can reach.
    pub fn set_up_alarm(&self) -> Option<PathBuf> {
        if !self.is_run() {
            return None;
        }
        self.alarm()
            .or_else(|| user_folders::in_system_temp().iter().find_map(|own| self.new_alarm(own).ok()))
    }

    fn new_alarm(&self, own: &Path) -> io::Result<PathBuf> {
        let folder = own.join(ALARMS);
        user_folders::create(own)?;
        if !user_folders::is_reachable_by_all(own) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        user_folders::set_mode(own, 0o755)?;
        fs::create_dir_all(&folder)?;
        user_folders::set_mode(&folder, 0o711)?;
        for old in user_folders::abandoned_in(&folder) {
            let _ = fs::remove_file(old);
        }

        let alarm = tempfile::Builder::new().prefix("").rand_bytes(22).tempfile_in(&folder)?;
        user_folders::set_mode(alarm.path(), 0o622)?;
        let mut name_file = File::create_new(self.folder().join(ALARM_NAME))?;
        #[cfg(unix)]
        name_file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
        name_file.write_all(alarm.path().file_name().unwrap_or_default().as_encoded_bytes())?;
        Ok(alarm.into_temp_path().keep()?)
    }

    pub(super) fn alarm(&self) -> Option<PathBuf> {
        let name = fs::read_to_string(self.folder().join(ALARM_NAME)).ok()?;
        if !name.chars().all(|letter| letter.is_ascii_alphanumeric()) {
            return None;
        }
        let folders = user_folders::in_system_temp().into_iter().filter(|own| user_folders::is_private(own));
        folders.map(|folder| folder.join(ALARMS).join(&name)).find(|alarm| alarm.is_file())
    }

    pub(super) fn is_alarm_raised(&self) -> bool {
        self.alarm().and_then(|alarm| alarm.metadata().ok()).is_some_and(|file| file.len() > 0)
    }
}

/// The alarm of the run which this JVM belongs to.
static ALARM: Mutex<Option<PathBuf>> = Mutex::new(None);

/// Tells this process where its run's alarm is. The agent has the path from its option.
pub fn use_alarm(alarm: Option<PathBuf>) {
    *ALARM.lock().unwrap_or_else(PoisonError::into_inner) = alarm;
}

/// Tells the run that this JVM cannot write to its session. That needs no room on the disk.
pub(super) fn raise_alarm() {
    if let Some(alarm) = &*ALARM.lock().unwrap_or_else(PoisonError::into_inner) {
        let _ = File::options().write(true).open(alarm).and_then(|file| file.set_len(1));
    }
}

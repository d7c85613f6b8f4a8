//! JVMs that run as another user than ducat.
//!
//! Such a JVM may record only if its user could change the stored data anyway, by writing to the data folder or the
//! one above it. That data names programs which ducat later starts, so a session that took anybody's journal would
//! give ducat's rights away.
//!
//! Any other raises the run's *alarm*. That is an empty file which everybody may write to and nobody can list, and
//! whose name is in the agent's option. Only its length is ever read.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::{Session, user_folders};

const ALARMS: &str = "alarms";

/// A session's file with the name of its alarm.
const ALARM_NAME: &str = "alarm-name";

impl Session {
    /// Gives the path of the alarm. Only a run has one, and only if there is a folder that all users can reach.
    pub fn set_up_alarm(&self) -> Option<PathBuf> {
        if !self.is_run() {
            return None;
        }
        self.alarm().or_else(|| user_folders::in_system_temp().iter().find_map(|it| self.new_alarm(it).ok()))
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
        crate::store::abandoned_in(&folder).iter().for_each(|old| _ = fs::remove_file(old));

        let alarm = tempfile::Builder::new().prefix("").rand_bytes(22).tempfile_in(&folder)?;
        user_folders::set_mode(alarm.path(), 0o622)?;
        let mut note = File::create_new(self.folder().join(ALARM_NAME))?;
        #[cfg(unix)]
        note.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
        note.write_all(alarm.path().file_name().unwrap_or_default().as_encoded_bytes())?;
        Ok(alarm.keep()?.1)
    }

    pub(crate) fn alarm(&self) -> Option<PathBuf> {
        let name = fs::read_to_string(self.folder().join(ALARM_NAME)).ok()?;
        if !name.chars().all(|letter| letter.is_ascii_alphanumeric()) {
            return None;
        }
        let folders = user_folders::in_system_temp().into_iter().filter(|it| user_folders::is_private(it));
        folders.map(|folder| folder.join(ALARMS).join(&name)).find(|alarm| alarm.is_file())
    }

    pub(crate) fn is_alarm_raised(&self) -> bool {
        self.alarm().and_then(|alarm| alarm.metadata().ok()).is_some_and(|it| it.len() > 0)
    }
}

/// That of the run which this JVM belongs to.
static ALARM: Mutex<Option<PathBuf>> = Mutex::new(None);

/// For the agent, which has the path from its option.
pub fn use_alarm(alarm: Option<PathBuf>) {
    *ALARM.lock().unwrap_or_else(PoisonError::into_inner) = alarm;
}

/// Tells the run that this JVM cannot write to its session. That needs no room on the disk.
pub(crate) fn raise_alarm() {
    if let Some(alarm) = &*ALARM.lock().unwrap_or_else(PoisonError::into_inner) {
        let _ = File::options().write(true).open(alarm).and_then(|file| file.set_len(1));
    }
}

/// Opens a new file or folder to those other users who can write to `model`, if there are any.
#[cfg(unix)]
pub(crate) fn share_like(path: &Path, model: &Path) {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

    use rustix::fs::{Mode, OFlags};
    use rustix::process::geteuid;

    let share = || -> io::Result<()> {
        let model = model.metadata()?;
        // A sticky folder lets others add files, but not touch ducat's.
        let is_open = model.mode() & 0o022 != 0 && model.mode() & 0o1000 == 0;
        let has_other_owner = geteuid().is_root() && model.uid() != 0;
        if !is_open && !has_other_owner {
            return Ok(());
        }
        // Those users could put a link or a pipe in its place.
        let flags = OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(path, flags, Mode::empty())?);
        let own = file.metadata()?;
        if !own.is_dir() && own.nlink() > 1 {
            return Ok(());
        }
        if has_other_owner {
            fchown(&file, Some(model.uid()), None)?;
        }
        if is_open {
            let mut mode = model.mode() & if own.is_dir() { 0o2777 } else { 0o666 };
            if fchown(&file, None, Some(model.gid())).is_err() && mode & 0o002 == 0 {
                mode &= !0o2020;
            }
            file.set_permissions(PermissionsExt::from_mode(mode | 0o600))?;
        }
        Ok(())
    };
    // Their JVMs then raise the alarm.
    let _ = share();
}

/// Files inherit their folder's rights.
#[cfg(windows)]
pub(crate) fn share_like(_path: &Path, _model: &Path) {}

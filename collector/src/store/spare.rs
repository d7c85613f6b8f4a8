//! Lets a data folder outlive a `clean` in the command that is being measured.
//!
//! Such a folder gets a *spare*: a data folder in the user's cache, with the run's session and a copy of the stored
//! data. In the session's usual place stands a file. If that is gone when the run ends, the data is put back. If
//! ducat is killed, the next command does that. Once a run has ended, a `clean` removes the data for good.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use ducat_project::entries_of;
use xxhash_rust::xxh3::xxh3_128;

use super::selection::SELECTED;
use super::{COVERAGE, LOCK, RUNS, RunLock, Store};
use crate::{Error, Result, Session, frames, ownership, user_folders};

const SPARES: &str = "spares";

const FILES_OF_SELECT: [&str; 3] = [SELECTED, "select.gradle", "select-outputs"];

impl Store {
    /// Where its spare would be in one of the user's folders.
    fn spare_in(&self, own: &Path) -> Self {
        let hash = xxh3_128(PathBuf::from_iter(self.folder.components()).as_os_str().as_encoded_bytes());
        Self::at(own.join(SPARES).join(format!("{hash:032x}")))
    }

    pub(super) fn spare(&self) -> Option<Self> {
        let own = user_folders::all().into_iter().filter(|own| user_folders::is_private(own));
        own.map(|own| self.spare_in(&own)).find(|spare| spare.folder.is_dir())
    }

    fn create_spare(&self) -> Option<Self> {
        let create = |own: &PathBuf| -> io::Result<Self> {
            user_folders::create(own)?;
            let spare = self.spare_in(own);
            for old in user_folders::abandoned_in(&own.join(SPARES)) {
                let _ = fs::remove_dir_all(old);
            }
            fs::create_dir_all(&spare.folder)?;
            // The project's classes are in it, which may be private.
            user_folders::set_mode(&spare.folder, 0o700)?;
            Ok(spare)
        };
        self.spare().or_else(|| user_folders::all().iter().find_map(|own| create(own).ok()))
    }

    /// Gives the folder for the session of this name. `None` if the user has no folder that ducat can write to.
    pub(super) fn prepare_spare(&self, lock: &RunLock, name: &str) -> Result<Option<PathBuf>> {
        let Some(spare) = self.create_spare() else { return Ok(None) };
        if lock.spare.get().is_none() {
            let _ = lock.spare.set(self.lock_file(&spare.folder)?);
        }
        for path in entries_of(&spare.folder) {
            if !path.ends_with(RUNS) && !path.ends_with(LOCK) {
                let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
            }
        }
        for cleaned in spare.runs().iter().filter(|run| !self.place_of(run).exists()) {
            cleaned.remove();
        }
        self.copy_data_to(&spare)?;
        let session = Session::at(spare.folder.join(RUNS).join(name));
        self.mark_place_of(&session)?;
        Ok(Some(session.folder().into()))
    }

    /// Puts the stored data back, if the folder was cleaned during the run that was started last.
    pub fn recover(&self, _lock: &RunLock) -> Result<()> {
        let Some(spare) = self.spare() else { return Ok(()) };
        let Some(session) = spare.runs().pop() else { return Ok(()) };
        let is_latest = self.runs().iter().all(|run| run.folder().file_name() < session.folder().file_name());
        if is_latest && !self.place_of(&session).exists() {
            self.create()?;
            spare.copy_data_to(self)?;
            self.mark_place_of(&session)?;
        }
        Ok(())
    }

    /// Puts the stored data back for a command that only reads, after a run that was killed. Reading must work where
    /// this cannot.
    pub fn recover_killed_run(&self) {
        if !self.has_saved_run() && self.spare().is_some() {
            let _ = self.lock();
        }
    }

    /// Deletes the spare, unless a run that has not been stored still needs it.
    pub(super) fn remove_idle_spare(&self) {
        let Some(spare) = self.spare() else { return };
        if !spare.runs().iter().any(|run| self.place_of(run).exists()) {
            for run in spare.runs() {
                run.remove();
            }
            let _ = fs::remove_dir_all(spare.folder);
        }
    }

    /// Where a session is in the data folder, or else the file that stands for it.
    pub(super) fn place_of(&self, session: &Session) -> PathBuf {
        self.folder.join(RUNS).join(session.folder().file_name().unwrap_or_default())
    }

    fn mark_place_of(&self, session: &Session) -> Result<()> {
        let runs = self.folder.join(RUNS);
        let place = self.place_of(session);
        fs::create_dir_all(&runs).map_err(Error::io("create", &runs))?;
        fs::write(&place, frames::header()).map_err(Error::io("write", &place))
    }

    /// Copies the stored data, and overwrites nothing. ducat never changes a stored run in place, so a hard link is
    /// as good as a copy.
    fn copy_data_to(&self, other: &Self) -> Result<()> {
        let mut files = vec![self.folder.join(COVERAGE), self.previous().folder.join(COVERAGE)];
        files.retain(|file| ownership::is_data_file(file));
        files.extend(FILES_OF_SELECT.iter().map(|name| self.folder.join(name)).filter(|file| file.is_file()));
        files.extend(self.agent_session().files());
        for file in files {
            let copy = other.folder.join(file.strip_prefix(&self.folder).expect("it is in this folder"));
            if copy.symlink_metadata().is_err() {
                link_or_copy(&file, &copy).map_err(Error::io("write", &copy))?;
            }
        }
        Ok(())
    }
}

fn link_or_copy(from: &Path, to: &Path) -> io::Result<()> {
    if let Some(folder) = to.parent() {
        fs::create_dir_all(folder)?;
    }
    if fs::hard_link(from, to).is_err() {
        fs::copy(from, to)?;
    }
    Ok(())
}

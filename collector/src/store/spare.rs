//! Lets a data folder outlive a `clean` in the command that is being measured.
//!
//! Such a folder gets a *spare*: a data folder in the user's cache, with the run's session and a copy of the stored
//! data. In the session's usual place stands a file. If that is gone when the run ends, the data is put back. If
//! ducat is killed, the next command does that. Once a run has ended, a `clean` removes the data for good.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ducat_project::entries_of;
use xxhash_rust::xxh3::xxh3_128;

use super::selection::SELECTED;
use super::{COVERAGE, LOCK, RUNS, RunLock, Store, ownership};
use crate::{Error, Result, Session, frames, user_folders};

const SPARES: &str = "spares";

const FILES_OF_SELECT: [&str; 3] = [SELECTED, "select.gradle", "select-outputs"];

/// Folders that builds delete.
const OUTPUT_NAMES: [&str; 5] = ["target", "build", "out", "bin", "dist"];

/// No run takes this long.
const ABANDONED_AFTER: Duration = Duration::from_secs(30 * 24 * 3600);

/// What killed runs have left in one of ducat's folders outside the project.
pub(crate) fn abandoned_in(folder: &Path) -> Vec<PathBuf> {
    let age = |path: &Path| path.metadata().ok()?.modified().ok()?.elapsed().ok();
    let mut paths = entries_of(folder);
    paths.retain(|path| age(path).is_some_and(|age| age > ABANDONED_AFTER));
    paths
}

impl Store {
    /// A build can give its output any name, so nearly any subfolder of the project may be that.
    pub(crate) fn may_be_cleaned(&self, project: &Path) -> bool {
        let common = self.folder.ancestors().find(|above| project.starts_with(above));
        let rest = common.and_then(|common| self.folder.strip_prefix(common).ok()).unwrap_or(&self.folder);
        let is_nested = common == Some(project) && rest.iter().count() > 1;
        rest.iter().any(|name| OUTPUT_NAMES.iter().any(|output| name == *output))
            || (is_nested && !is_set_apart(&self.folder, project))
    }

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
            abandoned_in(&own.join(SPARES)).iter().for_each(|old| _ = fs::remove_dir_all(old));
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

    /// Puts the stored data back for a command that only reads, after a run that was killed. Reading must work where this cannot.
    pub fn recover_killed_run(&self) {
        if !self.has_saved_run() && self.spare().is_some() {
            let _ = self.lock();
        }
    }

    /// For when a run has ended.
    pub(super) fn remove_idle_spare(&self) {
        let Some(spare) = self.spare() else { return };
        if !spare.runs().iter().any(|run| self.place_of(run).exists()) {
            spare.runs().iter().for_each(Session::remove);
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

    /// Overwrites nothing. ducat never changes a stored run in place, so a hard link is as good as a copy.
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
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop))
}

/// Whether somebody has given a folder a volume of its own, or opened it to other users. No build does that.
#[cfg(unix)]
fn is_set_apart(folder: &Path, project: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    let (Ok(folder), Ok(project)) = (folder.metadata(), project.metadata()) else { return false };
    let is_open = folder.mode() & !project.mode() & 0o002 != 0;
    folder.dev() != project.dev() || is_open || (folder.mode() & 0o020 != 0 && folder.gid() != project.gid())
}

#[cfg(windows)]
fn is_set_apart(_folder: &Path, _project: &Path) -> bool {
    false
}

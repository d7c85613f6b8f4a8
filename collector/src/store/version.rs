//! Tells cheaply whether the data has changed.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use super::{COVERAGE, Store};

impl Store {
    /// A hash that changes with what a report would read. `None` while a JVM of `ducat agent` is still adding to it.
    pub fn version(&self) -> Option<u64> {
        let journals = self.agent_session().journals();
        if journals.iter().any(|journal| journal.is_in_use()) {
            return None;
        }
        let files = journals.into_iter().map(|journal| journal.path);
        Some(version_of(files.chain([self.folder.join(COVERAGE)])))
    }
}

/// A hash of the sizes and times of some files, which need not exist.
pub fn version_of(files: impl IntoIterator<Item = PathBuf>) -> u64 {
    let mut hasher = DefaultHasher::new();
    for file in files {
        file.metadata().ok().map(|found| (found.len(), found.modified().ok())).hash(&mut hasher);
    }
    hasher.finish()
}

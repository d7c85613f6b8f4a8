//! The project's files as a run left them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::join;

/// Tells `ducat select` which files have changed since a run. Paths start at the project's folder.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProjectFiles {
    pub listed: SystemTime,
    /// The hash of each file's contents, or else [`Self::UNHASHED`] or [`Self::UNKNOWN`].
    pub hashes: BTreeMap<String, u64>,
    /// The files that changed while the command ran, and that no test wrote.
    pub edited_meanwhile: BTreeSet<String>,
    /// The files that tests wrote.
    pub written: BTreeSet<String>,
    /// The outline of each Java source.
    pub outlines: BTreeMap<String, SourceOutline>,
}

/// Hashes of the parts of a source, without its comments and layout.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SourceOutline {
    /// The hash of all that is not the body of a method.
    pub rest: u64,
    /// The hash of each body, by the name of its method. Methods of one name share a hash.
    pub bodies: BTreeMap<String, u64>,
}

impl ProjectFiles {
    /// The file was not read, and only its time tells whether it has changed.
    pub const UNHASHED: u64 = 0;
    /// Nothing says which version of the file the tests saw.
    pub const UNKNOWN: u64 = u64::MAX;

    /// A listing that was made just now.
    pub fn of(hashes: BTreeMap<String, u64>) -> Self {
        Self {
            listed: SystemTime::now(),
            hashes,
            edited_meanwhile: BTreeSet::new(),
            written: BTreeSet::new(),
            outlines: BTreeMap::new(),
        }
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.listed = self.listed.max(other.listed);
        for (path, hash) in other.hashes {
            let known = self.hashes.entry(path).or_insert(hash);
            if *known == Self::UNHASHED {
                *known = hash;
            } else if hash != *known && hash != Self::UNHASHED {
                *known = Self::UNKNOWN;
            }
        }
        self.edited_meanwhile.extend(other.edited_meanwhile);
        self.written.extend(other.written);
        self.outlines.extend(other.outlines);
        self.outlines.retain(|path, _| self.hashes.get(path) != Some(&Self::UNKNOWN));
    }

    pub(crate) fn move_into_module(&mut self, module: &str) {
        self.hashes = self.hashes.iter().map(|(path, &hash)| (join(module, path), hash)).collect();
        self.outlines =
            self.outlines.iter().map(|(path, outline)| (join(module, path), outline.clone())).collect();
        for paths in [&mut self.edited_meanwhile, &mut self.written] {
            *paths = paths.iter().map(|path| join(module, path)).collect();
        }
    }
}

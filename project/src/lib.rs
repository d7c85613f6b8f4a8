//! Knows which class files are the project's, and where their sources are. It knows nothing of coverage.
//!
//! The command line and the agent share it, so that what is rewritten is exactly what is reported.

pub mod archive;
mod classes;
mod comments;
mod index;
mod modules;
mod pattern;
mod selection;
mod sources;
mod stamp;

pub use classes::{FoundClass, class_name_of, package_roots, read_class, read_classes};
pub use index::ClassIndex;
pub use modules::{find_modules, is_outside, module_of, outputs_of};
pub use pattern::Pattern;
pub use selection::{Selection, may_name};
pub use sources::{SOURCE_EXTENSIONS, SourceFinder, read_source};
pub use stamp::{IGNORE_MARKER, IgnoreComment, SourceStamp, with_plain_line_ends};

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}: {source}", path.display())]
    Io { path: PathBuf, source: std::io::Error },
    #[error("{path} is damaged or is not a jar: {problem}. Build or download it again.")]
    BadArchive { path: String, problem: String },
    #[error("{path} is refused: {problem}")]
    PastLimit { path: String, problem: String },
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    fn io(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |source| Self::Io { path: path.into(), source }
    }
}

/// What to measure. All paths are absolute. This type is stored, so it must not change.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Project {
    pub folder: PathBuf,
    /// The folders and jars that the user named.
    pub classes: Vec<PathBuf>,
    /// If they named none: the folders whose build outputs count, whether or not those exist yet.
    pub modules: Vec<PathBuf>,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
}

impl Project {
    /// The folders and jars that hold the project's classes at this moment.
    pub fn class_roots(&self) -> Vec<PathBuf> {
        let named = self.classes.iter().filter(|root| root.exists()).cloned();
        named.chain(self.modules.iter().flat_map(|module| outputs_of(module))).collect()
    }

    pub fn selection(&self) -> Selection {
        Selection::new(&self.include, &self.exclude)
    }

    /// A path as reports show it: from the project's folder if it is inside, and with forward slashes.
    pub fn describe(&self, path: &Path) -> String {
        let path = path.strip_prefix(&self.folder).unwrap_or(path);
        path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }
}

/// The contents of a folder in order. One that cannot be read has none.
pub fn entries_of(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect();
    paths.sort();
    paths
}

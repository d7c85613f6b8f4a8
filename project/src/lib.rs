//! Knows which class files are the project's, and where their sources are. It knows nothing of coverage.
//!
//! The command line and the agent share it, so that what is rewritten is exactly what is reported.

pub mod archive;
mod build;
pub mod changes;
mod classes;
mod description;
pub mod git;
mod index;
mod modules;
mod paths;
mod pattern;
mod selection;
mod sources;

pub use build::{Build, Module, Runner, RunnerKind, join};
pub use classes::{FoundClass, class_name_of, package_roots, read_class, read_classes};
pub use description::descriptions_in;
pub use index::ClassIndex;
pub use modules::{find_modules, has_main_sources, is_for_tests, is_outside, outputs_of};
pub use paths::{entries_of, path_inside, relative_path, with_slashes};
pub use pattern::Pattern;
pub use selection::{Selection, matches_any, may_name};
pub use sources::comments_and_literals;
pub use sources::{GeneratedSources, SOURCE_EXTENSIONS, SourceFile, SourceFinder, encoding_named};
pub use sources::{IGNORE_MARKER, IgnoreComment, SourceStamp, SourceState, with_plain_line_ends};
pub use sources::{Statement, Statements, Surroundings};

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
    /// If they named none: the modules that discovery has found and that no build has described. Their outputs
    /// count, whether or not those exist yet.
    pub modules: Vec<PathBuf>,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    /// It is stored in a record of its own.
    #[serde(skip)]
    pub build: Build,
}

impl Project {
    /// The folders and jars that hold the project's classes at this moment.
    pub fn class_roots(&self) -> Vec<PathBuf> {
        let named = self.classes.iter().filter(|root| root.exists()).cloned();
        let mut roots: Vec<_> =
            named.chain(self.modules.iter().flat_map(|module| outputs_of(module))).collect();
        if self.classes.is_empty() {
            for output in self.build.modules.iter().flat_map(|module| &module.classes) {
                let output = self.resolve(output);
                if output.is_dir() && !roots.contains(&output) {
                    roots.push(output);
                }
            }
        }
        roots
    }

    /// The folder of the module that has a class file. Empty for the top one, and outside such builds.
    pub fn module_of<'p>(&'p self, origin: &'p str) -> &'p str {
        self.build.module_with_class(origin).map_or_else(|| modules::guess_module(origin), |it| &it.folder)
    }

    pub fn selection(&self) -> Selection {
        Selection::new(&self.include, &self.exclude)
    }

    /// A path as reports show it: with forward slashes, and from the project's folder if it is part of the project.
    pub fn describe(&self, path: &Path) -> String {
        if let Ok(inside) = path.strip_prefix(&self.folder) {
            return with_slashes(inside);
        }
        let beside = pathdiff::diff_paths(path, &self.folder).map(|it| with_slashes(&it));
        beside.filter(|it| self.build.has(it)).unwrap_or_else(|| with_slashes(path))
    }

    /// The inverse of [`Self::describe`].
    pub fn resolve(&self, described: &str) -> PathBuf {
        path_clean::clean(self.folder.join(described))
    }
}

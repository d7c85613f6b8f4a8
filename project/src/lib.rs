//! Knows which class files are the project's, what git knows of its files, and how its build tool is
//! started. It knows nothing of coverage.
//!
//! The command line and the agent share it, so that what is rewritten is exactly what is reported.

pub mod archive;
pub mod build_tools;
mod classes;
mod description;
pub mod git;
mod index;
mod modules;
mod paths;
mod pattern;
mod project;
mod selection;
mod sources;

pub use classes::{FoundClass, class_name_of, package_roots, read_class, read_classes, read_classes_while};
pub use index::ClassIndex;
pub use modules::{
    find_modules, generated_folders_of, has_main_sources, is_build_folder, is_for_tests, outputs_of,
};
pub use paths::{entries_of, path_inside, relative_path, with_slashes};
pub use pattern::Pattern;
pub use project::ProjectExt;
pub use selection::{Selection, matches_any, may_name};
pub use sources::{SOURCE_EXTENSIONS, SourceFile, encoding_named, is_source_file, with_plain_line_ends};

use std::path::{Path, PathBuf};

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

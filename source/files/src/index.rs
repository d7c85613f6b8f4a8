//! The source files under some folders, by their names.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use ducat_data::Project;
use ducat_project::{ProjectExt, with_plain_line_ends};
use ducat_syntax::{Language, has_package};
use walkdir::{DirEntry, WalkDir};

pub(super) struct SourceIndex {
    by_name: HashMap<OsString, Vec<PathBuf>>,
    packages: Packages,
}

/// Tells whether a file declares a package. It reads a file once, since a generated one may have thousands of classes.
#[derive(Default)]
pub(super) struct Packages(Mutex<HashMap<(PathBuf, String), bool>>);

impl SourceIndex {
    /// Follows symbolic links, as compilers do.
    pub fn of(folders: impl IntoIterator<Item = PathBuf>) -> Self {
        let mut folders: Vec<_> = folders.into_iter().collect();
        folders.sort();
        folders.dedup_by(|inner, outer| inner.strip_prefix(outer).is_ok_and(is_walked));
        let mut index = HashMap::<_, Vec<_>>::new();
        for folder in &folders {
            let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
            let entries = entries.filter_entry(|entry| {
                entry.depth() == 0 || (is_walked(entry.file_name().as_ref()) && !leads_above(entry, folder))
            });
            for entry in entries.flatten() {
                if entry.file_type().is_file() && entry.path().extension() != Some("class".as_ref()) {
                    index.entry(entry.file_name().into()).or_default().push(entry.into_path());
                }
            }
        }
        Self { by_name: index, packages: Packages::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.by_name.is_empty()
    }

    /// The files with the name of `in_package`, as in `shop/Cart.java`, that declare its package.
    pub fn declaring(&self, project: &Project, in_package: &str) -> Vec<&Path> {
        let (package, name) = in_package.rsplit_once('/').unwrap_or(("", in_package));
        let namesakes = self.by_name.get(OsStr::new(name)).into_iter().flatten().map(PathBuf::as_path);
        namesakes.filter(|path| self.packages.declares(project, path, package)).collect()
    }
}

impl Packages {
    pub fn declares(&self, project: &Project, path: &Path, package: &str) -> bool {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let question = (path.to_owned(), package.to_owned());
        if let Some(&answer) = known().get(&question) {
            return answer;
        }
        let text = project.source_file(path).read();
        let answer =
            text.is_ok_and(|text| has_package(&with_plain_line_ends(&text), Language::of(path), package));
        known().insert(question, answer);
        answer
    }
}

fn is_walked(path: &Path) -> bool {
    path.iter().all(|name| !name.to_string_lossy().starts_with('.') && name != "node_modules")
}

/// Whether an entry is a link to `folder` or above it, which would take the search through all that is beside the project.
fn leads_above(entry: &DirEntry, folder: &Path) -> bool {
    entry.path_is_symlink() && entry.path().canonicalize().is_ok_and(|target| folder.starts_with(target))
}

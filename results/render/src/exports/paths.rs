//! Where a class's source is, as other tools expect to be told.

use std::path::Path;

use ducat_coverage::ClassReport;
use ducat_data::with_slashes;

/// A project, which may be a subfolder of its repository.
#[derive(Clone, Copy)]
pub struct Checkout<'p> {
    project: &'p Path,
    repository: &'p Path,
}

impl<'p> Checkout<'p> {
    pub fn of(project: &'p Path) -> Self {
        let repository = project.ancestors().find(|folder| folder.join(".git").exists());
        Self { project, repository: repository.unwrap_or(project) }
    }

    /// A class's source from the top of the repository, as a code host's diffs have it, if the file is there.
    pub(crate) fn source_of(self, class: &ClassReport) -> String {
        self.path_of(class.source_or_default())
    }

    /// Turns a path from the project's folder into one from the top of the repository, if the file is there.
    pub(crate) fn path_of(self, source: String) -> String {
        let file = path_clean::clean(self.project.join(&source));
        match file.strip_prefix(self.repository) {
            Ok(inside) if file.is_file() => with_slashes(inside),
            _ => source,
        }
    }
}

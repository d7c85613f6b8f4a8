//! Where a class's source is, as other tools expect to be told.

use std::path::{MAIN_SEPARATOR, Path};

use ducat_coverage::ClassReport;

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

    /// From the top of the repository, as a code host's diffs are, if the file is there.
    pub(crate) fn source_of(self, class: &ClassReport) -> String {
        self.path_of(source_in_project(class))
    }

    /// The same, for a path from the project's folder.
    pub(crate) fn path_of(self, source: String) -> String {
        let file = path_clean::clean(self.project.join(&source));
        match file.strip_prefix(self.repository) {
            Ok(inside) if file.is_file() => inside.to_string_lossy().replace(MAIN_SEPARATOR, "/"),
            _ => source,
        }
    }
}

/// A class that names no source is taken to be where Java would have it.
pub(crate) fn source_in_project(class: &ClassReport) -> String {
    class.source.clone().unwrap_or_else(|| {
        let outermost = class.name.split('$').next().unwrap_or_default();
        format!("{}.java", outermost.replace('.', "/"))
    })
}

//! The project's class files, and which of them are measured.

use std::path::Path;
use std::sync::Mutex;

use ducat_classfile::ClassName;
use ducat_data::Project;
use ducat_project::{ClassIndex, FoundClass, ProjectExt, Selection};

pub struct ProjectFiles {
    index: Mutex<ClassIndex>,
    selection: Selection,
}

impl ProjectFiles {
    pub(super) fn new(project: &Project) -> Self {
        Self { index: Mutex::new(ClassIndex::new(project.clone())), selection: project.selection() }
    }

    /// For the JVM of a build tool, which starts before the build has described its modules in the session's folder.
    pub(super) fn follow_build(&self, session_folder: &Path) {
        if let Ok(mut index) = self.index.lock() {
            index.follow_build(session_folder);
        }
    }

    /// Every file that the project has for a class, selected or not.
    pub fn find(&self, class: &ClassName) -> Vec<FoundClass> {
        self.index.lock().map(|mut index| index.find(&class.internal())).unwrap_or_default()
    }

    /// Whether `--include` and `--exclude` let a class of this name be measured.
    pub fn is_selected(&self, class: &ClassName) -> bool {
        self.selection.has(&class.dotted())
    }

    /// The project's first file for a class, if that is selected.
    pub fn find_measured(&self, class: &ClassName) -> Option<FoundClass> {
        let found = self.find(class).into_iter().next()?;
        self.is_selected(class).then_some(found)
    }

    /// Whether the project has the package of any of these classes.
    pub fn has_package_of_any<'c>(&self, mut classes: impl Iterator<Item = &'c ClassName>) -> bool {
        self.index.lock().is_ok_and(|mut index| classes.any(|class| index.has_package_of(&class.internal())))
    }
}

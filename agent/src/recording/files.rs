//! The project's class files, and which of them are measured.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use ducat_classfile::ClassName;
use ducat_data::Project;
use ducat_project::{ClassIndex, FoundClass, ProjectExt, Selection};
use ducat_rewritten::{has_all_code_of, is_form_of};

pub struct ProjectFiles {
    index: Mutex<ClassIndex>,
    selection: Selection,
    /// The folders and jars that classes have been looked up in, whether or not they are the project's.
    locations: Mutex<HashMap<PathBuf, ClassIndex>>,
}

impl ProjectFiles {
    pub(super) fn new(project: &Project) -> Self {
        Self {
            index: Mutex::new(ClassIndex::new(project.clone())),
            selection: project.selection(),
            locations: Mutex::default(),
        }
    }

    /// For the JVM of a build tool, which starts before the build has described its modules in the session's folder.
    pub(super) fn follow_build(&self, session_folder: &Path) {
        if let Ok(mut index) = self.index.lock() {
            index.follow_build(session_folder);
        }
    }

    /// The folders and jars that have the project's classes now.
    pub fn class_roots(&self) -> Vec<PathBuf> {
        self.index.lock().map(|mut index| index.class_roots()).unwrap_or_default()
    }

    /// Every file that the project has for a class, selected or not.
    pub fn find(&self, class: &ClassName) -> Vec<FoundClass> {
        self.index.lock().map(|mut index| index.find(&class.internal())).unwrap_or_default()
    }

    /// The file in a folder or jar that a class was read from, before any agent rewrote it to `loading`.
    pub fn source_of(&self, class: &ClassName, loading: &[u8], location: &Path) -> Option<FoundClass> {
        let index_of = |location: &PathBuf| {
            ClassIndex::new(Project { classes: vec![location.clone()], ..Project::default() })
        };
        let mut files = self
            .locations
            .lock()
            .ok()?
            .entry(location.into())
            .or_insert_with_key(index_of)
            .find(&class.internal());
        if let Some(identical) = files.iter().position(|file| file.content() == loading) {
            return Some(files.swap_remove(identical));
        }
        files.retain(|file| is_form_of(loading, &file.bytes));
        // A jar may have a version for each release of Java. Only then is it worth matching their code.
        if files.len() > 1 {
            files.retain(|file| has_all_code_of(loading, &file.bytes));
        }
        files.into_iter().next()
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

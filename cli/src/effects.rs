//! Infers effects outside a JVM: for classes that never loaded, and for commands that run nothing.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use ducat_collector::{ClassFile, Coverage, Note, Record};
use ducat_instrumenter::ClassId;
use ducat_program::{ClassPath, Libraries, find_changes};
use ducat_project::Project;
use rayon::prelude::*;

use crate::settings::Settings;

/// The bytes of each module's classes.
pub struct Modules<'c>(BTreeMap<&'c str, Vec<&'c [u8]>>);

impl<'c> Modules<'c> {
    pub fn of(project: &'c Project, files: impl IntoIterator<Item = &'c ClassFile>) -> Self {
        let mut modules = BTreeMap::<_, Vec<_>>::new();
        for file in files.into_iter().filter(|file| file.inlined_from.is_empty()) {
            modules.entry(project.module_of(&file.origin)).or_default().push(file.bytes.as_slice());
        }
        Self(modules)
    }

    /// That of one module, with the others beside it.
    pub fn class_path(&self, module: &str, libraries: &Libraries) -> ClassPath<'_> {
        let others: Vec<_> =
            self.0.iter().filter(|(name, _)| **name != module).map(|(_, it)| it.clone()).collect();
        ClassPath::new(self.0.get(module).map_or(&[], Vec::as_slice), &others, libraries)
    }
}

/// `--class-path`, then what the JVMs of a run had.
pub fn libraries(settings: &Settings, run: &Coverage) -> Libraries {
    let recorded = run.libraries.iter().flat_map(|libraries| &libraries.class_path);
    let java_home = run.libraries.iter().find_map(|it| it.java_home.clone().filter(|home| home.is_dir()));
    Libraries {
        java_home: java_home.or_else(default_java_home),
        class_path: settings.class_path.iter().chain(recorded).cloned().collect(),
    }
}

/// The same for the last run, if there is one.
pub fn last_libraries(settings: &Settings) -> Libraries {
    libraries(settings, &settings.store().load().ok().flatten().unwrap_or_default().0)
}

/// The `java` on the PATH may be a script or a stub, so it is asked.
fn default_java_home() -> Option<PathBuf> {
    std::env::var_os("JAVA_HOME").map(PathBuf::from).filter(|home| home.is_dir()).or_else(|| {
        let printed =
            Command::new("java").args(["-XshowSettings:properties", "-version"]).output().ok()?.stderr;
        let printed = String::from_utf8_lossy(&printed);
        printed.lines().find_map(|line| line.trim().strip_prefix("java.home = ")).map(PathBuf::from)
    })
}

/// Gives its changes to each class that has none yet.
pub fn add_changes(
    settings: &Settings,
    coverage: &mut Coverage,
    libraries: impl FnOnce(&Coverage) -> Libraries,
) {
    let modules =
        Modules::of(&coverage.project, coverage.classes.values().filter_map(|class| class.file.as_ref()));
    let is_new = |bytes: &[u8]| !coverage.changes.contains_key(&ClassId::of(bytes));
    let wanting: Vec<_> =
        modules.0.iter().filter(|(_, classes)| classes.iter().any(|bytes| is_new(bytes))).collect();
    if wanting.is_empty() {
        return;
    }
    let libraries = libraries(coverage);
    let records = wanting.into_par_iter().flat_map_iter(|(module, classes)| {
        let findings = find_changes(&modules.class_path(module, &libraries), &settings.effects);
        let news = classes.iter().zip(findings.classes).filter(|(bytes, _)| is_new(bytes));
        let changes = news.map(|(bytes, changes)| Record::Changes { class: ClassId::of(bytes), changes });
        changes.chain(findings.missing.into_iter().map(|class| Record::Note(Note::MissingClass(class))))
    });
    for record in records.collect::<Vec<_>>() {
        coverage.add(record);
    }
}

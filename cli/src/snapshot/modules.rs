//! Holds the classes that were found against the build's modules: which are missing, are tests, or were generated.

use std::collections::HashSet;
use std::path::Path;

use ducat_collector::{ClassFile, Coverage, Note, Record};
use ducat_project::{GeneratedSources, Module, Project, has_main_sources};
use rayon::prelude::*;

use super::source_in_package;

/// Without its classes a module would drop out of the totals, and take its gaps along.
pub(super) fn note_lost_modules(coverage: &mut Coverage, project: &Project, files: &[ClassFile]) {
    if !project.classes.is_empty() {
        return;
    }
    let found: HashSet<_> = files.iter().map(|file| project.module_of(&file.origin)).collect();
    let has_classes = |module: &Module| {
        // Modules may share an output.
        let holds = |output: &String| files.iter().any(|it| Path::new(&it.origin).starts_with(output));
        found.contains(module.folder.as_str()) || module.classes.iter().any(holds)
    };
    for module in &project.build.modules {
        if module.runners.iter().any(|it| it.has_run)
            && !has_classes(module)
            && has_main_sources(project, module)
        {
            let name = if module.folder.is_empty() { "the top module" } else { &module.folder };
            coverage.notes.insert(Note::Incomplete(format!(
                "the tests of {name} ran, but its classes were not found. Name all class folders with --classes."
            )));
        }
    }
}

/// A build may compile its tests into the folder of its main classes.
pub(super) fn drop_tests(coverage: &mut Coverage, project: &Project) {
    if !project.build.modules.iter().any(Module::mixes_outputs) {
        return;
    }
    coverage.classes.retain(|_, class| {
        let Some(file) = class.file.as_ref().filter(|file| file.inlined_from.is_empty()) else { return true };
        let module = project.build.module_with_class(&file.origin).filter(|module| module.mixes_outputs());
        let has_source = |folders: &[String]| {
            folders.iter().any(|folder| project.resolve(folder).join(source_in_package(file)).is_file())
        };
        !module.is_some_and(|module| has_source(&module.test_sources) && !has_source(&module.sources))
    });
}

/// It is stored, since a `clean` deletes the generated sources.
pub fn mark_generated(coverage: &mut Coverage, project: &Project) {
    let sources = GeneratedSources::of(project);
    let generated = coverage.classes.par_iter().filter(|(_, class)| {
        let own = class.file.as_ref().filter(|file| file.inlined_from.is_empty());
        !sources.is_empty() && own.is_some_and(|file| sources.has(&file.origin, &source_in_package(file)))
    });
    coverage.add(Record::Generated(generated.map(|(&id, _)| id).collect()));
}

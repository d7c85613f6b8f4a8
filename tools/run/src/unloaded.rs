//! Adds the project's class files to what JVMs recorded, so that the classes that never loaded count as missed.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use ducat_data::{ExecutionData, Module, Note, Project, Record, StoredClass};
use ducat_instrumenter::Stage;
use ducat_project::{ProjectExt, has_main_sources, matches_any};
use ducat_sources::GeneratedSources;
use rayon::prelude::*;

use crate::{classes, never_null};

/// Also takes out the tests, marks the generated classes, and notes what is amiss among the classes.
pub(crate) fn add_to(run: &mut ExecutionData) -> Result<()> {
    let project = run.project.clone();
    let mut found = classes::read_all(&project)?;
    run.notes.extend(lost_modules(&project, &found));
    run.notes.extend(idle_globs(&project, &found));
    let selection = project.selection();
    found.retain(|class| selection.has(&class.name));
    let (originals, rewritten): (Vec<_>, Vec<_>) =
        found.into_iter().partition(|class| Stage::of(&class.bytes) == Stage::Original);
    for class in originals {
        run.add(Record::Class(class));
    }
    // A test stays if it is there for the code that was inlined into it.
    let is_test = |class: &StoredClass| class.inlined_from.is_empty() && classes::is_test(&project, class);
    run.classes.retain(|_, class| !class.file.as_ref().is_some_and(is_test));
    mark_generated(run);
    never_null::add_to(run, never_null::recorded_class_path);

    let orphans = run.classes.values().filter(|class| class.file.is_none()).count();
    if let Some(class) = rewritten.first() {
        run.notes.insert(Note::Warning(format!(
            "{} is the output of `ducat instrument`. --classes must name the originals.",
            class.origin
        )));
    } else if orphans > 0 && project.include.is_empty() && project.exclude.is_empty() {
        run.notes.insert(Note::Warning(format!(
            "{orphans} of the instrumented classes that ran are left out, since their originals were not found. \
             Name those with --classes."
        )));
    }
    Ok(())
}

/// A note for each of the project's globs that matches none of its classes.
fn idle_globs(project: &Project, classes: &[StoredClass]) -> Vec<Note> {
    let mut notes = Vec::new();
    if classes.is_empty() {
        return notes;
    }
    for (setting, globs) in [("include", &project.include), ("exclude", &project.exclude)] {
        for glob in globs {
            if !matches_any(glob, classes.iter().map(|class| class.name.as_str())) {
                notes.push(Note::IdleGlob { setting: setting.into(), glob: glob.clone() });
            }
        }
    }
    notes
}

/// A note for each module whose tests ran and whose classes were not found. It would drop out of the totals, and take
/// its gaps along.
fn lost_modules(project: &Project, classes: &[StoredClass]) -> Vec<Note> {
    let mut notes = Vec::new();
    if !project.classes.is_empty() {
        return notes;
    }
    let found: HashSet<_> = classes.iter().map(|class| project.module_of(&class.origin)).collect();
    let has_classes = |module: &Module| {
        // Modules may share an output.
        let holds =
            |output: &String| classes.iter().any(|class| Path::new(&class.origin).starts_with(output));
        found.contains(module.folder.as_str()) || module.classes.iter().any(holds)
    };
    for module in &project.build.modules {
        let has_run = module.runners.iter().any(|runner| runner.has_run);
        if has_run && !has_classes(module) && has_main_sources(project, module) {
            let name = if module.folder.is_empty() { "the top module" } else { &module.folder };
            notes.push(Note::Incomplete(format!(
                "the tests of {name} ran, but its classes were not found. Name all class folders with --classes."
            )));
        }
    }
    notes
}

/// Records which classes stem from generated sources, since a `clean` deletes those.
pub(crate) fn mark_generated(run: &mut ExecutionData) {
    let sources = GeneratedSources::of(&run.project);
    if sources.is_empty() {
        return;
    }
    let is_generated = |class: &StoredClass| {
        class.inlined_from.is_empty() && sources.has(&class.origin, &classes::source_in_package(class))
    };
    let generated = run.classes.par_iter().filter(|(_, class)| class.file.as_ref().is_some_and(is_generated));
    let generated = generated.map(|(&id, _)| id).collect();
    run.add(Record::Generated(generated));
}

#[cfg(test)]
mod tests {
    use ducat_data::{Runner, RunnerKind};

    use super::*;
    use crate::test_project::{TestProject, names};

    fn completed(shop: &TestProject, change: impl FnOnce(&mut Project)) -> ExecutionData {
        let mut run = ExecutionData::default();
        run.project = shop.workspace.project().unwrap();
        change(&mut run.project);
        add_to(&mut run).unwrap();
        run
    }

    #[test]
    fn a_run_gets_the_selected_classes_and_a_note_for_an_idle_glob() {
        let run = completed(&TestProject::with_shared_output(), |project| {
            project.exclude = ["shop.tax.*", "*$Item", "mail.*"].map(String::from).into();
        });
        assert_eq!(names(classes::of_run(&run)), ["shop.Cart"]);
        assert_eq!(run.notes, [Note::IdleGlob { setting: "exclude".into(), glob: "mail.*".into() }].into());
    }

    #[test]
    fn a_module_whose_tests_ran_without_its_classes_makes_the_run_incomplete() {
        let shop = TestProject::with_shared_output();
        shop.write("mail/src/main/java/Box.java", "class Box {}");
        for has_run in [false, true] {
            let name = String::new();
            let runner =
                Runner { kind: RunnerKind::Surefire, name, includes: vec![], excludes: vec![], has_run };
            let module = Module { folder: "mail".into(), runners: vec![runner], ..Module::default() };
            assert_eq!(completed(&shop, |project| project.build.add_module(module)).is_complete(), !has_run);
        }
    }
}

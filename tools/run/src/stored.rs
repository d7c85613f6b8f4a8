//! Gives the data that a result is made from: the stored run, or the project's classes without one.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail};
use ducat_collector::LatestData;
use ducat_coverage::scopes;
use ducat_data::{ExecutionData, Record, Scope};

use crate::{Workspace, classes, effects, never_null, unloaded};

/// Which classes of the stored run a result is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Classes {
    OfRun,
    /// Those that the workspace names: as they ran if they did, and as missed if not.
    OfWorkspace,
}

/// The latest run, if there is one.
pub fn latest(workspace: &Workspace) -> Result<Option<ExecutionData>> {
    completed(workspace.store().latest()?)
}

/// The latest run, which must exist and have a class.
pub fn load(workspace: &Workspace, shown: Classes) -> Result<ExecutionData> {
    workspace.store().recover_killed_run();
    let folder = workspace.data.display();
    let Some(mut run) = latest(workspace)? else {
        bail!("there is no coverage data in {folder}. Measure first, as in: ducat run -- mvn test");
    };
    if shown == Classes::OfWorkspace {
        take_classes_of(workspace, &mut run)?;
    }
    if classes::of_run(&run).next().is_none() {
        let cause = run.notes.first().map(|note| format!(": {}", note.to_string().trim_end_matches('.')));
        bail!("the data in {folder} has no class{}. Measure again.", cause.unwrap_or_default());
    }
    Ok(run)
}

/// Adds to a run what a result in this scope needs, and what the run may lack for the classes that never loaded.
pub fn prepare_for(scope: Scope, workspace: &Workspace, run: &mut ExecutionData) {
    if scope == Scope::State {
        effects::add_changes(run, &workspace.overrides, |run| workspace.libraries_of(run));
    }
}

/// The classes at `paths`, or else the project's, as the data of a run in which nothing ran.
pub fn without_run(workspace: &Workspace, paths: &[PathBuf], scope: Scope) -> Result<ExecutionData> {
    let mut project = workspace.project_at(paths)?;
    let mut found = classes::read_to_analyse(&project)?;
    let analyses_whole_program = scopes::rules(scope).analysis.is_some();
    if analyses_whole_program && !(project.include.is_empty() && project.exclude.is_empty()) {
        project = classes::without_globs(project);
        found = classes::read_to_analyse(&project)?;
    }
    let mut data = classes::as_data(found);
    data.add(Record::Project(project));
    // Classes that the command line names are wanted.
    if paths.is_empty() {
        unloaded::mark_generated(&mut data);
    }
    never_null::add_to(&mut data, |_| workspace.last_libraries().class_path);
    data.add(Record::RunScopes(scope & (Scope::State | Scope::Path)));
    if scope == Scope::State {
        effects::add_changes(&mut data, &workspace.overrides, |_| workspace.last_libraries());
    }
    Ok(data)
}

/// The latest run, or else the project's classes, for a result that needs nothing but classes.
pub fn run_or_classes(workspace: &Workspace, shown: Classes) -> Result<ExecutionData> {
    if workspace.store().latest()?.is_some() {
        return load(workspace, shown);
    }
    Ok(classes::as_data(classes::read_to_analyse(&workspace.project()?)?))
}

/// Adds the classes that never loaded to data that a store has read from sessions.
pub(crate) fn completed(latest: Option<LatestData>) -> Result<Option<ExecutionData>> {
    let Some(LatestData { mut data, is_from_session }) = latest else { return Ok(None) };
    if is_from_session {
        unloaded::add_to(&mut data)?;
        data.drop_outdated_classes();
        data.prefer_loaded_classes();
    }
    Ok(Some(data))
}

fn take_classes_of(workspace: &Workspace, run: &mut ExecutionData) -> Result<()> {
    let named = classes::read(&workspace.project()?)?;
    let names: BTreeSet<_> = named.iter().map(|class| &class.name).collect();
    run.classes.retain(|_, class| class.file.as_ref().is_none_or(|file| names.contains(&file.name)));
    let stored: BTreeSet<_> = classes::of_run(run).map(|class| class.name.clone()).collect();
    for class in named {
        if !stored.contains(&class.name) {
            run.add(Record::Class(class));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_project::{TestProject, names};

    #[test]
    fn without_a_run_only_the_whole_program_has_the_excluded_classes_and_neither_has_tests() {
        let mut shop = TestProject::with_shared_output();
        shop.workspace.exclude = vec!["shop.tax.*".into()];
        let check = |scope, expected: &[&str]| {
            let data = without_run(&shop.workspace, &[], scope).unwrap();
            let mut found = names(classes::of_run(&data));
            found.sort();
            assert_eq!(found, expected);
        };
        check(Scope::Method, &["shop.Cart", "shop.Cart$Item"]);
        check(Scope::Relation, &["shop.Cart", "shop.Cart$Item", "shop.tax.Cart"]);
    }
}

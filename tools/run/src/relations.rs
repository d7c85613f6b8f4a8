//! The diagram of which of a project's classes depend on which, and the classes in it that have changed.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use ducat_classfile::ClassNameBuf;
use ducat_data::StoredClass;
use ducat_program::relations::{ClassIndex, Diagram};
use ducat_project::Selection;

use crate::whole_program::WholeProgram;
use crate::{Workspace, changed_classes, classes};

/// The user's word on what has changed. The two add up.
#[derive(Debug, Default)]
pub struct Changed {
    /// Names of classes, and globs.
    pub classes: Vec<String>,
    /// A git revision.
    pub since: Option<String>,
}

impl Changed {
    pub fn is_empty(&self) -> bool {
        self.classes.is_empty() && self.since.is_none()
    }
}

pub struct Relations {
    /// Its warnings are all that the user should hear.
    pub diagram: Diagram,
    pub changed: Vec<ClassIndex>,
}

/// Analyses the classes at `paths`, or else the project's.
pub fn analyse(
    workspace: &Workspace,
    paths: &[PathBuf],
    program: &WholeProgram,
    changed: &Changed,
) -> Result<Relations> {
    let project = classes::without_globs(workspace.project_at(paths)?);
    let all = classes::read_to_analyse(&project)?;
    let shown = workspace.selection();
    ensure!(all.iter().any(|class| shown.has(&class.name)), "--include and --exclude leave no class.");

    let mut changed_classes = Vec::new();
    for glob in &changed.classes {
        changed_classes.extend(named(glob, &all, &shown)?);
    }
    let mut warning = None;
    if let Some(revision) = &changed.since {
        let found = changed_classes::since(revision, &all, workspace)?;
        changed_classes.extend(found.classes);
        warning = found.warning;
    }

    let bytes: Vec<_> = all.iter().map(|class| class.bytes.as_slice()).collect();
    let mut diagram = program.analyse(&bytes, &workspace.libraries_beside(&project), &shown, Diagram::of)?;
    diagram.warnings.extend(warning);
    let changed = changed_classes.iter().filter_map(|class| diagram.index_of(&class.name)).collect();
    Ok(Relations { diagram, changed })
}

/// A name stands for that class alone, and a glob for all that it matches.
fn named<'c>(glob: &str, all: &'c [StoredClass], shown: &Selection) -> Result<Vec<&'c StoredClass>> {
    let glob = ClassNameBuf::parse(glob.trim()).dotted();
    let found: Vec<_> = if glob.contains(['*', '?']) {
        let selection = Selection::of_names(&[&glob]);
        all.iter().filter(|class| selection.has(&class.name)).collect()
    } else {
        classes::find(all, &glob)?.into_iter().collect()
    };
    ensure!(!found.is_empty(), "there is no class {glob} for --changed. Compile first, or correct the name.");
    ensure!(found.iter().any(|class| shown.has(&class.name)), "--include or --exclude leaves out {glob}.");
    Ok(found)
}

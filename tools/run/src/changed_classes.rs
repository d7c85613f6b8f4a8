//! Finds the classes whose source has changed since a git revision.

use std::collections::BTreeSet;

use anyhow::Result;
use ducat_data::StoredClass;
use ducat_sources::SourceFinder;
use ducat_sources::changes::{Changes, Entry, State};
use ducat_text::first_of;

use crate::Workspace;
use crate::classes::source_in_package;

pub(crate) struct ChangedClasses<'c> {
    pub classes: Vec<&'c StoredClass>,
    /// About the changed sources that have no class.
    pub warning: Option<String>,
}

pub(crate) fn since<'c>(
    revision: &str,
    among: &'c [StoredClass],
    workspace: &Workspace,
) -> Result<ChangedClasses<'c>> {
    let changes = Changes::since(revision, &workspace.folder)?;
    let project = workspace.project()?;
    let finder = SourceFinder::new(&project, &workspace.sources);
    let entries = changes.changed_sources()?;
    let mut classes = Vec::new();
    let mut with_class = BTreeSet::new();
    for class in among {
        let in_package = source_in_package(class);
        let source = finder.find(&class.origin, &in_package);
        let source = source.and_then(|path| dunce::canonicalize(workspace.folder.join(path)).ok());
        let holds_source = |entry: &Entry| match &source {
            Some(path) => path.starts_with(&entry.path),
            None => entry.path.ends_with(&in_package),
        };
        if let Some(entry) = entries.iter().find(|entry| holds_source(entry)) {
            classes.push(class);
            with_class.insert(&entry.path);
        }
    }
    let without_class = entries
        .iter()
        .filter(|entry| !with_class.contains(&entry.path) && should_have_class(entry, workspace));
    let files: Vec<_> = without_class.map(|entry| changes.describe(&entry.path)).collect();
    let warning = first_of(&files).map(|files| {
        format!("{files} has changed and has no class here, so it is assumed to affect none. Compile first.")
    });
    Ok(ChangedClasses { classes, warning })
}

/// Whether a source file exists, and seems to be main code of this project.
fn should_have_class(entry: &Entry, workspace: &Workspace) -> bool {
    let Ok(path) = entry.path.strip_prefix(&workspace.folder) else { return false };
    let path = path.to_string_lossy().to_lowercase();
    matches!(entry.state, State::New | State::Edited(_))
        && !path.contains("test")
        && !path.ends_with("-info.java")
}

//! Finds changed sources of which the run has no class, such as a file that was added after the build.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use ducat_classfile::ClassNameBuf;
use ducat_data::Project;
use ducat_data::{ExecutionData, with_slashes};
use ducat_project::ProjectExt;

use crate::{Options, Report};

/// Where no build has said otherwise, only this folder is sure to hold no tests.
const MAIN_SOURCES: &str = "src/main/java";

/// The changed files that should have a class in the data, and have none. Only Java ties a class to its file's name.
pub(super) fn among<'p>(
    changed: impl Iterator<Item = &'p Path>,
    report: &Report,
    data: &ExecutionData,
    options: &Options,
) -> BTreeSet<&'p Path> {
    let roots = source_roots(report, data, options.project);
    let known: HashSet<_> =
        data.classes.values().filter_map(|stored| Some(stored.file.as_ref()?.name.as_str())).collect();
    let selections = [data.project.selection(), options.selection()];
    let is_lacking = |class: String| {
        !known.contains(class.as_str()) && selections.iter().all(|selection| selection.has(&class))
    };
    changed.filter(|path| class_of(path, &roots).is_some_and(is_lacking)).collect()
}

/// The folders whose sources people wrote and the run was to measure.
fn source_roots(report: &Report, data: &ExecutionData, project: &Project) -> HashSet<PathBuf> {
    let mut roots = HashSet::new();
    for file in report.classes.iter().filter_map(|class| class.source_file.as_ref()) {
        roots.extend(
            file.path.ancestors().find(|folder| folder.ends_with(MAIN_SOURCES)).map(Path::to_path_buf),
        );
    }
    for module in &project.build.modules {
        if data.project.classes.is_empty() || report.classes.iter().any(|class| class.module == module.folder)
        {
            let written = module.sources.iter().filter(|folder| !project.is_generated(folder));
            roots.extend(written.map(|folder| project.resolve(folder)));
        }
    }
    roots
}

fn class_of(path: &Path, roots: &HashSet<PathBuf>) -> Option<String> {
    let root = path.ancestors().find(|folder| roots.contains(*folder))?;
    let within = with_slashes(path.strip_prefix(root).ok()?);
    let name = within.strip_suffix(".java")?;
    // `package-info` often has no class file.
    if name.contains('-') { None } else { Some(ClassNameBuf::parse(name).dotted()) }
}

//! Finds changed sources of which the run has no class, such as a file that was added after the build.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use ducat_collector::Coverage;
use ducat_report::Report;

use crate::settings::Settings;

/// Only Java ties a class to its file's name, and only this folder is sure to hold no tests.
const MAIN_SOURCES: &str = "src/main/java";

pub fn among<'p>(
    changed: impl Iterator<Item = &'p Path>,
    report: &Report,
    coverage: &Coverage,
    settings: &Settings,
) -> BTreeSet<&'p Path> {
    let root_of = |path: &'p Path| path.ancestors().find(|folder| folder.ends_with(MAIN_SOURCES));
    let sources = report.classes.iter().filter_map(|class| Some(&class.source_file.as_ref()?.path));
    let roots: HashSet<_> =
        sources.filter_map(|it| it.ancestors().find(|it| it.ends_with(MAIN_SOURCES))).collect();
    let known: HashSet<_> =
        coverage.classes.values().filter_map(|it| Some(it.file.as_ref()?.name.as_str())).collect();
    let selections = [coverage.project.selection(), settings.selection()];
    let class_of = |path: &'p Path| {
        let root = root_of(path).filter(|root| roots.contains(root))?;
        let class = path.strip_prefix(root).ok()?.to_str()?.strip_suffix(".java")?.replace(['/', '\\'], ".");
        // `package-info` often has no class file.
        (!class.contains('-')).then_some(class)
    };
    let is_lacking =
        |class: String| !known.contains(class.as_str()) && selections.iter().all(|it| it.has(&class));
    changed.filter(|path| class_of(path).is_some_and(is_lacking)).collect()
}

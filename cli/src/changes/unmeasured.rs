//! Finds changed sources of which the run has no class, such as a file that was added after the build.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use ducat_collector::Coverage;
use ducat_coverage::Report;
use ducat_project::{Module, Project, ProjectExt};

use crate::settings::Settings;

/// Where no build has said otherwise, only this folder is sure to hold no tests.
const MAIN_SOURCES: &str = "src/main/java";

/// Only Java ties a class to its file's name.
pub fn among<'p>(
    changed: impl Iterator<Item = &'p Path>,
    project: &Project,
    report: &Report,
    coverage: &Coverage,
    settings: &Settings,
) -> BTreeSet<&'p Path> {
    let sources = report.classes.iter().filter_map(|class| Some(&class.source_file.as_ref()?.path));
    let usual = sources.filter_map(|it| it.ancestors().find(|it| it.ends_with(MAIN_SOURCES)));
    let is_measured = |module: &&Module| {
        coverage.project.classes.is_empty() || report.classes.iter().any(|it| it.module == module.folder)
    };
    let described = project.build.modules.iter().filter(is_measured).flat_map(|module| &module.sources);
    let written = described.filter(|folder| !project.is_generated(folder)).map(|it| project.resolve(it));
    let roots: HashSet<_> = usual.map(Path::to_path_buf).chain(written).collect();
    let known: HashSet<_> =
        coverage.classes.values().filter_map(|it| Some(it.file.as_ref()?.name.as_str())).collect();
    let selections = [coverage.project.selection(), settings.selection()];
    let class_of = |path: &'p Path| {
        let root = path.ancestors().find(|folder| roots.contains(*folder))?;
        let class = path.strip_prefix(root).ok()?.to_str()?.strip_suffix(".java")?.replace(['/', '\\'], ".");
        // `package-info` often has no class file.
        (!class.contains('-')).then_some(class)
    };
    let is_lacking =
        |class: String| !known.contains(class.as_str()) && selections.iter().all(|it| it.has(&class));
    changed.filter(|path| class_of(path).is_some_and(is_lacking)).collect()
}

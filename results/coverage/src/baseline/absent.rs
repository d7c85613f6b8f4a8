//! Finds the classes of a baseline that a run lacks although their sources are there, as after a build of some modules.
//!
//! Their gaps would count as gone, and any new ones would go unseen.

use std::collections::BTreeSet;

use ducat_classfile::{ClassNameBuf, without_package};
use ducat_data::{ExecutionData, Project, is_within};
use ducat_project::{ProjectExt, SOURCE_EXTENSIONS, is_for_tests};
use ducat_sources::SourceFinder;
use rustc_hash::FxHashSet;

use super::Baseline;
use super::homes::class_in_file;
use crate::{Options, Report};

/// Paths of source files.
#[derive(Default)]
pub(crate) struct AbsentSources {
    /// The run was to measure these.
    pub unmeasured: BTreeSet<String>,
    /// These are in modules that were no part of the build.
    pub outside_build: BTreeSet<String>,
}

impl AbsentSources {
    pub fn of(baseline: &Baseline, report: &Report, data: &ExecutionData, options: &Options) -> Self {
        let project = options.project;
        let stored = data.classes.values().filter_map(|class| class.file.as_ref());
        let stored: FxHashSet<_> = stored.map(|file| class_in_file(&file.name)).collect();
        let selection = data.project.selection();
        let is_absent = |class: &&String| {
            !stored.contains(*class) && !class.contains('$') && selection.has(class) && (options.shows)(class)
        };
        let classes: BTreeSet<_> = baseline.methods.keys().map(|name| &name.class).collect();
        // Outside Java a class may go, and leave others in its file.
        let measured: FxHashSet<_> =
            report.classes.iter().filter_map(|class| class.source.as_ref()).collect();
        let finder = SourceFinder::new(project, options.source_folders);
        let mut absent = Self::default();
        for in_package in classes.into_iter().filter(is_absent).flat_map(|class| files_named_for(class)) {
            for path in finder.all_declaring(&in_package).into_iter().map(|path| project.describe(path)) {
                if !measured.contains(&path) && !project.is_generated(&path) {
                    absent.add(path, &in_package, project);
                }
            }
        }
        absent
    }

    fn add(&mut self, path: String, in_package: &str, project: &Project) {
        let modules = &project.build.modules;
        let holds = |folders: &[String]| folders.iter().any(|folder| is_within(&path, folder));
        let root = path.strip_suffix(in_package).unwrap_or(&path);
        let looks_like_test = root.split('/').rev().skip(1).any(is_for_tests);
        if modules.iter().any(|module| holds(&module.sources)) || modules.is_empty() && !looks_like_test {
            self.unmeasured.insert(path);
        } else if !looks_like_test && !modules.iter().any(|module| holds(&module.test_sources)) {
            self.outside_build.insert(path);
        }
    }
}

/// As in `shop/Cart.java`. Kotlin puts the functions of `cart.kt` or `Cart.kt` into `CartKt`.
fn files_named_for(class: &str) -> Vec<String> {
    let path = ClassNameBuf::parse(class).internal().into_owned();
    let mut files = Vec::from_iter(SOURCE_EXTENSIONS.map(|extension| format!("{path}.{extension}")));
    let name = without_package(class);
    if let Some(stem) = name.strip_suffix("Kt")
        && let Some(first) = stem.chars().next()
    {
        let (folder, rest) = (&path[..path.len() - name.len()], &stem[first.len_utf8()..]);
        files.extend([format!("{folder}{stem}.kt"), format!("{folder}{}{rest}.kt", first.to_lowercase())]);
    }
    files
}

#[cfg(test)]
mod tests {
    use ducat_data::Module;

    use super::*;

    #[test]
    fn kotlins_functions_are_in_a_file_with_either_initial() {
        assert_eq!(files_named_for("a.CartKt")[SOURCE_EXTENSIONS.len()..], ["a/Cart.kt", "a/cart.kt"]);
    }

    #[test]
    fn only_a_main_source_of_the_build_was_to_be_measured() {
        let mut project = Project::default();
        let check = |project: &Project, root: &str, expected| {
            let mut absent = AbsentSources::default();
            absent.add(format!("{root}/test/A.java"), "test/A.java", project);
            assert_eq!([absent.unmeasured.len(), absent.outside_build.len()], expected, "{root}");
        };
        check(&project, "src", [1, 0]);
        check(&project, "src/test/java", [0, 0]);
        let [sources, test_sources] = ["core/src", "core/checks"].map(|folder| vec![folder.into()]);
        project.build.add_module(Module {
            folder: "core".into(),
            sources,
            test_sources,
            ..Module::default()
        });
        check(&project, "core/src", [1, 0]);
        check(&project, "core/checks", [0, 0]);
        check(&project, "app/src/main/java", [0, 1]);
    }
}

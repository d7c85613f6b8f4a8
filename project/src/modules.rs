//! Discovery: finds modules and their outputs by the usual folder names, where no build has described them.

use std::path::{Path, PathBuf};

use ducat_data::{Module, Project, join};
use walkdir::{DirEntry, WalkDir};

use crate::{entries_of, is_source_file};

/// Any one of these makes a folder a module. A Gradle or sbt module needs no build file of its own.
const SIGNS: [&str; 7] = [
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "build.sbt",
    "src/main",
    "target/classes",
    "build/classes",
];

/// The folders under `folder` that are, or after a build will be, modules with classes.
pub fn find_modules(folder: &Path) -> Vec<PathBuf> {
    let folders = WalkDir::new(folder).sort_by_file_name().into_iter();
    folders
        .filter_entry(|entry| entry.depth() == 0 || may_hold_modules(entry))
        .filter_map(|entry| Some(entry.ok()?.into_path()))
        .filter(|path| is_module(path))
        .collect()
}

fn is_module(folder: &Path) -> bool {
    SIGNS.iter().any(|sign| folder.join(sign).exists()) || !outputs_of(folder).is_empty()
}

fn may_hold_modules(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let parent = entry.path().parent().unwrap_or(entry.path());
    let is_foreign = match name.as_ref() {
        "node_modules" | "buildSrc" | "build-logic" => true,
        // Test resources and build outputs hold sample projects.
        "src" => ["main", "test", "it"].iter().any(|set| entry.path().join(set).is_dir()),
        "target" | "build" => is_module(parent) && !entry.path().join("pom.xml").exists(),
        "project" => parent.join("build.sbt").exists(),
        _ => name.starts_with('.'),
    };
    entry.file_type().is_dir() && !is_foreign
}

/// The main class folders that a module has now.
pub fn outputs_of(module: &Path) -> Vec<PathBuf> {
    let target = module.join("target");
    let build = module.join("build");
    let mut outputs = vec![target.join("classes")];
    outputs.extend(children(&target, "scala-").into_iter().map(|scala| scala.join("classes")));
    // sbt 2 keeps the outputs of all its modules under the root.
    for scala in children(&target.join("out").join("jvm"), "scala-") {
        let modules =
            children(&scala, "").into_iter().filter(|module| !module.to_string_lossy().ends_with("-build"));
        outputs.extend(modules.map(|module| module.join("classes")));
    }
    for language in children(&build.join("classes"), "") {
        outputs.extend([language.join("main"), language.join("jvm").join("main")]);
    }
    outputs.retain(|output| output.is_dir());
    outputs
}

/// Whether a module has sources that compile to main classes.
pub fn has_main_sources(project: &Project, module: &Module) -> bool {
    let usual = [join(&module.folder, "src/main")];
    let folders = if module.sources.is_empty() { &usual[..] } else { &module.sources };
    let mut files =
        folders.iter().flat_map(|folder| WalkDir::new(project.resolve(folder)).follow_links(true)).flatten();
    files.any(|file| {
        is_source_file(file.path()) && !file.file_name().to_string_lossy().ends_with("-info.java")
    })
}

pub fn is_build_folder(folder: &Path) -> bool {
    folder.ends_with("target") || folder.ends_with("build")
}

/// Where the tools of Maven, Gradle and sbt put the sources that they generate, in a folder such as `target`.
pub fn generated_folders_of(build_folder: &Path) -> Vec<PathBuf> {
    let mut folders = children(build_folder, "generated");
    folders.retain(|folder| !is_for_tests(&folder.file_name().unwrap_or_default().to_string_lossy()));
    folders.extend(children(build_folder, "scala-").iter().map(|scala| scala.join("src_managed")));
    folders
}

/// Whether the name of a folder or jar marks it as one of tests.
pub fn is_for_tests(name: &str) -> bool {
    name.contains("Test") || name.split(['-', '_', '.']).any(|word| word.starts_with("test"))
}

/// The entries of a folder whose names start with `prefix`, in order.
fn children(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let mut paths = entries_of(folder);
    paths.retain(|path| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(prefix)));
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outputs_in(tree: &[&str]) -> Vec<String> {
        let root = tempfile::tempdir().unwrap();
        for path in tree {
            std::fs::create_dir_all(root.path().join(path)).unwrap();
        }
        let outputs = find_modules(root.path()).into_iter().flat_map(|module| outputs_of(&module));
        outputs.map(|path| crate::relative_path(&path, root.path())).collect()
    }

    #[test]
    fn finds_the_main_outputs_of_each_build_tool() {
        let main = [
            "a/target/classes",
            "b/build/classes/java/main",
            "b/build/classes/kotlin/main",
            "c/target/scala-2.13/classes",
            "d/target/out/jvm/scala-3.7.2/core/classes",
        ];
        let tests =
            ["a/target/test-classes", "b/build/classes/java/test", "c/target/scala-2.13/test-classes"];
        assert_eq!(outputs_in(&[&main[..], &tests[..]].concat()), main);
    }

    #[test]
    fn only_a_whole_word_marks_an_output_of_tests() {
        let of_tests = ["test-classes", "testFixtures", "integrationTest", "a-1.0-tests.jar"];
        assert_eq!(of_tests.map(is_for_tests), [true; 4]);
        assert_eq!(["classes", "contest-1.0.jar", "latest"].map(is_for_tests), [false; 3]);
    }

    #[test]
    fn leaves_out_build_logic_and_sample_projects() {
        let tree = [
            "build.sbt",
            "target/classes",
            "target/it/sample/target/classes",
            "src/test/resources/sample/target/classes",
            "project/target/scala-2.12/classes",
            "buildSrc/build/classes/java/main",
            "build-logic/build/classes/kotlin/main",
            ".cache/target/classes",
        ];
        assert_eq!(outputs_in(&tree), ["target/classes"]);
    }
}

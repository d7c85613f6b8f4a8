//! Reads the `.model` files in which Maven and Gradle describe their modules. `plugins/model` writes them.
//!
//! A line is a key, a blank and a percent-encoded value. `module` starts a module, and the kind of a runner one of its runners.
//! A build appends a module again when it knows more, and all that it has said adds up.

use std::path::{Path, PathBuf};

use ducat_data::{Module, Project, Runner, RunnerKind};
use percent_encoding::percent_decode_str;

use crate::{entries_of, relative_path};

const EXTENSION: &str = "model";

#[derive(Default)]
struct Description {
    /// Whether it is the build that ducat was asked to measure, and not one that something else started.
    is_main: bool,
    /// The folders of parts that it could not describe, such as Gradle's included builds.
    undescribed: Vec<PathBuf>,
    modules: Vec<Module>,
}

/// The files of a folder in which builds have described themselves.
pub(crate) fn descriptions_in(folder: &Path) -> Vec<PathBuf> {
    let mut files = entries_of(folder);
    files.retain(|file| file.extension().is_some_and(|extension| extension == EXTENSION));
    files
}

/// Takes the modules that builds have described in a folder, in place of those that were guessed.
pub(crate) fn learn_build(project: &mut Project, folder: &Path) {
    let texts = descriptions_in(folder).into_iter().filter_map(|file| std::fs::read_to_string(file).ok());
    let mut descriptions: Vec<_> = texts.map(|text| parse(&text, &project.folder)).collect();
    // A test may build a sample project, which discovery has passed over.
    let is_discovered = |module: &Module| project.modules.contains(&project.resolve(&module.folder));
    descriptions.retain(|description| description.is_main || description.modules.iter().any(is_discovered));
    let main: Vec<_> = descriptions.iter().filter(|description| description.is_main).collect();
    if !main.is_empty() {
        let undescribed = main.iter().flat_map(|description| &description.undescribed);
        project.modules.retain(|guess| undescribed.clone().any(|part| guess.starts_with(part)));
    }
    for module in descriptions.into_iter().flat_map(|description| description.modules) {
        let described = project.resolve(&module.folder);
        project.modules.retain(|guess| *guess != described || module.classes.is_empty());
        project.build.add_module(module);
    }
}

/// Takes the modules of a description that a plugin has handed over.
pub(crate) fn add_description(project: &mut Project, text: &str) {
    for module in parse(text, &project.folder).modules {
        project.build.add_module(module);
    }
}

fn parse(text: &str, project: &Path) -> Description {
    let mut description = Description::default();
    // A line without its end is still being written.
    let lines = text.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')?.split_once(' '));
    for (key, value) in lines {
        let value = percent_decode_str(value).decode_utf8_lossy().into_owned();
        match key {
            "main" => description.is_main = value == "true",
            "undescribed" => description.undescribed.push(value.into()),
            "module" => {
                description
                    .modules
                    .push(Module { folder: relative_path(value.as_ref(), project), ..Module::default() });
            }
            _ => {
                if let Some(module) = description.modules.last_mut() {
                    add_to_module(module, key, value, project);
                }
            }
        }
    }
    description
}

fn add_to_module(module: &mut Module, key: &str, value: String, project: &Path) {
    let runner =
        |kind, name| Runner { kind, name, includes: Vec::new(), excludes: Vec::new(), has_run: false };
    let path = || relative_path(value.as_ref(), project);
    match (key, module.runners.last_mut()) {
        ("build-folder", _) => module.build_folder = Some(path()),
        ("classes", _) => module.classes.push(path()),
        ("other-output", _) => module.other_outputs.push(path()),
        ("sources", _) => module.sources.push(path()),
        ("test-sources", _) => module.test_sources.push(path()),
        ("resources", _) => module.resources.push(path()),
        ("generated", _) => module.generated.push(path()),
        ("encoding", _) => module.encoding = Some(value),
        ("surefire", _) => module.runners.push(runner(RunnerKind::Surefire, value)),
        ("failsafe", _) => module.runners.push(runner(RunnerKind::Failsafe, value)),
        ("test-task", _) => module.runners.push(runner(RunnerKind::Gradle, value)),
        ("include", Some(runner)) => runner.includes.push(value),
        ("exclude", Some(runner)) => runner.excludes.push(value),
        ("has-run", Some(runner)) => runner.has_run = value == "true",
        _ => {}
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn learn(guessed: &[&str], files: &[&str]) -> Project {
        let folder = tempfile::tempdir().unwrap();
        for (number, text) in files.iter().enumerate() {
            std::fs::write(folder.path().join(format!("{number}.model")), text).unwrap();
        }
        let modules = guessed.iter().map(PathBuf::from).collect();
        let mut project = Project { folder: "/p".into(), modules, ..Project::default() };
        learn_build(&mut project, folder.path());
        project
    }

    #[test]
    fn what_a_build_says_of_a_module_adds_up() {
        let text = "main true\nmodule /q\nclasses /q/my%20out\nsurefire unit\nhas-run false\n\
            module /q\nclasses /q/my%20out\nsurefire unit\nhas-run true\nsources /q/src\nsources /q/ha";
        let project = learn(&["/p", "/p/sample"], &[text]);
        let [module] = &project.build.modules[..] else { panic!("one module") };
        assert_eq!((&*module.folder, &*module.classes), ("../q", &["../q/my out".to_owned()][..]));
        assert_eq!(module.sources, ["../q/src"]);
        assert!(module.runners[0].has_run && module.runners.len() == 1);
        assert!(project.modules.is_empty());
        assert_eq!(project.describe(Path::new("/q/my out/A.class")), "../q/my out/A.class");
    }

    #[test]
    fn a_build_that_a_script_starts_counts_only_if_discovery_knows_it() {
        let own = "main false\nmodule /p/a\nclasses /p/a/out\n";
        let sample = "main false\nmodule /p/a/target/it\nclasses /p/a/target/it/out\n";
        let project = learn(&["/p/a", "/p/b"], &[own, sample]);
        let folders: Vec<_> = project.build.modules.iter().map(|module| &module.folder).collect();
        assert_eq!(folders, ["a"]);
        assert_eq!(project.modules, [Path::new("/p/b")]);
    }
}

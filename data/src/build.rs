//! What Maven or Gradle says of a project's modules.
//!
//! Paths start at the project's folder and have forward slashes, so they hold in any checkout. One that leaves the
//! folder starts with `..`. A folder need not exist yet.

use serde::{Deserialize, Serialize};

use crate::{is_within, join};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Build {
    /// In the order of their folders. Empty if the command was no Maven or Gradle build.
    pub modules: Vec<Module>,
    /// The user's setting for the encoding of sources, which overrides those of the modules.
    pub encoding: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Module {
    /// Empty for the module in the project's folder.
    pub folder: String,
    /// As `target` or `build`.
    pub build_folder: Option<String>,
    /// The outputs of main classes, which are what is measured.
    pub classes: Vec<String>,
    /// The outputs of test classes, and of resources where a build keeps those apart.
    pub other_outputs: Vec<String>,
    /// The folders of main sources, generated ones included.
    pub sources: Vec<String>,
    pub test_sources: Vec<String>,
    /// The folders that the resources of main code and of tests are copied from.
    pub resources: Vec<String>,
    /// The folders of generated sources, besides those that are in the build folder.
    pub generated: Vec<String>,
    /// The encoding of its sources, under a name that Java knows.
    pub encoding: Option<String>,
    pub runners: Vec<Runner>,
}

/// An execution of Surefire or Failsafe, or a `Test` task.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Runner {
    pub kind: RunnerKind,
    /// The id of the execution, or the name of the task.
    pub name: String,
    /// In the runner's own syntax. Without any, its defaults hold.
    pub includes: Vec<String>,
    pub excludes: Vec<String>,
    /// Whether the build started it, with tests to run.
    pub has_run: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum RunnerKind {
    Surefire,
    Failsafe,
    Gradle,
}

impl Build {
    /// The module that has a file among its main classes.
    pub fn module_with_class(&self, class_file: &str) -> Option<&Module> {
        self.modules.iter().find(|module| module.classes.iter().any(|output| is_within(class_file, output)))
    }

    /// The module that compiles a source file, or else the innermost one that holds it.
    pub fn module_with_source(&self, path: &str) -> Option<&Module> {
        let compiles = |module: &&Module| {
            module.sources.iter().chain(&module.test_sources).any(|folder| is_within(path, folder))
        };
        let holders = self.modules.iter().filter(|module| is_within(path, &module.folder));
        self.modules.iter().find(compiles).or_else(|| holders.max_by_key(|module| module.folder.len()))
    }

    /// Whether a path lies in any folder of any module.
    pub(crate) fn has(&self, path: &str) -> bool {
        self.modules.iter().flat_map(Module::folders).any(|folder| is_within(path, folder))
    }

    /// Adds what another description says. The order does not matter where they agree.
    pub fn add(&mut self, other: Self) {
        self.encoding = self.encoding.take().or(other.encoding);
        for module in other.modules {
            self.add_module(module);
        }
    }

    pub fn add_module(&mut self, module: Module) {
        match self.modules.binary_search_by(|known| known.folder.cmp(&module.folder)) {
            Ok(position) => self.modules[position].add(module),
            Err(position) => self.modules.insert(position, module),
        }
    }

    /// Makes the paths of a build that was described from a module's folder start at the top of the whole build.
    pub(crate) fn move_into(&mut self, folder: &str) {
        for module in &mut self.modules {
            module.folder = join(folder, &module.folder);
            if let Some(path) = &mut module.build_folder {
                *path = join(folder, path);
            }
            for path in module.folder_lists().into_iter().flatten() {
                *path = join(folder, path);
            }
        }
        self.modules.sort_by(|one, other| one.folder.cmp(&other.folder));
    }
}

impl Module {
    /// Whether the build generates the sources in a folder, or this source file.
    pub fn generates(&self, path: &str) -> bool {
        // A build that writes into the module's own folder says nothing by that.
        let build_folder = self.build_folder.iter().filter(|folder| !is_within(&self.folder, folder));
        build_folder.chain(&self.generated).any(|folder| is_within(path, folder))
    }

    /// Whether its tests are compiled to where its main classes are.
    pub fn mixes_outputs(&self) -> bool {
        self.other_outputs.iter().any(|other| self.classes.iter().any(|main| is_within(other, main)))
    }

    /// Whether a source file is one of its tests.
    pub fn is_for_tests(&self, path: &str) -> bool {
        self.test_sources.iter().any(|folder| is_within(path, folder))
            && !self.sources.iter().any(|folder| is_within(path, folder))
    }

    /// The folder of the module, and those that it builds from or into.
    pub fn folders(&self) -> impl Iterator<Item = &String> {
        let lists = [&self.classes, &self.other_outputs, &self.sources, &self.test_sources, &self.resources];
        [&self.folder].into_iter().chain(&self.build_folder).chain(lists.into_iter().flatten())
    }

    fn folder_lists(&mut self) -> [&mut Vec<String>; 6] {
        [
            &mut self.classes,
            &mut self.other_outputs,
            &mut self.sources,
            &mut self.test_sources,
            &mut self.resources,
            &mut self.generated,
        ]
    }

    fn add(&mut self, mut other: Self) {
        for (known, more) in self.folder_lists().into_iter().zip(other.folder_lists()) {
            for folder in more.drain(..) {
                if !known.contains(&folder) {
                    known.push(folder);
                }
            }
        }
        self.build_folder = self.build_folder.take().or(other.build_folder);
        self.encoding = self.encoding.take().or(other.encoding);
        for runner in other.runners {
            match self.runners.iter_mut().find(|known| known.kind == runner.kind && known.name == runner.name)
            {
                Some(known) => known.has_run |= runner.has_run,
                None => self.runners.push(runner),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn module(folder: &str, classes: &str) -> Module {
        Module { folder: folder.into(), classes: vec![classes.into()], ..Module::default() }
    }

    #[test]
    fn a_class_belongs_to_the_module_whose_output_holds_it() {
        let build = Build { modules: vec![module("", "out"), module("a", "out-a")], encoding: None };
        let folder_of = |class_file| build.module_with_class(class_file).map(|module| module.folder.as_str());
        assert_eq!(folder_of("out/A.class"), Some(""));
        assert_eq!(folder_of("out-a/A.class"), Some("a"));
        assert_eq!(folder_of("a/target/classes/A.class"), None);
    }

    #[test]
    fn a_moved_build_keeps_its_siblings() {
        let mut build =
            Build { modules: vec![module("", "out"), module("../b", "../b/out")], encoding: None };
        build.move_into("a");
        assert_eq!(build.modules, [module("a", "a/out"), module("b", "b/out")]);
    }
}

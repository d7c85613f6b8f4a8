//! The project that a run measures.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Build, with_slashes};

/// What to measure. All paths are absolute.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Project {
    pub folder: PathBuf,
    /// The folders and jars that the user named.
    pub classes: Vec<PathBuf>,
    /// If they named none: the modules that discovery has found and that no build has described. Their outputs
    /// count, whether or not those exist yet.
    pub modules: Vec<PathBuf>,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    /// What Maven or Gradle said. It is stored in a record of its own.
    #[serde(skip)]
    pub build: Build,
}

impl Project {
    /// The folder of the module that has a class file. Empty for the top one, and outside such builds.
    pub fn module_of<'p>(&'p self, class_file: &'p str) -> &'p str {
        match self.build.module_with_class(class_file) {
            Some(module) => &module.folder,
            None => guess_module(class_file),
        }
    }

    /// A path as reports show it: with forward slashes, and from the project's folder if it is part of the project.
    pub fn describe(&self, path: &Path) -> String {
        if let Ok(inside) = path.strip_prefix(&self.folder) {
            return with_slashes(inside);
        }
        match pathdiff::diff_paths(path, &self.folder).map(|beside| with_slashes(&beside)) {
            Some(beside) if self.build.has(&beside) => beside,
            _ => with_slashes(path),
        }
    }

    /// The inverse of [`Self::describe`].
    pub fn resolve(&self, described: &str) -> PathBuf {
        path_clean::clean(self.folder.join(described))
    }
}

/// The folder of the module that has a class file, by the usual names of outputs. Empty for the top module.
fn guess_module(class_file: &str) -> &str {
    // sbt 2 has only the module's name, after the version of Scala.
    if let Some(module) = class_file.strip_prefix("target/out/jvm/").and_then(|rest| rest.split('/').nth(1)) {
        return module;
    }
    if class_file.starts_with("target/") || class_file.starts_with("build/") {
        return "";
    }
    let output = ["/target/", "/build/"].iter().filter_map(|folder| class_file.find(folder)).min();
    &class_file[..output.unwrap_or(0)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_file_tells_its_module() {
        assert_eq!(guess_module("target/classes/build/A.class"), "");
        assert_eq!(guess_module("libs/core/build/classes/java/main/A.class"), "libs/core");
        assert_eq!(guess_module("target/out/jvm/scala-3.7.2/core/classes/A.class"), "core");
    }
}

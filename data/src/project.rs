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
    /// It is stored in a record of its own.
    #[serde(skip)]
    pub build: Build,
}

impl Project {
    /// The folder of the module that has a class file. Empty for the top one, and outside such builds.
    pub fn module_of<'p>(&'p self, origin: &'p str) -> &'p str {
        self.build.module_with_class(origin).map_or_else(|| guess_module(origin), |it| &it.folder)
    }

    /// A path as reports show it: with forward slashes, and from the project's folder if it is part of the project.
    pub fn describe(&self, path: &Path) -> String {
        if let Ok(inside) = path.strip_prefix(&self.folder) {
            return with_slashes(inside);
        }
        let beside = pathdiff::diff_paths(path, &self.folder).map(|it| with_slashes(&it));
        beside.filter(|it| self.build.has(it)).unwrap_or_else(|| with_slashes(path))
    }

    /// The inverse of [`Self::describe`].
    pub fn resolve(&self, described: &str) -> PathBuf {
        path_clean::clean(self.folder.join(described))
    }
}

/// The folder of the module that has a class file. Empty for the top one, and outside such builds.
fn guess_module(origin: &str) -> &str {
    // sbt 2 has only the module's name, after the version of Scala.
    if let Some(module) = origin.strip_prefix("target/out/jvm/").and_then(|rest| rest.split('/').nth(1)) {
        return module;
    }
    let output = ["/target/", "/build/"].iter().filter_map(|folder| origin.find(folder)).min();
    let is_top = ["target/", "build/"].iter().any(|folder| origin.starts_with(folder));
    &origin[..output.filter(|_| !is_top).unwrap_or(0)]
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

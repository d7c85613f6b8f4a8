//! Finds the source file of a class.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use walkdir::WalkDir;

use crate::Project;

pub const SOURCE_EXTENSIONS: [&str; 5] = ["java", "kt", "scala", "groovy", "aj"];

const LANGUAGES: [&str; 4] = ["java", "kotlin", "scala", "groovy"];

/// The text of a source file. Bytes that are not UTF-8 become U+FFFD, which moves no line.
pub fn read_source(path: &Path) -> std::io::Result<String> {
    Ok(encoding_rs::UTF_8.decode(&std::fs::read(path)?).0.into_owned())
}

pub struct SourceFinder<'p> {
    project: &'p Project,
    /// The folders that the user named. With none, the whole project is searched.
    roots: &'p [PathBuf],
    by_file_name: OnceLock<HashMap<OsString, Vec<PathBuf>>>,
}

impl<'p> SourceFinder<'p> {
    pub fn new(project: &'p Project, roots: &'p [PathBuf]) -> Self {
        Self { project, roots, by_file_name: OnceLock::new() }
    }

    /// The path of `in_package` (as in `shop/Cart.java`) for the class file at `origin`.
    pub fn find(&self, origin: &str, in_package: &str) -> Option<String> {
        let class_file = self.project.folder.join(origin);
        let conventional = || {
            let output = class_file.ancestors().find(|it| it.ends_with("target") || it.ends_with("build"))?;
            let main = output.with_file_name("src").join("main");
            LANGUAGES.iter().map(|language| main.join(language).join(in_package)).find(|path| path.is_file())
        };
        let is_versioned = origin.contains("META-INF/versions/");
        let quick = (self.roots.is_empty() && !is_versioned).then(conventional).flatten();
        quick
            .or_else(|| self.search(&class_file, Path::new(in_package)))
            .map(|path| self.project.describe(&path))
    }

    /// Prefers a file in its package's folder, then one in the same module, then the same Java release.
    fn search(&self, class_file: &Path, in_package: &Path) -> Option<PathBuf> {
        let namesakes = self.by_file_name.get_or_init(|| self.index()).get(in_package.file_name()?)?;
        let release = class_file.iter().skip_while(|&part| part != "versions").nth(1).and_then(OsStr::to_str);
        let shared_folders = |path: &Path| path.iter().zip(class_file).take_while(|(a, b)| a == b).count();
        let in_release = |path: &Path| {
            release.is_some_and(|number| path.iter().any(|part| part.to_string_lossy().ends_with(number)))
        };
        // Java keeps to its packages' folders, unless one file is compiled by itself.
        let is_plausible = |path: &&PathBuf| {
            path.ends_with(in_package)
                || namesakes.len() == 1
                || in_package.extension() != Some("java".as_ref())
        };
        let rank = |path: &&PathBuf| (path.ends_with(in_package), shared_folders(path), in_release(path));
        namesakes.iter().rev().filter(is_plausible).max_by_key(rank).cloned()
    }

    fn index(&self) -> HashMap<OsString, Vec<PathBuf>> {
        let whole_project = std::slice::from_ref(&self.project.folder);
        let mut index = HashMap::<_, Vec<_>>::new();
        for root in if self.roots.is_empty() { whole_project } else { self.roots } {
            let entries = WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(|entry| {
                let name = entry.file_name().to_string_lossy();
                entry.depth() == 0 || !(name.starts_with('.') || name == "node_modules")
            });
            for entry in entries.flatten().filter(|entry| entry.path().extension() != Some("class".as_ref()))
            {
                index.entry(entry.file_name().into()).or_default().push(entry.into_path());
            }
        }
        index
    }
}

//! Lists the project's files: all but build output, ducat's own files and what git ignores.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ducat_data::join;
use ducat_project::{SOURCE_EXTENSIONS, git, relative_path};
use ignore::WalkBuilder;

use super::layout::Layout;

/// Tools keep their own state in folders of these names.
const TOOL_FOLDERS: [&str; 7] = [".git", ".hg", ".svn", ".gradle", ".kotlin", ".bsp", "node_modules"];
const TOOL_FILES: [&str; 6] =
    ["ducat.toml", "ducat-accepted.txt", "ducat-baseline.txt", ".git", "coverage.bin", "run.lock"];

/// When a file was last written. `None`, which is earlier than any time, if there is no such file.
pub fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own == extension)
}

/// Whether a file is one for a compiler. A source among the resources is only data.
pub fn is_source_code(path: &Path) -> bool {
    SOURCE_EXTENSIONS.iter().any(|extension| has_extension(path, extension))
        && !path.iter().any(|part| part == "resources")
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

impl Layout {
    /// By their paths from the project's folder. What lies beside the project has such a path too, so that it holds in
    /// another checkout.
    pub(crate) fn files(&self) -> BTreeMap<String, PathBuf> {
        let mut places: Vec<_> = self.modules.iter().chain(&self.source_folders).cloned().collect();
        places.extend(self.resource_sources.iter().filter(|folder| !self.is_output(folder)).cloned());
        places.extend(self.named_beside_project());
        places.sort();
        places.dedup_by(|inner, outer| inner.starts_with(outer));
        let mut files = Vec::new();
        for place in places {
            if place.is_dir() {
                files.extend(self.files_in(&place));
            } else if place.exists() {
                files.push(place);
            }
        }
        files.into_iter().map(|path| (relative_path(&path, &self.project.folder), path)).collect()
    }

    /// What the build files name outside the project's folder, as in `../api/shop.yml`.
    fn named_beside_project(&self) -> Vec<PathBuf> {
        let project_folder = &self.project.folder;
        let mut named = Vec::new();
        for file in self.build_files() {
            let text = String::from_utf8_lossy(&std::fs::read(&file).unwrap_or_default()).into_owned();
            let words = text.split(|letter: char| letter.is_whitespace() || "<>\"'(),;=".contains(letter));
            let mut paths: Vec<_> = words.filter_map(|word| Some(&word[word.find("../")?..])).collect();
            if text.contains("<parent>") {
                paths.push("../pom.xml");
            }
            let folder = relative_path(file.parent().unwrap_or(&file), project_folder);
            named.extend(paths.into_iter().map(|path| self.project.resolve(&join(&folder, path))));
        }
        named.retain(|path| !path.starts_with(project_folder) && !project_folder.starts_with(path));
        named
    }

    fn files_in(&self, folder: &Path) -> Vec<PathBuf> {
        let is_in_repository = match git::top_of_checkout(folder) {
            // The rules of a repository that ignores the whole folder say nothing about the files in it.
            Some(top) => top == folder || !git::is_ignored(folder),
            None => false,
        };
        let layout = self.clone();
        let mut walk = WalkBuilder::new(folder);
        walk.hidden(false).ignore(false).follow_links(true);
        walk.parents(is_in_repository).require_git(is_in_repository).git_global(is_in_repository);
        walk.filter_entry(move |entry| entry.depth() == 0 || !layout.is_exempt(entry.path()));
        let entries =
            walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        let mut files: Vec<_> = entries.map(|entry| entry.into_path()).collect();
        if is_in_repository {
            // Git ignores no file that it tracks, whatever its rules say.
            for file in git::tracked_despite_rules(folder) {
                let mut below_folder = file.ancestors().take_while(|&path| path != folder);
                if file.is_file() && !below_folder.any(|path| self.is_exempt(path)) {
                    files.push(file);
                }
            }
        }
        files
    }

    /// Whether a file, or all in a folder, is build output or a tool's own.
    fn is_exempt(&self, path: &Path) -> bool {
        if path.is_dir() {
            let is_data = path == self.data || path.ends_with(".ducat");
            return is_data
                || self.is_output_folder(path)
                || TOOL_FOLDERS.iter().any(|name| path.ends_with(name));
        }
        let is_compiled =
            has_extension(path, "class") && path.ancestors().any(|folder| self.roots.contains(folder));
        is_compiled
            || self.roots.contains(path)
            || self.own_files.contains(path)
            || TOOL_FILES.iter().any(|name| path.ends_with(name))
    }
}

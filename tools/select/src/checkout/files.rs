//! Lists the project's files: all but build output, ducat's own files and what git ignores.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ducat_project::join;
use ignore::WalkBuilder;

use super::Layout;
use super::hashes::is_class_file;

/// Tools keep their own state in folders of these names.
const TOOL_FOLDERS: [&str; 7] = [".git", ".hg", ".svn", ".gradle", ".kotlin", ".bsp", "node_modules"];

impl Layout {
    /// By their paths as [`ducat_project::Project::describe`] gives them.
    pub(crate) fn files(&self) -> BTreeMap<String, PathBuf> {
        let mut places: Vec<_> = self.modules.iter().chain(&self.source_folders).cloned().collect();
        places.extend(self.resource_sources.iter().filter(|it| !self.is_output(it)).cloned());
        places.extend(self.named_beside_project());
        places.sort();
        places.dedup_by(|inner, outer| inner.starts_with(outer));
        let mut files = BTreeMap::new();
        for place in places.iter().filter(|place| place.exists()) {
            for path in self.files_in(place) {
                files.insert(self.describe_file(&path), path);
            }
        }
        files
    }

    /// What lies beside the project has a relative path too, so that it holds in another checkout.
    pub(crate) fn describe_file(&self, path: &Path) -> String {
        let relative = pathdiff::diff_paths(path, &self.project.folder).unwrap_or_else(|| path.into());
        relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// What the build files name outside the project's folder, as in `../api/shop.yml`.
    fn named_beside_project(&self) -> Vec<PathBuf> {
        let mut named = Vec::new();
        for file in self.build_files() {
            let text = String::from_utf8_lossy(&std::fs::read(&file).unwrap_or_default()).into_owned();
            let words = text.split(|it: char| it.is_whitespace() || "<>\"'(),;=".contains(it));
            let mut paths: Vec<_> = words.filter_map(|word| Some(&word[word.find("../")?..])).collect();
            if text.contains("<parent>") {
                paths.push("../pom.xml");
            }
            let folder = self.describe_file(file.parent().unwrap_or(&file));
            named.extend(paths.into_iter().map(|path| self.project.resolve(&join(&folder, path))));
        }
        named
            .retain(|path| !path.starts_with(&self.project.folder) && !self.project.folder.starts_with(path));
        named
    }

    fn files_in(&self, place: &Path) -> Vec<PathBuf> {
        let folder = if place.is_dir() { place } else { return vec![place.into()] };
        // The rules of a repository that ignores the whole folder say nothing about the files in it.
        let is_in_repository = folder.join(".git").exists()
            || folder.ancestors().any(|it| it.join(".git").exists())
                && git(folder, &["check-ignore", "-q", "."]).is_none();
        let layout = self.clone();
        let mut walk = WalkBuilder::new(folder);
        walk.hidden(false).ignore(false).follow_links(true);
        walk.parents(is_in_repository).require_git(is_in_repository).git_global(is_in_repository);
        walk.filter_entry(move |entry| entry.depth() == 0 || !layout.is_exempt(entry.path()));
        let entries = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|it| it.is_file()));
        let mut files: Vec<_> = entries.map(|entry| entry.into_path()).collect();
        if is_in_repository {
            // Git ignores no file that it tracks, whatever its rules say.
            let tracked = git(folder, &["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]);
            for name in tracked.unwrap_or_default().split_terminator('\0') {
                let path = folder.join(name);
                if path.is_file()
                    && !path.ancestors().take_while(|it| *it != folder).any(|it| self.is_exempt(it))
                {
                    files.push(path);
                }
            }
        }
        files
    }

    /// Whether a file, or all in a folder, is build output or ducat's own.
    fn is_exempt(&self, path: &Path) -> bool {
        if path.is_dir() {
            let is_data = path == self.data || path.ends_with(".ducat");
            return is_data
                || self.is_output_folder(path)
                || TOOL_FOLDERS.iter().any(|it| path.ends_with(it));
        }
        let is_compiled = is_class_file(path) && path.ancestors().any(|it| self.roots.contains(it));
        is_compiled
            || self.roots.contains(path)
            || self.own_files.contains(path)
            || ["ducat.toml", ".git", "coverage.bin", "run.lock"].iter().any(|name| path.ends_with(name))
    }
}

/// What it prints, if there is a git and it succeeds.
fn git(folder: &Path, arguments: &[&str]) -> Option<String> {
    let mut git = Command::new("git");
    // A hook has these for the top of the repository, and they would make `folder` the top.
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    let output = git.args(arguments).current_dir(folder).stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into())
}

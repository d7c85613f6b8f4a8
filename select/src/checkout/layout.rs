//! Where a project keeps its classes, tests, resources and build files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ducat_project::{Project, entries_of, find_modules, outputs_of};
use walkdir::{DirEntry, WalkDir};

const BUILD_FILE_ENDINGS: [&str; 7] =
    ["pom.xml", ".gradle", ".gradle.kts", "gradle.properties", ".lockfile", ".sbt", ".versions.toml"];
const BUILD_FOLDERS: [&str; 5] = [".mvn", "gradle", "buildSrc", "build-logic", "project"];

/// All paths are absolute.
pub struct Layout {
    pub project: Project,
    /// ducat's own folder, which is no part of the project.
    pub data: PathBuf,
    /// The folders and jars of classes and resources, the tests' included.
    pub roots: BTreeSet<PathBuf>,
    /// The jars that the user has named.
    pub libraries: Vec<PathBuf>,
    pub(crate) source_folders: Vec<PathBuf>,
    /// The project's folder is always among them.
    pub(crate) modules: BTreeSet<PathBuf>,
}

impl Layout {
    /// The folders of `class_path` count as the project's own.
    pub fn new(project: Project, data: &Path, sources: &[PathBuf], class_path: &[PathBuf]) -> Self {
        let found =
            if project.modules.is_empty() { find_modules(&project.folder) } else { project.modules.clone() };
        let (folders, libraries): (Vec<_>, _) = class_path.iter().cloned().partition(|it| it.is_dir());
        let outputs = found.iter().flat_map(|module| all_outputs_of(module));
        Self {
            roots: project.class_roots().into_iter().chain(outputs).chain(folders).collect(),
            libraries,
            source_folders: sources.iter().cloned().chain([project.folder.clone()]).collect(),
            modules: found.into_iter().chain([project.folder.clone()]).collect(),
            data: data.into(),
            project,
        }
    }

    /// Adds those that a run has stored, if they still exist.
    pub fn with_roots(mut self, roots: &BTreeSet<String>) -> Self {
        self.roots.extend(roots.iter().map(|root| self.project.folder.join(root)).filter(|it| it.exists()));
        self
    }

    /// Whether a build makes it.
    pub(crate) fn is_output(&self, path: &Path) -> bool {
        path.ancestors().any(|it| self.is_output_folder(it))
    }

    fn is_output_folder(&self, folder: &Path) -> bool {
        (folder.ends_with("target") || folder.ends_with("build"))
            && folder.parent().is_some_and(|module| self.modules.contains(module))
            && !folder.join("src").is_dir()
    }

    /// The roots that hold no tests.
    pub(crate) fn main_outputs(&self) -> BTreeSet<PathBuf> {
        self.modules.iter().flat_map(|module| outputs_of(module)).collect()
    }

    /// Where a resource may be: on the class path, or among the sources that a build will copy there.
    pub(crate) fn resource_folders(&self) -> Vec<PathBuf> {
        let source_sets = self.modules.iter().flat_map(|module| entries_of(&module.join("src")));
        let folders = source_sets.map(|set| set.join("resources")).chain(self.roots.iter().cloned());
        folders.filter(|it| it.is_dir()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The files and folders that people edit and tests may read, without build outputs.
    pub(crate) fn written_by_hand(&self) -> impl Iterator<Item = DirEntry> {
        let own_roots = self.roots.iter().filter(|root| !self.is_output(root)).cloned();
        let folders: BTreeSet<_> = self.modules.iter().map(|it| it.join("src")).chain(own_roots).collect();
        folders.into_iter().flat_map(|folder| self.walk(&folder))
    }

    pub fn build_files(&self) -> Vec<PathBuf> {
        let mut files: Vec<_> = self.modules.iter().flat_map(|module| entries_of(module)).collect();
        files.retain(|it| BUILD_FILE_ENDINGS.iter().any(|ending| it.to_string_lossy().ends_with(ending)));
        let is_logic = |name: &&str| *name != "project" || self.project.folder.join("build.sbt").exists();
        for folder in BUILD_FOLDERS.into_iter().filter(is_logic) {
            let entries = WalkDir::new(self.project.folder.join(folder)).into_iter().filter_entry(|entry| {
                !["build", "target", ".gradle", ".kotlin"].iter().any(|output| entry.file_name() == *output)
            });
            files.extend(entries.flatten().map(DirEntry::into_path));
        }
        files.retain(|file| file.is_file());
        files
    }

    /// In order, without what is hidden or built.
    pub(crate) fn walk(&self, folder: &Path) -> impl Iterator<Item = DirEntry> + use<'_> {
        let is_wanted = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_foreign = || name.starts_with('.') || name == "node_modules" || entry.path() == self.data;
            entry.depth() == 0
                || !entry.file_type().is_dir()
                || !(is_foreign() || self.is_output_folder(entry.path()))
        };
        WalkDir::new(folder)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_wanted)
            .flatten()
    }
}

fn all_outputs_of(module: &Path) -> Vec<PathBuf> {
    let mut outputs = outputs_of(module);
    let for_tests: Vec<_> = outputs.iter().map(|main| main.with_file_name("test-classes")).collect();
    outputs.extend(for_tests.into_iter().chain([module.join("target/test-classes")]));
    let of_sets =
        entries_of(&module.join("build/classes")).into_iter().chain([module.join("build/resources")]);
    outputs.extend(of_sets.flat_map(|folder| entries_of(&folder)));
    outputs.retain(|output| output.is_dir());
    outputs
}

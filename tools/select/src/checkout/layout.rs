//! Where a project keeps its classes, tests, resources and build files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ducat_project::{Project, ProjectExt, entries_of, find_modules, outputs_of};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use walkdir::{DirEntry, WalkDir};

const BUILD_FILE_ENDINGS: [&str; 7] =
    ["pom.xml", ".gradle", ".gradle.kts", "gradle.properties", ".lockfile", ".sbt", ".versions.toml"];
const BUILD_FOLDERS: [&str; 5] = [".mvn", "gradle", "buildSrc", "build-logic", "project"];

/// The files that, as the user says, no test reads.
#[derive(Clone)]
pub struct Unread(Gitignore);

impl Unread {
    /// The globs are written as in a `.gitignore` in the project's folder.
    pub fn new(globs: &[String]) -> Result<Self, ignore::Error> {
        let mut builder = GitignoreBuilder::new(".");
        builder.allow_unclosed_class(false);
        for glob in globs {
            builder.add_line(None, glob.trim_start_matches("./"))?;
        }
        builder.build().map(Self)
    }
}

/// All paths are absolute. For a module that no build has described, the usual folder names hold.
#[derive(Clone)]
pub struct Layout {
    pub project: Project,
    /// ducat's own folder, which is no part of the project.
    pub data: PathBuf,
    /// The folders and jars of classes and resources, the tests' included.
    pub roots: BTreeSet<PathBuf>,
    /// The jars that the user has named.
    pub libraries: Vec<PathBuf>,
    /// What ducat has written outside its own folder.
    pub own_files: BTreeSet<PathBuf>,
    pub unread: Unread,
    pub(crate) source_folders: Vec<PathBuf>,
    /// The folders that a build copies resources from.
    pub(crate) resource_sources: Vec<PathBuf>,
    /// The project's folder is always among them.
    pub(crate) modules: BTreeSet<PathBuf>,
    undescribed: BTreeSet<PathBuf>,
    /// The folders that the build has named as its own.
    output_folders: BTreeSet<PathBuf>,
}

impl Layout {
    /// The folders of `class_path` count as the project's own.
    pub fn new(project: Project, data: &Path, sources: &[PathBuf], class_path: &[PathBuf]) -> Self {
        let described = &project.build.modules;
        let is_unsearched = project.modules.is_empty() && described.is_empty();
        let found = if is_unsearched { find_modules(&project.folder) } else { project.modules.clone() };
        let (folders, libraries): (Vec<_>, _) = class_path.iter().cloned().partition(|it| it.is_dir());
        let mut layout = Self {
            data: data.into(),
            roots: project.class_roots().into_iter().chain(folders).collect(),
            libraries,
            own_files: BTreeSet::new(),
            unread: Unread(Gitignore::empty()),
            source_folders: sources.iter().cloned().chain([project.folder.clone()]).collect(),
            resource_sources: Vec::new(),
            modules: BTreeSet::new(),
            undescribed: found.into_iter().chain([project.folder.clone()]).collect(),
            output_folders: BTreeSet::new(),
            project: project.clone(),
        };
        for module in described {
            let resolve = |paths: &[String]| paths.iter().map(|it| project.resolve(it)).collect::<Vec<_>>();
            let folder = project.resolve(&module.folder);
            let outputs = [resolve(&module.classes), resolve(&module.other_outputs)].concat();
            layout.roots.extend(outputs.iter().filter(|it| it.is_dir()).cloned());
            let own = outputs.into_iter().chain(resolve(module.build_folder.as_slice()));
            layout.output_folders.extend(own.filter(|it| !folder.starts_with(it)));
            layout.source_folders.extend([resolve(&module.sources), resolve(&module.test_sources)].concat());
            layout.resource_sources.extend(resolve(&module.resources));
            layout.undescribed.remove(&folder);
            layout.modules.insert(folder);
        }
        for module in &layout.undescribed {
            layout.roots.extend(all_outputs_of(module));
            layout
                .resource_sources
                .extend(entries_of(&module.join("src")).iter().map(|it| it.join("resources")));
            layout.modules.insert(module.clone());
        }
        let mut source_folders = std::mem::take(&mut layout.source_folders);
        source_folders.retain(|it| sources.contains(it) || *it == project.folder || !layout.is_output(it));
        layout.source_folders = source_folders;
        layout.resource_sources.retain(|it| it.is_dir());
        layout
    }

    /// Adds those that a run has stored, if they still exist.
    pub fn with_roots(mut self, roots: &BTreeSet<String>) -> Self {
        self.roots.extend(roots.iter().map(|root| self.project.resolve(root)).filter(|it| it.exists()));
        self
    }

    pub(crate) fn is_unread(&self, shown: &str) -> bool {
        !Path::new(shown).has_root() && self.unread.0.matched_path_or_any_parents(shown, false).is_ignore()
    }

    /// Whether a build makes it.
    pub(crate) fn is_output(&self, path: &Path) -> bool {
        path.ancestors().take_while(|it| *it != self.project.folder).any(|it| self.is_output_folder(it))
    }

    pub(crate) fn is_output_folder(&self, folder: &Path) -> bool {
        if self.output_folders.contains(folder) {
            return true;
        }
        let Some(parent) =
            folder.parent().filter(|_| folder.ends_with("target") || folder.ends_with("build"))
        else {
            return false;
        };
        let has = |name: &str| parent.join(name).exists();
        let is_gradle = has("build.gradle") || has("build.gradle.kts") || parent.ends_with("buildSrc");
        // Gradle and sbt describe no module for their own build logic.
        let is_module = self.undescribed.contains(parent)
            || !self.modules.contains(parent) && (is_gradle || has("pom.xml") || parent.ends_with("project"));
        // In a Maven project, people keep scripts under that name.
        let is_for_scripts = folder.ends_with("build") && has("pom.xml") && !is_gradle;
        is_module && !is_for_scripts && !folder.join("src").is_dir()
    }

    /// Whether a jar is one that the build makes of a module.
    pub(crate) fn is_packaged(&self, jar: &Path) -> bool {
        let Some(folder) = jar.parent() else { return false };
        self.is_output_folder(folder)
            || folder.ends_with("libs") && folder.parent().is_some_and(|it| self.is_output_folder(it))
    }

    /// The roots that hold no tests.
    pub(crate) fn main_outputs(&self) -> BTreeSet<PathBuf> {
        let described = self.project.build.modules.iter().flat_map(|module| &module.classes);
        let found = self.undescribed.iter().flat_map(|module| outputs_of(module));
        found.chain(described.map(|it| self.project.resolve(it))).collect()
    }

    /// Where a resource may be: on the class path, or among the sources that a build will copy there.
    pub(crate) fn resource_folders(&self) -> Vec<PathBuf> {
        let folders = self.resource_sources.iter().chain(&self.roots).filter(|it| it.is_dir());
        folders.cloned().collect::<BTreeSet<_>>().into_iter().collect()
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

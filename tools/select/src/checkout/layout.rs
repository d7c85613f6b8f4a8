//! Where a project keeps its classes, tests, resources and build files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ducat_data::{Module, Project};
use ducat_project::{ProjectExt, entries_of, find_modules, outputs_of};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use walkdir::{DirEntry, WalkDir};

const BUILD_FILE_ENDINGS: [&str; 7] =
    ["pom.xml", ".gradle", ".gradle.kts", "gradle.properties", ".lockfile", ".sbt", ".versions.toml"];

/// The folders of build logic, and those in them that a build makes.
const BUILD_LOGIC_FOLDERS: [&str; 4] = [".mvn", "gradle", "buildSrc", "build-logic"];
const BUILD_LOGIC_OUTPUTS: [&str; 4] = ["build", "target", ".gradle", ".kotlin"];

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
    /// What ducat has written outside its own folder.
    pub own_files: BTreeSet<PathBuf>,
    pub unread: Unread,
    /// The jars that the user has named.
    pub(crate) libraries: Vec<PathBuf>,
    pub(crate) source_folders: Vec<PathBuf>,
    /// The folders that a build copies resources from.
    pub(crate) resource_sources: Vec<PathBuf>,
    /// The folders of the modules. The project's folder is always among them.
    pub(crate) modules: BTreeSet<PathBuf>,
    /// The modules that no build has described.
    undescribed: BTreeSet<PathBuf>,
    /// The folders that the build has named as its own.
    output_folders: BTreeSet<PathBuf>,
}

impl Layout {
    /// `sources` and `class_path` are what the user has named. The folders of `class_path` count as the project's own.
    pub fn new(project: Project, data: &Path, sources: &[PathBuf], class_path: &[PathBuf]) -> Self {
        let is_unsearched = project.modules.is_empty() && project.build.modules.is_empty();
        let modules = if is_unsearched { find_modules(&project.folder) } else { project.modules.clone() };
        let (folders, libraries): (Vec<_>, Vec<_>) =
            class_path.iter().cloned().partition(|path| path.is_dir());
        let mut layout = Self {
            project: project.clone(),
            data: data.into(),
            roots: project.class_roots().into_iter().chain(folders).collect(),
            own_files: BTreeSet::new(),
            unread: Unread(Gitignore::empty()),
            libraries,
            source_folders: Vec::new(),
            resource_sources: Vec::new(),
            modules: BTreeSet::new(),
            undescribed: modules.into_iter().chain([project.folder.clone()]).collect(),
            output_folders: BTreeSet::new(),
        };
        for module in &project.build.modules {
            layout.add_described(module);
        }
        for module in layout.undescribed.clone() {
            layout.add_undescribed(module);
        }
        // A build names the folders of its generated sources too.
        let written = layout.source_folders.iter().filter(|folder| !layout.is_output(folder));
        layout.source_folders = sources.iter().chain([&project.folder]).chain(written).cloned().collect();
        layout.resource_sources.retain(|folder| folder.is_dir());
        layout
    }

    fn add_described(&mut self, module: &Module) {
        let resolve = |path: &String| self.project.resolve(path);
        let folder = resolve(&module.folder);
        let outputs: Vec<_> = module.classes.iter().chain(&module.other_outputs).map(resolve).collect();
        self.roots.extend(outputs.iter().filter(|output| output.is_dir()).cloned());
        let built = outputs.into_iter().chain(module.build_folder.as_ref().map(resolve));
        self.output_folders.extend(built.filter(|output| !folder.starts_with(output)));
        self.source_folders.extend(module.sources.iter().chain(&module.test_sources).map(resolve));
        self.resource_sources.extend(module.resources.iter().map(resolve));
        self.undescribed.remove(&folder);
        self.modules.insert(folder);
    }

    fn add_undescribed(&mut self, module: PathBuf) {
        self.roots.extend(usual_outputs_of(&module));
        let source_sets = entries_of(&module.join("src"));
        self.resource_sources.extend(source_sets.iter().map(|set| set.join("resources")));
        self.modules.insert(module);
    }

    /// Adds the roots that a run has stored, if they still exist.
    pub fn with_roots(mut self, roots: &BTreeSet<String>) -> Self {
        self.roots.extend(roots.iter().map(|root| self.project.resolve(root)).filter(|root| root.exists()));
        self
    }

    /// `shown` is a path from the project's folder.
    pub(crate) fn is_unread(&self, shown: &str) -> bool {
        let Unread(globs) = &self.unread;
        !Path::new(shown).has_root() && globs.matched_path_or_any_parents(shown, false).is_ignore()
    }

    pub(crate) fn is_in_module(&self, path: &Path) -> bool {
        path.ancestors().any(|folder| self.modules.contains(folder))
    }

    pub(crate) fn is_in_root(&self, path: &Path) -> bool {
        self.roots.iter().any(|root| path.starts_with(root))
    }

    /// Whether a build makes this file or folder.
    pub(crate) fn is_output(&self, path: &Path) -> bool {
        let mut below_project = path.ancestors().take_while(|&folder| folder != self.project.folder);
        below_project.any(|folder| self.is_output_folder(folder))
    }

    pub(crate) fn is_output_folder(&self, folder: &Path) -> bool {
        if self.output_folders.contains(folder) {
            return true;
        }
        let Some(parent) = folder.parent() else { return false };
        if !folder.ends_with("target") && !folder.ends_with("build") {
            return false;
        }
        let has = |name: &str| parent.join(name).exists();
        let is_gradle = has("build.gradle") || has("build.gradle.kts") || parent.ends_with("buildSrc");
        // Gradle and sbt describe no module for their own build logic.
        let looks_like_module = is_gradle || has("pom.xml") || parent.ends_with("project");
        let is_undescribed =
            self.undescribed.contains(parent) || !self.modules.contains(parent) && looks_like_module;
        // In a Maven project, people keep scripts under that name.
        let is_for_scripts = folder.ends_with("build") && has("pom.xml") && !is_gradle;
        is_undescribed && !is_for_scripts && !folder.join("src").is_dir()
    }

    /// Whether a jar is one that the build makes of a module.
    pub(crate) fn is_packaged(&self, jar: &Path) -> bool {
        let Some(folder) = jar.parent() else { return false };
        self.is_output_folder(folder)
            || folder.ends_with("libs") && folder.parent().is_some_and(|build| self.is_output_folder(build))
    }

    /// The roots that hold no tests.
    pub(crate) fn main_outputs(&self) -> BTreeSet<PathBuf> {
        let apart = self.project.build.modules.iter().filter(|module| !module.mixes_outputs());
        let described = apart.flat_map(|module| &module.classes);
        let found = self.undescribed.iter().flat_map(|module| outputs_of(module));
        found.chain(described.map(|folder| self.project.resolve(folder))).collect()
    }

    /// Where a resource may be: on the class path, or among the sources that a build will copy there.
    pub(crate) fn resource_folders(&self) -> Vec<PathBuf> {
        let folders: BTreeSet<_> = self.resource_sources.iter().chain(&self.roots).collect();
        folders.into_iter().filter(|folder| folder.is_dir()).cloned().collect()
    }

    pub(crate) fn build_files(&self) -> Vec<PathBuf> {
        let mut files: Vec<_> = self.modules.iter().flat_map(|module| entries_of(module)).collect();
        files.retain(|file| BUILD_FILE_ENDINGS.iter().any(|ending| file.to_string_lossy().ends_with(ending)));
        let mut folders = Vec::from(BUILD_LOGIC_FOLDERS);
        if self.project.folder.join("build.sbt").exists() {
            folders.push("project");
        }
        for folder in folders {
            let is_written =
                |entry: &DirEntry| !BUILD_LOGIC_OUTPUTS.iter().any(|&name| entry.file_name() == name);
            let entries = WalkDir::new(self.project.folder.join(folder)).into_iter().filter_entry(is_written);
            files.extend(entries.flatten().map(DirEntry::into_path));
        }
        files.retain(|file| file.is_file());
        files
    }

    /// All that is under a folder, without the folders that are hidden or built.
    pub(crate) fn walk(&self, folder: &Path) -> impl Iterator<Item = PathBuf> + use<'_> {
        let is_left_out = |folder: &DirEntry| {
            let name = folder.file_name().to_string_lossy();
            name.starts_with('.')
                || name == "node_modules"
                || folder.path() == self.data
                || self.is_output_folder(folder.path())
        };
        let is_wanted =
            move |entry: &DirEntry| entry.depth() == 0 || !entry.file_type().is_dir() || !is_left_out(entry);
        let entries = WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_wanted);
        entries.flatten().map(DirEntry::into_path)
    }
}

/// The folders in which Maven, Gradle and sbt usually leave the classes and resources of a module and of its tests.
fn usual_outputs_of(module: &Path) -> Vec<PathBuf> {
    let mut outputs = outputs_of(module);
    let for_tests: Vec<_> = outputs.iter().map(|main| main.with_file_name("test-classes")).collect();
    outputs.extend(for_tests);
    outputs.push(module.join("target/test-classes"));
    // Gradle has a folder for each language and one for resources, and in each a folder for each source set.
    let mut by_language = entries_of(&module.join("build/classes"));
    by_language.push(module.join("build/resources"));
    outputs.extend(by_language.iter().flat_map(|folder| entries_of(folder)));
    outputs.retain(|output| output.is_dir());
    outputs
}

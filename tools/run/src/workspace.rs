//! Where a command works: the project, its data folder, and what the user has said of its classes and sources.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use ducat_collector::Store;
use ducat_data::{Build, ExecutionData, Libraries, Override, Project};
use ducat_project::archive::Archive;
use ducat_project::{ProjectExt, Selection, find_modules, package_roots};

/// The usual data folder, in the project's folder.
pub const DEFAULT_DATA: &str = ".ducat";

/// All paths but those of `classes` are absolute.
#[derive(Debug, Default)]
pub struct Workspace {
    /// The current folder, canonical.
    pub folder: PathBuf,
    pub data: PathBuf,
    /// The folders and jars that the user has named, which need not exist yet. With none, the build tells.
    pub classes: Vec<PathBuf>,
    /// The folders of source files that the user has named.
    pub sources: Vec<PathBuf>,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    /// The encoding of all source files, if the user has named one.
    pub encoding: Option<String>,
    /// Libraries, besides those that a run has recorded.
    pub class_path: Vec<PathBuf>,
    /// The effects that the user has stated for methods.
    pub overrides: Vec<Override>,
}

impl Workspace {
    pub fn store(&self) -> Store {
        Store::at(self.data.clone())
    }

    /// The classes that `include` and `exclude` leave.
    pub fn selection(&self) -> Selection {
        Selection::new(&self.include, &self.exclude)
    }

    /// A path as a user in the current folder would type it.
    pub fn shortened<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(&self.folder).unwrap_or(path)
    }

    /// The project, with the modules that the last run's build described.
    pub(crate) fn project(&self) -> Result<Project> {
        self.project_at(&[])
    }

    /// The project whose classes are at `paths`. With no paths it is [`Self::project`].
    pub(crate) fn project_at(&self, paths: &[PathBuf]) -> Result<Project> {
        let mut project = self.discover(paths)?;
        // A data folder elsewhere may hold the run of another project.
        if let Ok(Some(stored)) = self.store().saved_project()
            && (self.data.starts_with(&self.folder) || stored.folder == self.folder)
        {
            project.build.add(stored.build);
        }
        Ok(project)
    }

    /// The project as the agent needs it: each folder is one at which packages start, and each jar opens.
    pub(crate) fn project_to_measure(&self) -> Result<Project> {
        with_package_roots(self.project()?)
    }

    /// The project to measure in a new run, whose own build will describe the modules.
    pub(crate) fn project_to_run(&self) -> Result<Project> {
        with_package_roots(self.discover(&[])?)
    }

    fn discover(&self, paths: &[PathBuf]) -> Result<Project> {
        let named = if paths.is_empty() { &self.classes } else { paths };
        let classes = named.iter().map(|path| existing(path, "Compile first, or correct the path."));
        Ok(Project {
            classes: classes.collect::<Result<_>>()?,
            modules: if named.is_empty() { find_modules(&self.folder) } else { Vec::new() },
            ..self.project_without_classes()
        })
    }

    pub(crate) fn project_without_classes(&self) -> Project {
        Project {
            folder: self.folder.clone(),
            include: self.include.clone(),
            exclude: self.exclude.clone(),
            build: Build { modules: Vec::new(), encoding: self.encoding.clone() },
            ..Project::default()
        }
    }

    /// Where the project of a run is now. Data may be read in another folder than it was recorded in, on another
    /// machine, or in a copy of the project.
    pub fn folder_of<'f>(&'f self, run: &'f ExecutionData) -> &'f Path {
        let recorded = &run.project.folder;
        let was_copied = self.data == self.folder.join(DEFAULT_DATA) && !recorded.starts_with(&self.folder);
        if recorded.is_dir() && !was_copied { recorded } else { &self.folder }
    }

    /// The modules of a run's project, in the folder in which it is now. That is enough to find its sources.
    pub fn project_of(&self, run: &ExecutionData) -> Project {
        let mut build = run.project.build.clone();
        build.encoding = self.encoding.clone().or(build.encoding);
        Project { folder: self.folder_of(run).into(), build, ..Project::default() }
    }

    /// The user's class path, and then what the JVMs of a run had.
    pub fn libraries_of(&self, run: &ExecutionData) -> Libraries {
        let recorded = run.libraries.iter().flat_map(|libraries| &libraries.class_path);
        let mut java_homes = run.libraries.iter().filter_map(|libraries| libraries.java_home.clone());
        Libraries {
            java_home: java_homes.find(|home| home.is_dir()).or_else(default_java_home),
            class_path: self.class_path.iter().chain(recorded).cloned().collect(),
        }
    }

    /// The libraries for an analysis of the whole program as it is on disk.
    pub fn libraries_beside(&self, project: &Project) -> Libraries {
        let mut libraries = self.last_libraries();
        // They have the project's lists of services.
        libraries.class_path.extend(project.class_roots());
        libraries
    }

    /// The user's class path, and then what the JVMs of the last run had, if there is one.
    pub(crate) fn last_libraries(&self) -> Libraries {
        match self.store().latest() {
            Ok(Some(latest)) => self.libraries_of(&latest.data),
            _ => self.libraries_of(&ExecutionData::default()),
        }
    }
}

fn with_package_roots(mut project: Project) -> Result<Project> {
    for path in std::mem::take(&mut project.classes) {
        if path.is_dir() {
            project.classes.extend(package_roots(&path));
        } else {
            let shown = project.describe(&path);
            ensure!(
                !shown.ends_with(".class"),
                "{shown} is one class. --classes takes its folder, or a jar."
            );
            Archive::open(&path, shown)?;
            project.classes.push(path);
        }
    }
    Ok(project)
}

/// The `java` on the PATH may be a script or a stub, so it is asked.
fn default_java_home() -> Option<PathBuf> {
    if let Some(home) = std::env::var_os("JAVA_HOME").map(PathBuf::from)
        && home.is_dir()
    {
        return Some(home);
    }
    let output = Command::new("java").args(["-XshowSettings:properties", "-version"]).output().ok()?;
    let printed = String::from_utf8_lossy(&output.stderr);
    printed.lines().find_map(|line| line.trim().strip_prefix("java.home = ")).map(PathBuf::from)
}

/// The canonical form of a path that the user has named. `remedy` ends the error if there is no such path.
pub fn existing(path: &Path, remedy: &str) -> Result<PathBuf> {
    match dunce::canonicalize(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!("{} does not exist. {remedy}", path.display())
        }
        found => found.with_context(|| format!("cannot read {}", path.display())),
    }
}

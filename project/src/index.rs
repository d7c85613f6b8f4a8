//! Looks up the project's class files by name, while a build may still be writing them.
//!
//! The agent asks about every class that a JVM loads, so the name of a library's class must cost no system call.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use ducat_data::Project;

use crate::archive::Archive;
use crate::classes::class_entries;
use crate::description::descriptions_in;
use crate::{FoundClass, ProjectExt, class_name_of};

/// How long a look at the folders is trusted. Compiling a class and then loading it takes longer.
const FRESH_FOR: Duration = Duration::from_millis(50);

struct Jar {
    archive: Archive<BufReader<File>>,
    /// By class name. A multi-release jar has several for one.
    entries: HashMap<String, Vec<String>>,
    packages: HashSet<String>,
}

pub struct ClassIndex {
    project: Project,
    jars: Vec<Jar>,
    /// For each package asked about, the folders that it has among the class roots.
    packages: HashMap<String, Vec<PathBuf>>,
    refreshed: Instant,
    running_build: Option<RunningBuild>,
}

/// A build that may still be describing its modules.
struct RunningBuild {
    description_folder: PathBuf,
    /// How much it had written at the last look.
    known_bytes: u64,
}

impl ClassIndex {
    pub fn new(project: Project) -> Self {
        let jars = project.classes.iter().filter(|path| path.is_file());
        let jars = jars.filter_map(|path| Jar::open(&project, path)).collect();
        Self { project, jars, packages: HashMap::new(), refreshed: Instant::now(), running_build: None }
    }

    /// For the JVM of a build tool, which starts before the build has described its modules in `folder`.
    pub fn follow_build(&mut self, folder: &Path) {
        self.running_build = Some(RunningBuild { description_folder: folder.into(), known_bytes: 0 });
    }

    /// Every file that the project has for a class, by its internal name.
    pub fn find(&mut self, name: &str) -> Vec<FoundClass> {
        self.refresh();
        let (package, simple_name) = name.rsplit_once('/').unwrap_or(("", name));
        self.look_for(package);
        let files = self.packages[package].iter().map(|folder| folder.join(format!("{simple_name}.class")));
        let in_folders = files.filter_map(|file| FoundClass::read(&self.project, &file).ok());
        in_folders.chain(self.jars.iter_mut().flat_map(|jar| jar.find(name))).collect()
    }

    /// The folders and jars that have the project's classes now.
    pub fn class_roots(&mut self) -> Vec<PathBuf> {
        self.refresh();
        self.project.class_roots()
    }

    /// Whether the project has the package of a class, by the class's internal name.
    pub fn has_package_of(&mut self, name: &str) -> bool {
        self.refresh();
        let package = package_of(name);
        self.look_for(package);
        !self.packages[package].is_empty() || self.jars.iter().any(|jar| jar.packages.contains(package))
    }

    fn refresh(&mut self) {
        if self.refreshed.elapsed() <= FRESH_FOR {
            return;
        }
        if let Some(RunningBuild { description_folder, known_bytes }) = &mut self.running_build {
            let files = descriptions_in(description_folder);
            let bytes = files.iter().flat_map(|file| file.metadata()).map(|metadata| metadata.len()).sum();
            if bytes != *known_bytes {
                *known_bytes = bytes;
                self.project.learn_build(description_folder);
            }
        }
        self.packages.clear();
        self.refreshed = Instant::now();
    }

    /// Finds the folders of a package. It looks only under those of the enclosing package, of which a library's has none.
    fn look_for(&mut self, package: &str) {
        if self.packages.contains_key(package) {
            return;
        }
        if !self.packages.contains_key("") {
            self.packages.insert(String::new(), self.root_folders());
        }
        let mut parent = "";
        for end in package.match_indices('/').map(|(end, _)| end).chain([package.len()]) {
            let known = &package[..end];
            let part = package[parent.len()..end].trim_start_matches('/');
            if !self.packages.contains_key(known) {
                let folders = self.packages[parent].iter().map(|folder| folder.join(part));
                self.packages.insert(known.into(), folders.filter(|folder| folder.is_dir()).collect());
            }
            parent = known;
        }
    }

    fn root_folders(&self) -> Vec<PathBuf> {
        let roots = self.project.class_roots().into_iter().filter(|root| root.is_dir());
        let with_releases = |root: PathBuf| {
            let releases = root.join("META-INF").join("versions").read_dir().into_iter().flatten().flatten();
            std::iter::once(root).chain(releases.map(|release| release.path()))
        };
        roots.flat_map(with_releases).collect()
    }
}

impl Jar {
    fn open(project: &Project, path: &Path) -> Option<Self> {
        let archive = Archive::open(path, project.describe(path)).ok()?;
        let mut entries = HashMap::<_, Vec<_>>::new();
        for entry in class_entries(&archive) {
            if let Some(name) = class_name_of(&entry) {
                entries.entry(name.to_owned()).or_default().push(entry.clone());
            }
        }
        let packages = entries.keys().map(|name| package_of(name).into()).collect();
        Some(Self { archive, entries, packages })
    }

    fn find(&mut self, name: &str) -> Vec<FoundClass> {
        let read = |entry: &String| {
            Some(FoundClass::new(self.archive.path_of(entry), self.archive.read(entry).ok()?))
        };
        self.entries.get(name).into_iter().flatten().filter_map(read).collect()
    }
}

fn package_of(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(package, _)| package)
}

//! Looks up the project's class files by name, while a build may still be writing them.
//!
//! The agent asks about every class that a JVM loads, so a stranger's name must cost no system call.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::archive::Archive;
use crate::classes::{class_entries, read_class};
use crate::{FoundClass, Project, ProjectExt, class_name_of, descriptions_in};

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
    /// Where a build that is still running describes itself, and how many bytes it had written at the last look.
    descriptions: Option<(PathBuf, u64)>,
}

impl ClassIndex {
    pub fn new(project: Project) -> Self {
        let jars = project.classes.iter().filter(|path| path.is_file());
        let jars = jars.filter_map(|path| Jar::open(&project, path)).collect();
        Self { project, jars, packages: HashMap::new(), refreshed: Instant::now(), descriptions: None }
    }

    /// For the JVM of a build tool, which starts before the build has described its modules in `folder`.
    pub fn follow_build(&mut self, folder: &Path) {
        self.descriptions = Some((folder.into(), 0));
    }

    /// Every file that the project has for a class, by its internal name.
    pub fn find(&mut self, name: &str) -> Vec<FoundClass> {
        self.refresh();
        let (package, simple_name) = name.rsplit_once('/').unwrap_or(("", name));
        self.look_for(package);
        let files = self.packages[package].iter().map(|folder| folder.join(format!("{simple_name}.class")));
        let in_folders = files.filter_map(|file| {
            let bytes = read_class(&self.project, &file).ok()?;
            Some(FoundClass { origin: self.project.describe(&file), bytes })
        });
        in_folders.chain(self.jars.iter_mut().flat_map(|jar| jar.find(name))).collect()
    }

    /// Whether the project has the package of a class, by the class's internal name.
    pub fn has_package_of(&mut self, name: &str) -> bool {
        self.refresh();
        let package = package_of(name);
        self.look_for(package);
        !self.packages[package].is_empty() || self.jars.iter().any(|jar| jar.packages.contains(package))
    }

    fn refresh(&mut self) {
        if self.refreshed.elapsed() > FRESH_FOR {
            if let Some((folder, known_length)) = &mut self.descriptions {
                let length =
                    descriptions_in(folder).iter().flat_map(|it| it.metadata()).map(|it| it.len()).sum();
                if std::mem::replace(known_length, length) != length {
                    self.project.learn_build(folder);
                }
            }
            self.packages.clear();
            self.refreshed = Instant::now();
        }
    }

    /// Looks only under the folders that the enclosing package has, of which a library's has none.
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
            Some(FoundClass { origin: self.archive.path_of(entry), bytes: self.archive.read(entry).ok()? })
        };
        self.entries.get(name).into_iter().flatten().filter_map(read).collect()
    }
}

fn package_of(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(package, _)| package)
}

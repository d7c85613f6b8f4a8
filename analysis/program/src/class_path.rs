//! Finds class files by name: the module's own, its neighbours', its libraries' and the JDK's.

use std::cell::RefCell;
use std::collections::{BTreeSet, VecDeque};
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use ducat_classfile::{ClassFile, display};
pub use ducat_data::Libraries; // TEMPORARY
use ducat_project::archive::Archive;
use ducat_project::{Project, read_class};
use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;
use typed_arena::Arena;
use walkdir::WalkDir;

use crate::jdk::Image;

/// Adds what the manifest of a launcher's jar names, since Surefire and Gradle delete that jar after the tests.
pub fn with_launched(mut libraries: Libraries) -> Libraries {
    // Such a jar is small and stands in front, so that no other need be opened.
    const FRONT: usize = 3;
    const MAX_BYTES: u64 = 256 << 10;
    let is_small = |path: &&PathBuf| path.metadata().is_ok_and(|it| it.is_file() && it.len() <= MAX_BYTES);
    let named = libraries.class_path.iter().take(FRONT).filter(is_small).flat_map(|jar| {
        let entries = Container::open(jar).map(|it| it.manifest_class_path()).unwrap_or_default();
        entries.into_iter().map(|entry| resolve(jar, &entry))
    });
    libraries.class_path.extend(named.collect::<Vec<_>>());
    let mut seen = BTreeSet::new();
    libraries.class_path.retain(|path| seen.insert(path.clone()));
    libraries
}

enum Container<'c> {
    Memory(FxHashMap<String, &'c [u8]>),
    Folder(PathBuf),
    Jar(RefCell<Archive<BufReader<File>>>),
    Image(Box<Image>),
}

/// Which container has a class.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Home {
    index: usize,
    pub is_jdk: bool,
}

pub struct ClassPath<'c> {
    pub(crate) own: &'c [&'c [u8]],
    /// The module's own comes first, and the JDK's last.
    containers: Vec<(Container<'c>, Home)>,
    found: Libraries,
    read: Arena<Vec<u8>>,
}

impl Home {
    pub const OWN: Self = Self { index: 0, is_jdk: false };
}

impl<'c> ClassPath<'c> {
    /// `own` are the classes to analyse, and `neighbours` those of other modules. What does not open is left out.
    pub fn new(own: &'c [&'c [u8]], neighbours: &[Vec<&'c [u8]>], libraries: &Libraries) -> Self {
        let found = Libraries { java_home: libraries.java_home.clone(), class_path: Vec::new() };
        let mut all = Self { own, containers: Vec::new(), found, read: Arena::new() };
        for classes in [own].into_iter().chain(neighbours.iter().map(Vec::as_slice)) {
            let named =
                classes.iter().filter_map(|&it| Some((display(ClassFile::parse(it).ok()?.name).into(), it)));
            all.add(Container::Memory(named.collect()), false);
        }
        let mut unopened = VecDeque::from(libraries.class_path.clone());
        let mut seen = BTreeSet::new();
        while let Some(path) = unopened.pop_front() {
            let Some(container) = seen.insert(path.clone()).then(|| Container::open(&path)).flatten() else {
                continue;
            };
            unopened.extend(container.manifest_class_path().iter().map(|entry| resolve(&path, entry)));
            all.add(container, false);
            all.found.class_path.push(path);
        }
        let jdk = libraries.java_home.as_deref().and_then(|home| {
            let jars =
                || [home, &home.join("jre")].iter().find_map(|it| Container::open(&it.join("lib/rt.jar")));
            Image::open(home).map(|image| Container::Image(Box::new(image))).or_else(jars)
        });
        if let Some(jdk) = jdk {
            all.add(jdk, true);
        }
        all
    }

    fn add(&mut self, container: Container<'c>, is_jdk: bool) {
        self.containers.push((container, Home { index: self.containers.len(), is_jdk }));
    }

    /// Those that opened, with those that their manifests name.
    pub fn libraries(&self) -> Libraries {
        self.found.clone()
    }

    pub(crate) fn find(&self, name: &str) -> Option<(&[u8], Home)> {
        // Only the JDK may define these, and most of the classes that are asked for are among them.
        let first = self.containers.last().filter(|(_, home)| home.is_jdk && name.starts_with("java/"));
        first.into_iter().chain(&self.containers).find_map(|(container, home)| {
            let bytes = match container {
                Container::Memory(classes) => return Some((*classes.get(name)?, *home)),
                Container::Folder(folder) => {
                    read_class(&Project::default(), &folder.join(format!("{name}.class"))).ok()
                }
                Container::Jar(jar) => {
                    let entry = format!("{name}.class");
                    let mut jar = jar.borrow_mut();
                    jar.zip.index_for_name(&entry).and_then(|_| jar.read(&entry).ok())
                }
                Container::Image(image) => image.read(name),
            };
            Some((self.read.alloc(bytes?).as_slice(), *home))
        })
    }

    /// Each file of this name in the folders and jars.
    pub(crate) fn resources(&self, name: &str) -> Vec<Vec<u8>> {
        let read = |(container, _): &(Container, Home)| match container {
            Container::Folder(folder) => std::fs::read(folder.join(name)).ok(),
            Container::Jar(jar) => jar.borrow_mut().read(name).ok(),
            Container::Memory(_) | Container::Image(_) => None,
        };
        self.containers.iter().filter_map(read).collect()
    }

    /// The names of the classes in its folders, which is where builds keep their tests.
    pub(crate) fn classes_in_folders(&self) -> Vec<String> {
        let folders = self.containers.iter().filter(|it| matches!(it.0, Container::Folder(_)));
        folders.flat_map(|&(_, home)| self.classes_of(home, "")).collect()
    }

    /// The names of a container's classes. Of the JDK, only those in `package`.
    pub(crate) fn classes_of(&self, home: Home, package: &str) -> Vec<String> {
        let files = match &self.containers[home.index].0 {
            Container::Memory(classes) => return classes.keys().cloned().collect(),
            Container::Image(image) => return image.classes_in(package),
            Container::Jar(jar) => jar.borrow().names(),
            Container::Folder(folder) => {
                let project = Project { folder: folder.clone(), ..Project::default() };
                WalkDir::new(folder)
                    .into_iter()
                    .flatten()
                    .map(|entry| project.describe(entry.path()))
                    .collect()
            }
        };
        let names = files.iter().filter_map(|file| file.strip_suffix(".class"));
        let is_near = |name: &&str| !home.is_jdk || name.rsplit_once('/').is_some_and(|it| it.0 == package);
        names.filter(is_near).map(String::from).collect()
    }
}

impl Container<'_> {
    fn open(path: &Path) -> Option<Self> {
        if path.is_dir() {
            return Some(Self::Folder(path.into()));
        }
        Some(Self::Jar(RefCell::new(Archive::open(path, String::new()).ok()?)))
    }

    /// Surefire and Gradle pass a long class path this way.
    fn manifest_class_path(&self) -> Vec<String> {
        let Self::Jar(jar) = self else { return Vec::new() };
        let manifest = jar.borrow_mut().read("META-INF/MANIFEST.MF").unwrap_or_default();
        let unfolded = String::from_utf8_lossy(&manifest).replace("\r\n", "\n").replace("\n ", "");
        let entries = unfolded.lines().find_map(|line| line.strip_prefix("Class-Path:"));
        entries.unwrap_or_default().split_whitespace().map(String::from).collect()
    }
}

/// An entry of a manifest is a URL, perhaps one that is relative to the jar.
fn resolve(jar: &Path, url: &str) -> PathBuf {
    let path = percent_decode_str(url.strip_prefix("file:").unwrap_or(url)).decode_utf8_lossy();
    let without_root = path.trim_start_matches('/');
    let has_drive = without_root.as_bytes().get(1) == Some(&b':');
    let path = jar.with_file_name(if has_drive { without_root } else { &path });
    // The jar's own folder may be gone when the path is next used.
    path.canonicalize().unwrap_or(path)
}

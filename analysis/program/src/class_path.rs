//! Finds class files by name: the module's own, its neighbours', its libraries' and the JDK's.

use std::cell::RefCell;
use std::collections::{BTreeSet, VecDeque};
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use ducat_classfile::{ClassFile, ClassName, ClassNameBuf};
use ducat_data::Libraries;
use ducat_data::Project;
use ducat_project::archive::Archive;
use ducat_project::{path_inside, read_class};
use rustc_hash::FxHashMap;
use typed_arena::Arena;
use walkdir::WalkDir;

use crate::jdk::Image;
use crate::manifest::{MANIFEST, class_path_in};

pub struct ClassPath<'c> {
    pub(crate) own: &'c [&'c [u8]],
    /// The module's own comes first, and the JDK's last.
    containers: Vec<(Container<'c>, Location)>,
    opened: Libraries,
    /// The class files that have been read.
    files: Arena<Vec<u8>>,
}

enum Container<'c> {
    Memory(FxHashMap<&'c ClassName, &'c [u8]>),
    Folder(PathBuf),
    Jar(RefCell<Archive<BufReader<File>>>),
    Image(Box<Image>),
}

/// Which container of the class path has a class.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Location {
    container: usize,
    pub is_jdk: bool,
    pub is_jar: bool,
}

impl Location {
    /// The module that is analysed.
    pub const OWN: Self = Self { container: 0, is_jdk: false, is_jar: false };
}

/// Some classes of one container.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum ClassGroup<'n> {
    All(Location),
    Package(Location, &'n ClassName),
}

impl<'c> ClassPath<'c> {
    /// `own` are the classes to analyse, and `neighbours` those of other modules. What does not open is left out.
    pub fn new(own: &'c [&'c [u8]], neighbours: &[Vec<&'c [u8]>], libraries: &Libraries) -> Self {
        let mut opened = Libraries { java_home: libraries.java_home.clone(), class_path: Vec::new() };
        let mut containers = vec![Container::in_memory(own)];
        containers.extend(neighbours.iter().map(|classes| Container::in_memory(classes)));

        let mut unopened = VecDeque::from(libraries.class_path.clone());
        let mut seen = BTreeSet::new();
        while let Some(path) = unopened.pop_front() {
            if seen.insert(path.clone())
                && let Some(container) = Container::open(&path)
            {
                unopened.extend(container.manifest_class_path(&path));
                containers.push(container);
                opened.class_path.push(path);
            }
        }

        let jdk_position = containers.len();
        containers.extend(libraries.java_home.as_deref().and_then(Container::of_jdk));
        let located = containers.into_iter().enumerate().map(|(position, container)| {
            let is_jdk = position == jdk_position;
            let is_jar = !is_jdk && matches!(container, Container::Jar(_));
            (container, Location { container: position, is_jdk, is_jar })
        });
        Self { own, containers: located.collect(), opened, files: Arena::new() }
    }

    /// The libraries that could be opened, with those that their manifests name.
    pub fn libraries(&self) -> Libraries {
        self.opened.clone()
    }

    pub(crate) fn has_jar(&self) -> bool {
        self.containers.iter().any(|(_, location)| location.is_jar)
    }

    pub(crate) fn find(&self, class: &ClassName) -> Option<(&[u8], Location)> {
        // Only the JDK may define these, and most of the classes that are asked for are among them.
        let first = match self.containers.last() {
            Some(jdk @ (_, location)) if location.is_jdk && class.starts_with(b"java/") => Some(jdk),
            _ => None,
        };
        let file_name = format!("{}.class", class.internal());
        first.into_iter().chain(&self.containers).find_map(|(container, location)| {
            let bytes = match container {
                Container::Memory(classes) => return Some((*classes.get(class)?, *location)),
                Container::Folder(folder) => {
                    read_class(&Project::default(), &folder.join(&file_name)).ok()?
                }
                Container::Jar(jar) => {
                    let mut jar = jar.borrow_mut();
                    // Most jars lack the class, and this costs less than the error of a failed read.
                    jar.zip.index_for_name(&file_name)?;
                    jar.read(&file_name).ok()?
                }
                Container::Image(image) => image.read(class)?,
            };
            Some((self.files.alloc(bytes).as_slice(), *location))
        })
    }

    /// A class of the module that is analysed.
    pub(crate) fn find_own(&self, class: &ClassName) -> Option<&[u8]> {
        let (Container::Memory(classes), _) = self.containers.first()? else { return None };
        classes.get(class).copied()
    }

    /// The contents of each file with this name in the folders and jars.
    pub(crate) fn resources(&self, name: &str) -> Vec<Vec<u8>> {
        let found = self.containers.iter().filter_map(|(container, _)| match container {
            Container::Folder(folder) => std::fs::read(folder.join(name)).ok(),
            Container::Jar(jar) => jar.borrow_mut().read(name).ok(),
            Container::Memory(_) | Container::Image(_) => None,
        });
        found.collect()
    }

    /// The classes in the folders of the class path, which is where builds keep their tests.
    pub(crate) fn classes_in_folders(&self) -> Vec<ClassNameBuf> {
        let folders =
            self.containers.iter().filter(|(container, _)| matches!(container, Container::Folder(_)));
        folders.flat_map(|&(_, location)| self.classes_in(ClassGroup::All(location))).collect()
    }

    /// The classes of a group, in the order of their names.
    pub(crate) fn classes_in(&self, group: ClassGroup) -> Vec<ClassNameBuf> {
        let (location, package) = match group {
            ClassGroup::All(location) => (location, None),
            ClassGroup::Package(location, package) => (location, Some(package)),
        };
        let (container, _) = &self.containers[location.container];
        let mut classes = match container {
            Container::Memory(classes) => classes.keys().map(|&name| name.to_owned()).collect(),
            Container::Image(image) => image.classes_in(package.expect("the JDK is only listed by package")),
            Container::Jar(jar) => classes_among(jar.borrow().names()),
            Container::Folder(folder) => {
                let entries = WalkDir::new(folder).into_iter().flatten();
                classes_among(entries.filter_map(|entry| path_inside(entry.path(), folder)))
            }
        };
        if let Some(package) = package {
            classes.retain(|class| class.package() == package);
        }
        classes.sort();
        classes
    }
}

/// Adds what the manifest of a launcher's jar names, since Surefire and Gradle delete that jar after the tests.
pub fn with_manifest_class_path(mut libraries: Libraries) -> Libraries {
    // Such a jar is small and stands in front, so that no other need be opened.
    const FRONT: usize = 3;
    const MAX_BYTES: u64 = 256 << 10;
    let mut named = Vec::new();
    for path in libraries.class_path.iter().take(FRONT) {
        let is_small_file = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_BYTES);
        if is_small_file && let Some(jar) = Container::open(path) {
            named.extend(jar.manifest_class_path(path));
        }
    }
    libraries.class_path.extend(named);
    let mut seen = BTreeSet::new();
    libraries.class_path.retain(|path| seen.insert(path.clone()));
    libraries
}

impl<'c> Container<'c> {
    fn in_memory(files: &[&'c [u8]]) -> Self {
        let named = files.iter().filter_map(|&bytes| Some((ClassFile::parse(bytes).ok()?.name, bytes)));
        Self::Memory(named.collect())
    }

    fn open(path: &Path) -> Option<Self> {
        if path.is_dir() {
            return Some(Self::Folder(path.into()));
        }
        Some(Self::Jar(RefCell::new(Archive::open(path, String::new()).ok()?)))
    }

    fn of_jdk(java_home: &Path) -> Option<Self> {
        if let Some(image) = Image::open(java_home) {
            return Some(Self::Image(Box::new(image)));
        }
        // Before Java 9, the classes are in a jar.
        ["lib/rt.jar", "jre/lib/rt.jar"].iter().find_map(|jar| Self::open(&java_home.join(jar)))
    }

    /// What the manifest names, if this is the jar at `path`.
    fn manifest_class_path(&self, path: &Path) -> Vec<PathBuf> {
        let Self::Jar(jar) = self else { return Vec::new() };
        class_path_in(&jar.borrow_mut().read(MANIFEST).unwrap_or_default(), path)
    }
}

fn classes_among(files: impl IntoIterator<Item = String>) -> Vec<ClassNameBuf> {
    files.into_iter().filter_map(|file| Some(ClassNameBuf::parse(file.strip_suffix(".class")?))).collect()
}

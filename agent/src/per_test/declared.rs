//! The texts that the project and its tests declare. Any other text of a running test may be private, and is not stored.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Component, Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use ducat_classfile::{ClassFile, ClassName, ClassNameBuf, Constant, display};
use ducat_data::{RuntimeAccess, mask};
use memchr::memmem;

/// A library's class that mentions one of these packages may hold tests.
const FRAMEWORKS: [&str; 5] =
    ["junit/", "org/testng/", "org/spockframework/", "io/kotest/", "org/scalatest/"];

/// Folders whose names selection goes by.
const USUAL_NAMES: [&str; 5] = ["", ".", "..", "META-INF", "mockito-extensions"];

/// Each set holds the hashes of texts.
#[derive(Default)]
pub struct DeclaredTexts {
    /// The dotted name of every class that has loaded.
    classes: HashSet<u64>,
    /// The classes of the project and its tests.
    own_classes: HashSet<u64>,
    methods: HashSet<u64>,
    constants: HashSet<u64>,
}

pub fn hash(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    hasher.finish()
}

impl DeclaredTexts {
    /// No Java code may run while this is held, since it may load a class.
    pub fn lock() -> MutexGuard<'static, Self> {
        static DECLARED: LazyLock<Mutex<DeclaredTexts>> = LazyLock::new(Mutex::default);
        DECLARED.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Learns the name, the methods and the constants of a class of the project or its tests.
    pub fn learn_own_class(name: &ClassName, bytes: &[u8]) {
        Self::lock().add_own_class(&name.dotted());
        Self::learn_members(bytes);
    }

    /// Learns the name of any other class, and more only if it may hold tests.
    pub fn learn_library_class(name: &ClassName, bytes: &[u8]) {
        Self::lock().add_class(&name.dotted());
        let names_framework =
            |text| FRAMEWORKS.iter().any(|package| memmem::find(text, package.as_bytes()).is_some());
        if !names_framework(name.as_bytes()) && names_framework(bytes) {
            Self::learn_members(bytes);
        }
    }

    fn learn_members(bytes: &[u8]) {
        let Ok(class) = ClassFile::parse(bytes) else { return };
        let mut declared = Self::lock();
        for method in &class.methods {
            declared.add_method(&display(method.name));
        }
        for (_, constant) in class.pool.iter() {
            if let Constant::Utf8(text) = constant {
                declared.add_constant(&display(text));
            }
        }
    }

    /// Learns the titles in a Gherkin file, as in `Scenario: a small parcel`, in any language.
    pub fn learn_titles(file: &Path) {
        if !file.is_file() {
            return;
        }
        let text = std::fs::read_to_string(file).unwrap_or_default();
        let mut declared = Self::lock();
        for line in text.lines().filter(|line| !line.trim_start().starts_with(['|', '#'])) {
            if let Some((_keyword, title)) = line.split_once(':') {
                declared.add_constant(title);
            }
        }
    }

    pub fn add_class(&mut self, class: &str) {
        self.classes.insert(hash(class));
    }

    pub fn add_own_class(&mut self, class: &str) {
        self.add_class(class);
        self.own_classes.insert(hash(class));
    }

    pub fn add_method(&mut self, name: &str) {
        self.methods.insert(hash(name));
    }

    pub fn add_constant(&mut self, text: &str) {
        self.constants.insert(hash(text.trim()));
        if text.contains('/') && !text.contains(';') {
            self.constants.extend(text.split('/').map(hash));
        }
    }

    pub fn is_class(&self, name: &str) -> bool {
        self.classes.contains(&hash(name))
    }

    pub fn is_own_class(&self, name: &str) -> bool {
        self.own_classes.contains(&hash(name))
    }

    pub fn is_method(&self, name: &str) -> bool {
        self.methods.contains(&hash(name))
    }

    pub fn is_constant(&self, text: &str) -> bool {
        self.constants.contains(&hash(text.trim()))
    }

    /// Leaves in an access only constants, the names of classes, and paths that exist.
    pub fn mask_access(&self, access: &mut RuntimeAccess) {
        match access {
            RuntimeAccess::Read(path)
            | RuntimeAccess::Probed(path)
            | RuntimeAccess::Listed(path)
            | RuntimeAccess::Written(path) => {
                *path = self.masked_path(path);
            }
            RuntimeAccess::Resource(name) | RuntimeAccess::Scanned(name) => {
                *name = self.masked_resource(name)
            }
            RuntimeAccess::Bundle(name) if !self.is_constant(name) => {
                *name = self.masked_resource(&ClassNameBuf::parse(name).internal());
            }
            RuntimeAccess::Named(name) if !self.is_class(name) && !self.is_constant(name) => {
                *name = mask(name)
            }
            RuntimeAccess::Bundle(_)
            | RuntimeAccess::Named(_)
            | RuntimeAccess::Loaded(_)
            | RuntimeAccess::Process
            | RuntimeAccess::Context(_) => {}
        }
    }

    fn masked_name(&self, name: &str) -> String {
        if USUAL_NAMES.contains(&name) || self.is_constant(name) { name.into() } else { mask(name) }
    }

    fn masked_resource(&self, name: &str) -> String {
        if name
            .strip_suffix(".class")
            .is_some_and(|class| self.is_class(&ClassNameBuf::parse(class).dotted()))
        {
            return name.into();
        }
        name.split('/').map(|name| self.masked_name(name)).collect::<Vec<_>>().join("/")
    }

    fn masked_path(&self, path: &Path) -> PathBuf {
        let existing = path.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new(""));
        let mut masked = existing.to_path_buf();
        for component in path.components().skip(existing.components().count()) {
            match component {
                Component::Normal(name) => masked.push(self.masked_name(&name.to_string_lossy())),
                other => masked.push(other),
            }
        }
        masked
    }
}

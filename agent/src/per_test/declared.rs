//! The texts that the project and its tests declare. Any other text of a running test may be private, and is not stored.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Component, Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use ducat_classfile::{ClassFile, Constant, display, dotted};
use ducat_collector::{Touch, mask};
use memchr::memmem;

/// A library's class that mentions one of these packages may hold tests.
const FRAMEWORKS: [&str; 5] =
    ["junit/", "org/testng/", "org/spockframework/", "io/kotest/", "org/scalatest/"];

/// Folders whose names selection goes by.
const USUAL_NAMES: [&str; 5] = ["", ".", "..", "META-INF", "mockito-extensions"];

/// Each set holds the hashes of texts.
#[derive(Default)]
pub struct Declared {
    /// Those of every class that has loaded, with dots.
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

impl Declared {
    /// No Java code may run while this is held, since it may load a class.
    pub fn lock() -> MutexGuard<'static, Self> {
        static DECLARED: LazyLock<Mutex<Declared>> = LazyLock::new(Mutex::default);
        DECLARED.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `name` is the internal name of a class that is loading.
    pub fn learn_class(name: &[u8], bytes: &[u8], is_own: bool) {
        let may_hold_tests = || {
            FRAMEWORKS.iter().all(|package| memmem::find(name, package.as_bytes()).is_none())
                && FRAMEWORKS.iter().any(|package| memmem::find(bytes, package.as_bytes()).is_some())
        };
        let class = if is_own || may_hold_tests() { ClassFile::parse(bytes).ok() } else { None };
        let mut declared = Self::lock();
        declared.add_class(&dotted(name), is_own);
        let Some(class) = class else { return };
        for method in &class.methods {
            declared.add_method(&display(method.name));
        }
        for (_, constant) in class.pool.iter() {
            if let Constant::Utf8(text) = constant {
                declared.add_constant(&display(text));
            }
        }
    }

    /// The titles in a Gherkin file, as in `Scenario: a small parcel`, in any language.
    pub fn learn_titles(file: &Path) {
        let text = if file.is_file() { std::fs::read_to_string(file).unwrap_or_default() } else { return };
        let mut declared = Self::lock();
        for line in text.lines().filter(|line| !line.trim_start().starts_with(['|', '#'])) {
            if let Some((_keyword, title)) = line.split_once(':') {
                declared.add_constant(title);
            }
        }
    }

    pub fn add_class(&mut self, class: &str, is_own: bool) {
        self.classes.insert(hash(class));
        if is_own {
            self.own_classes.insert(hash(class));
        }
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

    /// Leaves in a touch only constants, the names of classes, and paths that exist.
    pub fn mask_touch(&self, touch: &mut Touch) {
        match touch {
            Touch::Read(path) | Touch::Probed(path) | Touch::Listed(path) | Touch::Written(path) => {
                *path = self.masked_path(path);
            }
            Touch::Resource(name) | Touch::Scanned(name) => *name = self.masked_resource(name),
            Touch::Bundle(name) if !self.is_constant(name) => {
                *name = self.masked_resource(&name.replace('.', "/"));
            }
            Touch::Named(name) if !self.is_class(name) && !self.is_constant(name) => *name = mask(name),
            Touch::Bundle(_) | Touch::Named(_) | Touch::Loaded(_) | Touch::Process | Touch::Context(_) => {}
        }
    }

    fn masked_name(&self, name: &str) -> String {
        if USUAL_NAMES.contains(&name) || self.is_constant(name) { name.into() } else { mask(name) }
    }

    fn masked_resource(&self, name: &str) -> String {
        if name.strip_suffix(".class").is_some_and(|class| self.is_class(&class.replace('/', "."))) {
            return name.into();
        }
        name.split('/').map(|name| self.masked_name(name)).collect::<Vec<_>>().join("/")
    }

    fn masked_path(&self, path: &Path) -> PathBuf {
        let existing = path.ancestors().find(|it| it.exists()).unwrap_or(Path::new(""));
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

//! Turns a JVM's accesses to files, resources and classes into inputs.

use std::collections::{BTreeSet, HashSet};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use ducat_classfile::ClassNameBuf;
use ducat_data::{Input, RuntimeAccess, Trace};
use ducat_project::archive::is_archive;
use ducat_project::{class_name_of, path_inside};

use crate::checkout::class::Class;
use crate::checkout::{Checkout, Layout, modified};

/// Their files change by themselves.
const SYSTEM_FOLDERS: [&str; 4] = ["/proc", "/sys", "/dev", "/run"];

/// The paths that tests have made or written to.
pub struct Written(HashSet<PathBuf>);

impl Written {
    pub fn of(layout: &Layout, traces: &[Trace]) -> Self {
        let paths = traces.iter().flat_map(|trace| &trace.touches).filter_map(|access| match access {
            RuntimeAccess::Written(path) => Some(real_path(layout, path)),
            _ => None,
        });
        Self(paths.collect())
    }

    pub fn has(&self, path: &Path) -> bool {
        self.0.contains(path)
    }
}

/// A path without links and `..`, whether or not it exists. A link inside the project stays as it is, since it may
/// later lead elsewhere.
pub fn real_path(layout: &Layout, path: &Path) -> PathBuf {
    if path.starts_with(&layout.project.folder) && !path.components().any(|part| part == Component::ParentDir)
    {
        return path.components().collect();
    }
    for start in path.ancestors() {
        if let (Ok(existing), Ok(rest)) = (dunce::canonicalize(start), path.strip_prefix(start)) {
            return existing.components().chain(rest.components()).collect();
        }
    }
    path.into()
}

fn is_jar(path: &Path) -> bool {
    is_archive(&path.to_string_lossy())
}

/// The dotted name of the class that a resource holds, if it holds one.
fn class_in(resource: &str) -> Option<String> {
    class_name_of(resource).map(|name| ClassNameBuf::parse(name).dotted())
}

/// The files as a run has left them.
pub struct Files<'r> {
    pub checkout: &'r Checkout,
    pub written: &'r Written,
    /// When the run started.
    pub started: SystemTime,
}

impl Files<'_> {
    /// The JDK and the jars of a JVM. Those that the build makes of the project's classes are left out.
    pub fn libraries_of(&self, trace: &Trace) -> BTreeSet<Input> {
        let layout = &self.checkout.layout;
        let project = &layout.project;
        // A jar that another one's manifest names shows only when it is opened.
        let opened = trace.touches.iter().filter_map(|access| match access {
            RuntimeAccess::Read(path) if is_jar(path) && !path.starts_with(&project.folder) => Some(path),
            _ => None,
        });
        let jdk = trace.java_home.as_ref().map(|home| home.to_string_lossy().into());
        let mut inputs = BTreeSet::from([Input::Jdk(jdk)]);
        for jar in trace.class_path.iter().chain(opened).map(|path| real_path(layout, path)) {
            if !jar.is_file()
                || layout.is_packaged(&jar)
                || layout.roots.contains(&jar)
                || self.written.has(&jar)
            {
                continue;
            }
            inputs.insert(Input::Library(project.describe(&jar)));
            // The class path may be `lib/*`.
            if let Some(folder) = jar.parent()
                && folder.starts_with(&project.folder)
                && folder != project.folder
                && !layout.is_output(folder)
            {
                inputs.insert(Input::Listing(project.describe(folder)));
            }
        }
        inputs
    }

    pub fn inputs_of(&self, access: &RuntimeAccess, trace: &Trace) -> Vec<Input> {
        let unmasker = &self.checkout.unmasker;
        match access {
            RuntimeAccess::Resource(name) => {
                let name = unmasker.resource(name);
                self.input_of_resource(&name).into_iter().chain(self.classes_in_jars(&name, trace)).collect()
            }
            RuntimeAccess::Scanned(name) => {
                class_in(&unmasker.resource(name)).map_or_else(Vec::new, |class| self.declarations_of(class))
            }
            RuntimeAccess::Bundle(name) => vec![Input::Bundle(unmasker.resource(name))],
            RuntimeAccess::Named(class) | RuntimeAccess::Loaded(class) => self.declarations_of(class.clone()),
            RuntimeAccess::Process => vec![Input::AllClasses, Input::AllResources],
            RuntimeAccess::Written(_) | RuntimeAccess::Context(_) => Vec::new(),
            RuntimeAccess::Read(path) | RuntimeAccess::Probed(path) | RuntimeAccess::Listed(path) => {
                self.inputs_at(&real_path(&self.checkout.layout, path), access, trace)
            }
        }
    }

    fn declarations_of(&self, class: String) -> Vec<Input> {
        if self.may_be_own(&class) { vec![Input::Declarations(class)] } else { Vec::new() }
    }

    /// Whether a class is in a package of the project. One that is asked for in vain may be written later.
    fn may_be_own(&self, class: &str) -> bool {
        let package_with_dot = &class[..class.rfind('.').map_or(0, |dot| dot + 1)];
        self.checkout.starting_with(package_with_dot).next().is_some()
    }

    /// `None` for a library's class file.
    fn input_of_resource(&self, name: &str) -> Option<Input> {
        match class_in(name) {
            Some(class) => self.may_be_own(&class).then_some(Input::Class(class)),
            None => Some(Input::Resource(name.into())),
        }
    }

    /// A scan asks for a package as a resource. What it then reads in the jar of another module leaves no access.
    fn classes_in_jars(&self, resource: &str, trace: &Trace) -> Vec<Input> {
        let checkout = self.checkout;
        let is_on_class_path = |class: &Class| {
            let mut files = class.files.iter().map(|file| checkout.layout.project.resolve(&file.origin));
            files.any(|file| file.ancestors().any(|folder| trace.class_path.contains(folder)))
        };
        let package = ClassNameBuf::parse(resource.trim_matches('/'));
        let classes = checkout.starting_with(&format!("{package}.")).map(|class| checkout.class(class));
        let in_jars = classes.filter(|class| !class.may_be_test && !is_on_class_path(class));
        in_jars.map(|class| Input::Declarations(class.name.clone())).collect()
    }

    /// `access` reads, probes or lists `path`.
    fn inputs_at(&self, path: &Path, access: &RuntimeAccess, trace: &Trace) -> Vec<Input> {
        let layout = &self.checkout.layout;
        let is_own = layout.is_in_module(path);
        let is_scratch = self.written.has(path) && (!is_own || layout.is_output(path));
        if is_scratch || path.starts_with(&layout.data) {
            return Vec::new();
        }
        let shown = layout.project.describe(path);
        if let Some(resource) = layout.roots.iter().rev().find_map(|root| path_inside(path, root)) {
            if matches!(access, RuntimeAccess::Listed(_)) {
                return vec![Input::Listing(shown), Input::Resource(resource)];
            }
            // A class loader tries each root for each class, and so asks for many that are in another.
            let is_miss = !path.is_file() && (path.exists() || class_name_of(&resource).is_some());
            return if is_miss { Vec::new() } else { Vec::from_iter(self.input_of_resource(&resource)) };
        }
        let is_library = is_jar(path)
            && (!is_own || trace.class_path.iter().any(|entry| real_path(layout, entry) == path));
        if is_library || !is_own && !self.is_lasting(path, trace) {
            return Vec::new();
        }
        match access {
            RuntimeAccess::Read(_) => vec![Input::File(shown)],
            RuntimeAccess::Listed(_) => vec![Input::Listing(shown)],
            _ if is_own => vec![Input::Presence(shown)],
            _ => Vec::new(),
        }
    }

    /// Whether a file outside the project was there before the run, and is neither the system's nor the JDK's.
    fn is_lasting(&self, path: &Path, trace: &Trace) -> bool {
        let mut foreign = SYSTEM_FOLDERS.iter().map(Path::new).chain(trace.java_home.as_deref());
        modified(path).is_some_and(|time| time < self.started)
            && !foreign.any(|folder| path.starts_with(folder))
    }

    /// Whether somebody else changed an input while the tests ran, so that they may have seen another version.
    pub fn was_edited_meanwhile(&self, input: &Input) -> bool {
        let layout = &self.checkout.layout;
        let is_edited = |path: PathBuf| {
            path.is_file()
                && modified(&path) > Some(self.started)
                && !layout.is_output(&path)
                && !self.written.has(&path)
        };
        match input {
            Input::File(path) | Input::BuildFile(path) => is_edited(layout.project.resolve(path)),
            Input::Resource(name) => self.checkout.places_of_resource(name).any(is_edited),
            _ => false,
        }
    }
}

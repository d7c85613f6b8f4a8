//! Turns the files, resources and classes that a JVM touched into inputs.

use std::collections::{BTreeSet, HashSet};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use ducat_collector::{Input, Touch, Trace};
use ducat_project::archive::is_archive;
use ducat_project::class_name_of;

use crate::checkout::class::Class;
use crate::checkout::{Checkout, Layout, modified};

/// Their files change by themselves.
const SYSTEM_FOLDERS: [&str; 4] = ["/proc", "/sys", "/dev", "/run"];

/// The paths that tests have made or written to.
pub struct Written(HashSet<PathBuf>);

impl Written {
    pub fn of(layout: &Layout, traces: &[Trace]) -> Self {
        let paths = traces.iter().flat_map(|trace| &trace.touches).filter_map(|touch| match touch {
            Touch::Written(path) => Some(real(layout, path)),
            _ => None,
        });
        Self(paths.collect())
    }

    pub fn has(&self, path: &Path) -> bool {
        self.0.contains(path)
    }
}

/// A link inside the project stays as it is, since it may later lead elsewhere.
pub fn real(layout: &Layout, path: &Path) -> PathBuf {
    if path.starts_with(&layout.project.folder) && path.components().all(|it| it != Component::ParentDir) {
        return path.components().collect();
    }
    let existing =
        path.ancestors().find_map(|it| Some((dunce::canonicalize(it).ok()?, path.strip_prefix(it).ok()?)));
    existing.map_or(path.into(), |(start, rest)| start.components().chain(rest.components()).collect())
}

pub struct Files<'r> {
    pub checkout: &'r Checkout,
    pub written: &'r Written,
    pub started: SystemTime,
}

impl Files<'_> {
    /// The JDK and the jars of a JVM. Those that the build makes of the project's classes are left out.
    pub fn libraries_of(&self, trace: &Trace) -> BTreeSet<Input> {
        let layout = &self.checkout.layout;
        // A jar that another one's manifest names shows only when it is opened.
        let opened = trace.touches.iter().filter_map(|touch| match touch {
            Touch::Read(path) if is_jar(path) && !path.starts_with(&layout.project.folder) => Some(path),
            _ => None,
        });
        let mut inputs =
            BTreeSet::from([Input::Jdk(trace.java_home.as_ref().map(|it| it.to_string_lossy().into()))]);
        for jar in trace.class_path.iter().chain(opened).map(|it| real(layout, it)) {
            if jar.is_file()
                && !layout.is_packaged(&jar)
                && !layout.roots.contains(&jar)
                && !self.written.has(&jar)
            {
                // The class path may be `lib/*`.
                let folder = jar
                    .parent()
                    .filter(|it| it.starts_with(&layout.project.folder) && *it != layout.project.folder);
                inputs.extend(
                    folder
                        .filter(|it| !layout.is_output(it))
                        .map(|it| Input::Listing(layout.project.describe(it))),
                );
                inputs.insert(Input::Library(layout.project.describe(&jar)));
            }
        }
        inputs
    }

    pub fn inputs_of(&self, touch: &Touch, trace: &Trace) -> Vec<Input> {
        match touch {
            Touch::Resource(name) => {
                let name = self.checkout.unmask_resource(name);
                self.resource(&name).into_iter().chain(self.classes_in_jars(&name, trace)).collect()
            }
            Touch::Scanned(name) => {
                let class =
                    class_name_of(&self.checkout.unmask_resource(name)).map(|it| it.replace('/', "."));
                class.filter(|it| self.may_be_own(it)).map(Input::Declarations).into_iter().collect()
            }
            Touch::Bundle(name) => vec![Input::Bundle(self.checkout.unmask_resource(name))],
            Touch::Named(class) | Touch::Loaded(class) => {
                self.may_be_own(class).then(|| Input::Declarations(class.clone())).into_iter().collect()
            }
            Touch::Process => vec![Input::AllClasses, Input::AllResources],
            Touch::Written(_) | Touch::Context(_) => Vec::new(),
            Touch::Read(path) | Touch::Probed(path) | Touch::Listed(path) => {
                self.inputs_at(&real(&self.checkout.layout, path), touch, trace)
            }
        }
    }

    /// A scan asks for a package as a resource. What it then reads in the jar of another module leaves no touch.
    fn classes_in_jars(&self, resource: &str, trace: &Trace) -> Vec<Input> {
        let checkout = self.checkout;
        let package = resource.trim_matches('/').replace('/', ".");
        let classes = checkout.under_package(&package).map(|class| checkout.class(class));
        let is_in_jar = |class: &&Class| {
            let mut files = class.files.iter().map(|file| checkout.layout.project.resolve(&file.origin));
            !class.may_be_test && !files.any(|file| file.ancestors().any(|it| trace.class_path.contains(it)))
        };
        classes.filter(is_in_jar).map(|class| Input::Declarations(class.name.clone())).collect()
    }

    /// A class that is asked for in vain may be written later.
    fn may_be_own(&self, class: &str) -> bool {
        let classes = &self.checkout.classes;
        let package = &class[..class.rfind('.').map_or(0, |it| it + 1)];
        classes
            .get(classes.partition_point(|it| it.name.as_str() < package))
            .is_some_and(|it| it.name.starts_with(package))
    }

    fn resource(&self, name: &str) -> Option<Input> {
        let Some(class) = class_name_of(name).map(|it| it.replace('/', ".")) else {
            return Some(Input::Resource(name.into()));
        };
        self.may_be_own(&class).then_some(Input::Class(class))
    }

    fn inputs_at(&self, path: &Path, touch: &Touch, trace: &Trace) -> Vec<Input> {
        let layout = &self.checkout.layout;
        let shown = layout.project.describe(path);
        let is_own = path.ancestors().any(|folder| layout.modules.contains(folder));
        if path.starts_with(&layout.data) || (self.written.has(path) && (!is_own || layout.is_output(path))) {
            return Vec::new();
        }
        if let Some(name) = layout.roots.iter().rev().find_map(|root| path.strip_prefix(root).ok()) {
            let name = name.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            return match touch {
                Touch::Listed(_) => vec![Input::Listing(shown), Input::Resource(name)],
                _ if !path.is_file() && (path.exists() || class_name_of(&name).is_some()) => Vec::new(),
                _ => self.resource(&name).into_iter().collect(),
            };
        }
        let is_lasting = || {
            let mut foreign = SYSTEM_FOLDERS.iter().map(Path::new).chain(trace.java_home.as_deref());
            modified(path).is_some_and(|it| it < self.started) && !foreign.any(|it| path.starts_with(it))
        };
        let is_library =
            is_jar(path) && (!is_own || trace.class_path.iter().any(|it| real(layout, it) == path));
        match touch {
            _ if is_library || !(is_own || is_lasting()) => Vec::new(),
            Touch::Read(_) => vec![Input::File(shown)],
            Touch::Listed(_) => vec![Input::Listing(shown)],
            _ => is_own.then_some(Input::Presence(shown)).into_iter().collect(),
        }
    }

    /// Whether somebody else changed it while the tests ran, so that they may have seen another version.
    pub fn is_unsettled(&self, input: &Input) -> bool {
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

fn is_jar(path: &Path) -> bool {
    is_archive(&path.to_string_lossy())
}

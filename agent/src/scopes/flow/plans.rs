//! Works out where chosen values can get, when the first class of the project loads.
//!
//! The program is the selected classes of the modules on that class's class path. A module's tests see fewer callers
//! than those of a module that uses it, so each program has plans of its own. The session keeps them for its other JVMs.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::num::NonZero;
use std::path::Path;

use ducat_classfile::ClassFile;
use ducat_data::{ClassId, FlowPlan, Libraries, Record, Scope, ScopeSet, StoredClass};
use ducat_method::values::{ClassOutline, name_hash};
use ducat_program::flows::{OpenWorld, Program};
use ducat_program::with_manifest_class_path;
use ducat_project::read_classes_while;

use crate::recording::Recording;

/// A class that is in no program, as a woven one is, makes a new one. After this many, it is planned alone.
const MAX_PROGRAMS: usize = 8;

/// About 4,000 classes. Linking more would keep the tests waiting for seconds, so each class is then planned alone.
const MAX_PROGRAM_BYTES: usize = 16 << 20;

/// Fewer classes are not worth another thread.
const CLASSES_FOR_THREAD: usize = 64;

#[derive(Default)]
pub(super) struct Plans {
    known: HashMap<ClassId, FlowPlan>,
    programs: usize,
}

struct ProgramClass {
    id: ClassId,
    module: String,
    bytes: Vec<u8>,
}

impl Plans {
    /// `libraries` gives the class path of the class's loader.
    pub fn of(
        &mut self,
        class: &StoredClass,
        recording: &Recording,
        scopes: ScopeSet,
        libraries: impl FnOnce() -> Libraries,
    ) -> Option<FlowPlan> {
        let id = ClassId::of(&class.bytes);
        let follows_fields = scopes.contains(Scope::Class);
        if !self.known.contains_key(&id) && self.programs < MAX_PROGRAMS {
            self.programs += 1;
            let module = recording.config.project.module_of(&class.origin).to_owned();
            match read_program(recording, &module, libraries()) {
                Some(mut classes) => {
                    if classes.iter().all(|other| other.id != id) {
                        // It comes first, so that it takes the place of a file with its name.
                        classes.insert(0, ProgramClass { id, module, bytes: class.bytes.clone() });
                    }
                    for (class, plan) in shared_plans(&classes, recording, follows_fields) {
                        // A class that has loaded keeps its plan, since a redefinition must give it the same shadows.
                        self.known.entry(class).or_insert(plan);
                    }
                }
                None => self.programs = MAX_PROGRAMS,
            }
        }
        self.known.get(&id).cloned().or_else(|| plan_alone(&class.bytes, recording, follows_fields))
    }
}

fn plan_alone(bytes: &[u8], recording: &Recording, follows_fields: bool) -> Option<FlowPlan> {
    let file = ClassFile::parse(bytes).ok()?;
    let named = file.pool.iter().filter_map(|(index, _)| file.pool.class_name(index).ok());
    let measured = named.filter(|&name| recording.files.has_package_of_any([name].into_iter()));
    let measured: HashSet<u64> = measured.map(|name| name_hash(name)).collect();
    let world = OpenWorld { may_be_measured: &|class| measured.contains(&class), follows_fields };
    Some(world.plan(&ClassOutline::of(bytes)?))
}

/// `None` if it is larger than [`MAX_PROGRAM_BYTES`].
fn read_program(recording: &Recording, own_module: &str, libraries: Libraries) -> Option<Vec<ProgramClass>> {
    let project = &recording.config.project;
    let module_of = |path: &Path| project.module_of(&format!("{}/", project.describe(path))).to_owned();
    let class_path = with_manifest_class_path(libraries).class_path;
    let in_project = class_path.iter().filter(|entry| entry.starts_with(&project.folder));
    let modules: BTreeSet<_> = in_project.map(|entry| module_of(entry)).chain([own_module.into()]).collect();
    let mut classes = Vec::new();
    let mut size = 0;
    for root in recording.files.class_roots() {
        let module = module_of(&root);
        // What lies in no module may be meant for any.
        if !module.is_empty() && !modules.contains(&module) {
            continue;
        }
        // The end of the run reports a file that cannot be read.
        let _ = read_classes_while(project, &root, |found| {
            if ClassFile::parse(&found.bytes).is_ok_and(|file| recording.files.is_selected(file.name)) {
                size += found.bytes.len();
                classes.push(ProgramClass {
                    id: ClassId::of(&found.bytes),
                    module: module.clone(),
                    bytes: found.bytes,
                });
            }
            size <= MAX_PROGRAM_BYTES
        });
        if size > MAX_PROGRAM_BYTES {
            return None;
        }
    }
    Some(classes)
}

fn shared_plans(
    classes: &[ProgramClass],
    recording: &Recording,
    follows_fields: bool,
) -> Vec<(ClassId, FlowPlan)> {
    let ids = classes.iter().flat_map(|class| class.id.to_bytes());
    let name = ClassId::of(&ids.chain([follows_fields.into()]).collect::<Vec<u8>>());
    let mut found = Vec::new();
    // This holds the session's lock, so that only one JVM does the work.
    recording.session.share(|from_other_jvms| {
        for record in from_other_jvms {
            if let Record::FlowPlans { program, plans } = record
                && *program == name
            {
                found.clone_from(plans);
                return Vec::new();
            }
        }
        found = plan(classes, follows_fields);
        vec![Record::FlowPlans { program: name, plans: found.clone() }]
    });
    found
}

fn plan(classes: &[ProgramClass], follows_fields: bool) -> Vec<(ClassId, FlowPlan)> {
    let (outlined, outlines): (Vec<&ProgramClass>, Vec<_>) =
        classes.iter().zip(outline(classes)).filter_map(|(class, outline)| Some((class, outline?))).unzip();
    let modules: Vec<_> = outlined.iter().map(|class| class.module.as_str()).collect();
    let plans = Program::link(&outlines, &modules, follows_fields).plan_of_probes();
    outlined.iter().map(|class| class.id).zip(plans).collect()
}

/// The tests wait for this, so it uses every core. The threads are not the JVM's, and end with the work.
fn outline(classes: &[ProgramClass]) -> Vec<Option<ClassOutline>> {
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let outline_all =
        |part: &[ProgramClass]| part.iter().map(|class| ClassOutline::of(&class.bytes)).collect::<Vec<_>>();
    std::thread::scope(|scope| {
        let parts = classes.chunks(classes.len().div_ceil(cores).max(CLASSES_FOR_THREAD));
        let started: Vec<_> = parts
            .map(|part| (part, std::thread::Builder::new().spawn_scoped(scope, || outline_all(part))))
            .collect();
        let finished = started.into_iter().map(|(part, thread)| match thread {
            Ok(thread) => thread.join().unwrap_or_else(|_| part.iter().map(|_| None).collect()),
            Err(_) => outline_all(part),
        });
        finished.flatten().collect()
    })
}

//! State scope: gives each class the changes that count as definitions.
//!
//! They are worked out when a module's first class loads. By then the build has compiled the module, and the
//! JVM knows its libraries. The session keeps the result for the other JVMs.
//!
//! Analysing only what loads would save little, since the overriders of a few calls lead to most of a module.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

use ducat_collector::SharedChanges;
use ducat_data::{ClassChanges, ClassId, Libraries, Note, Record, StoredClass};
use ducat_instrumenter::{Options, Role};
use ducat_program::{ClassPath, find_changes};
use ducat_project::{ProjectExt, read_classes};
use jni::JNIEnv;

use super::{ScopeRecorder, Started};
use crate::helper_process::{self, Failure};
use crate::jvm::guarded;
use crate::jvm::jvmti::LoadingClass;
use crate::recording::Recording;

const UNFINISHED: &str = "a JVM did not record state scope for a module, since the process that analyses it ended \
    early. It may have run out of memory or disk space.";

static RECORDER: OnceLock<StateRecorder> = OnceLock::new();

struct StateRecorder {
    recording: &'static Recording,
    known: Mutex<SharedChanges>,
    /// The modules that are not tried again.
    failed: Mutex<HashSet<String>>,
}

pub(super) fn start(_: &mut JNIEnv, recording: &'static Recording) -> Started {
    let known = Mutex::new(recording.session.shared_changes());
    Ok(RECORDER.get_or_init(|| StateRecorder { recording, known, failed: Mutex::default() }))
}

impl ScopeRecorder for StateRecorder {
    fn fill_in_options(
        &self,
        env: &mut JNIEnv,
        class: &LoadingClass,
        original: &StoredClass,
        options: &mut Options,
    ) {
        if options.role == Role::Measured {
            options.changes = guarded(|| self.changes_of(env, class, original));
        }
    }
}

impl StateRecorder {
    fn changes_of(
        &self,
        env: &mut JNIEnv,
        class: &LoadingClass,
        original: &StoredClass,
    ) -> Option<ClassChanges> {
        let id = ClassId::of(&original.bytes);
        let module = self.recording.config.project.module_of(&original.origin);
        let mut known = self.known.lock().ok()?;
        if known.has(id) || self.failed.lock().ok()?.contains(module) {
            return known.get(id);
        }
        // Only one JVM does the work.
        let lock = known.lock();
        known.catch_up();
        if !known.has(id) {
            let libraries = self.recording.libraries_of(env, class.loader);
            let infer = |known: &_| self.infer_for_module(original, libraries.clone(), known);
            let outcome = match lock {
                Some(_) => helper_process::run(|| known.publish(&infer(&known)).is_ok()),
                None => Err(Failure::NotStarted),
            };
            match outcome {
                Ok(()) => known.catch_up(),
                Err(Failure::NotStarted) => {
                    let records = infer(&known);
                    let _ = known.publish(&records);
                    known.learn(records);
                }
                Err(Failure::Unfinished) => {
                    self.failed.lock().ok()?.insert(module.into());
                    self.recording.journal.warn(UNFINISHED.into());
                }
            }
        }
        known.get(id)
    }

    /// Analyses the module that a class belongs to. The records have the changes that are not known yet.
    fn infer_for_module(
        &self,
        class: &StoredClass,
        mut libraries: Libraries,
        known: &SharedChanges,
    ) -> Vec<Record> {
        let config = &self.recording.config;
        let project = &config.project;
        let is_of_module = |root: &PathBuf| {
            project.module_of(&format!("{}/", project.describe(root))) == project.module_of(&class.origin)
        };
        let (own_roots, other_roots): (Vec<_>, Vec<_>) =
            project.class_roots().into_iter().partition(is_of_module);
        let on_disk: Vec<_> =
            own_roots.iter().filter_map(|root| read_classes(project, root).ok()).flatten().collect();
        let mut own: Vec<&[u8]> = on_disk.iter().map(|found| found.bytes.as_slice()).collect();
        // A weaver may have changed it.
        if !own.contains(&class.bytes.as_slice()) {
            own.push(&class.bytes);
        }
        libraries.class_path.extend(config.class_path.iter().cloned().chain(other_roots));

        let class_path = ClassPath::new(&own, &[], &libraries);
        let findings = find_changes(&class_path, &config.overrides);
        let mut records = Vec::new();
        for (bytes, changes) in own.iter().zip(findings.classes) {
            let id = ClassId::of(bytes);
            if !known.has(id) {
                records.push(Record::Changes { class: id, changes });
            }
        }
        records.extend(findings.missing.into_iter().map(|name| Record::Note(Note::MissingClass(name))));
        records.push(Record::Libraries(class_path.libraries()));
        records
    }
}

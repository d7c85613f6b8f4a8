//! State scope: gives each class the changes that count as definitions.
//!
//! They are worked out when a module's first class loads. By then the build has compiled the module, and the
//! JVM knows its libraries. The session keeps the result for the other JVMs.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

use ducat_data::{ClassChanges, ClassId, Libraries, Note, Record, StoredClass};
use ducat_instrumenter::{Options, Role};
use ducat_program::{ClassPath, find_changes};
use ducat_project::{ProjectExt, read_classes};
use jni::JNIEnv;

use super::{ScopeRecorder, Started};
use crate::jvm::guarded;
use crate::jvm::jvmti::LoadingClass;
use crate::recording::Recording;

static RECORDER: OnceLock<StateRecorder> = OnceLock::new();

struct StateRecorder {
    recording: &'static Recording,
    known: Mutex<KnownChanges>,
}

#[derive(Default)]
struct KnownChanges(HashMap<ClassId, ClassChanges>);

pub(super) fn start(_: &mut JNIEnv, recording: &'static Recording) -> Started {
    Ok(RECORDER.get_or_init(|| StateRecorder { recording, known: Mutex::default() }))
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
        let mut known = self.known.lock().ok()?;
        if !known.has(id) {
            // This holds the session's lock, so that only one JVM does the work.
            self.recording.session.share(|from_other_jvms| {
                known.learn(from_other_jvms);
                if known.has(id) {
                    return Vec::new();
                }
                let libraries = self.recording.libraries_of(env, class.loader);
                let news = self.infer_for_module(original, libraries, &known);
                known.learn(&news);
                news
            });
        }
        known.0.get(&id).cloned()
    }

    /// Analyses the module that a class belongs to. The records have the changes that are not known yet.
    fn infer_for_module(
        &self,
        class: &StoredClass,
        mut libraries: Libraries,
        known: &KnownChanges,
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

impl KnownChanges {
    fn has(&self, class: ClassId) -> bool {
        self.0.contains_key(&class)
    }

    fn learn(&mut self, records: &[Record]) {
        for record in records {
            if let Record::Changes { class, changes } = record {
                self.0.entry(*class).or_insert_with(|| changes.clone());
            }
        }
    }
}

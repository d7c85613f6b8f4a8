//! Rewrites the project's classes as they load, and passes on what their probes report.
//!
//! A *site* is the number of one probe, which the runtime keeps a word of seen bits for. A class's *table* says what
//! each bit of each site proves: its *claims*. Tables go into the JVM's *journal*, a file. Bits that a site has not
//! seen before go into the *ring*, a file that is mapped into memory.
//!
//! A class of the project takes these steps, all inside the JVM's load hook:
//!
//! 1. [`originals`] finds the class file under which reports will show it. The probes are planned on that file.
//! 2. The [scopes](crate::scopes) fill in the instrumenter's options, and the instrumenter adds the probes. Their
//!    sites are numbered from 0.
//! 3. [`placements`] gives it sites that are unique in this JVM, writes its table to the journal, and moves its probes
//!    to those sites.
//! 4. With `--states` or `--per-test`, further rewrites follow.
//!
//! When a probe later sees new bits, the runtime calls [`Measurer::publish`] with them and its site.
//!
//! A JVM may be killed at any time. So a class's table is on disk before the class can run, and new bits are in the
//! ring before the runtime marks them as seen.
//!
//! Any thread may be in here, and each part has its own locks.

mod originals;
mod ownership;
mod placements;
mod redefinitions;
mod shortages;

use std::collections::BTreeSet;
use std::sync::{Mutex, OnceLock};

use ducat_classfile::ClassName;
use ducat_collector::Session;
use ducat_data::{AgentConfig, ClassId, Record, Scope, StoredClass};
use ducat_instrumenter::{Instrumented, Options, Role, Stage, instrument_class, read_ahead_of_time};
use jni::JNIEnv;
use jni::objects::JClass;
use jni::sys::jint;

use crate::calls::CallRecorder;
use crate::jvm::jvmti::{Jvmti, LoadingClass};
use crate::jvm::{guarded, warn};
use crate::per_test::TestRecorder;
use crate::recording::{ProbeSite, Recording};
use crate::scopes::{self, Scopes};
use crate::stacks;
use originals::Originals;
use placements::Placements;
use redefinitions::{FirstVersion, FirstVersions};

const UNMATCHED: &str = "was loaded with other code than its class file has. What that code ran is not counted. \
    Look for a stale build, or a tool that replaces methods.";

static RECORDING: OnceLock<Recording> = OnceLock::new();
static MEASURER: OnceLock<Measurer> = OnceLock::new();

pub struct Measurer {
    recording: &'static Recording,
    scopes: Scopes,
    originals: Originals,
    placements: Placements,
    first_versions: FirstVersions,
    /// The modules of the build whose class path has been written to the journal.
    described_modules: Mutex<BTreeSet<String>>,
    /// Present with `--states`.
    calls: Option<&'static CallRecorder>,
    /// Present with `--per-test`.
    tests: Option<&'static TestRecorder>,
}

impl Measurer {
    /// For when the JVM has started, and before any class of the program loads.
    pub fn start(env: &mut JNIEnv, jvmti: Jvmti, session: Session, config: AgentConfig) {
        let recording = RECORDING.get_or_init(|| Recording::new(jvmti, session, config));
        stacks::prepare(env);
        let scopes = Scopes::start(env, recording);
        let calls = CallRecorder::start(env, recording);
        let tests = TestRecorder::start(recording, scopes.clone());
        recording.sites.define_runtime(env, scopes.active());
        MEASURER.get_or_init(|| Self {
            recording,
            originals: Originals::new(recording, scopes.active()),
            placements: Placements::new(recording, scopes.clone()),
            first_versions: FirstVersions::new(recording),
            described_modules: Mutex::default(),
            scopes,
            calls,
            tests,
        });
    }

    /// `None` in a JVM that records nothing.
    pub fn get() -> Option<&'static Self> {
        MEASURER.get()
    }

    /// Whether the project has a class of this name, and it is selected.
    pub fn is_measured(&self, class: &ClassName) -> bool {
        self.recording.files.find_measured(class).is_some()
    }

    /// The bytes to load in place of a class, if any. Every class outside the boot loader comes through here.
    pub fn rewrite(&self, env: &mut JNIEnv, class: &LoadingClass) -> Option<Vec<u8>> {
        if let Some(calls) = self.calls {
            guarded(|| calls.note_constants(env, class));
        }
        let first_version = self.first_versions.of_redefined(env, class);
        let mut rewritten = self.add_probes(env, class, first_version.as_ref());
        if let Some(first_version) = first_version {
            rewritten = first_version.keep_fields(class, rewritten, &self.recording.journal);
        }
        match self.tests {
            Some(tests) => tests.add_hooks(env, class, rewritten),
            None => rewritten,
        }
    }

    /// `first_version` is present if the class is being redefined, and was measured when it loaded.
    fn add_probes(
        &self,
        env: &mut JNIEnv,
        class: &LoadingClass,
        first_version: Option<&FirstVersion>,
    ) -> Option<Vec<u8>> {
        // A JVM lets no redefinition add fields, so a class that loaded without shadows cannot get any.
        let cannot_get_shadows =
            self.scopes.active().contains(Scope::Class) && class.is_redefinition && first_version.is_none();
        match Stage::of(class.bytes) {
            // Another agent has handed back bytes that have been through here.
            Stage::Placed => None,
            // It comes from `ducat instrument`, and cannot run as it is.
            Stage::Unplaced => {
                let file = self.originals.to_instrument_anew(class).filter(|_| !cannot_get_shadows);
                let measured = file.and_then(|file| {
                    let content = file.content().to_vec();
                    self.measure(
                        env,
                        &LoadingClass { bytes: &content, ..*class },
                        originals::as_on_disk(class, file),
                    )
                });
                measured.or_else(|| self.place_preinstrumented(env, class))
            }
            Stage::Original => {
                let original = if cannot_get_shadows {
                    // Inlined code is still measured, since it needs no field in the class that holds it.
                    self.originals.with_inlined_code(env, class)
                } else {
                    self.originals.find(env, class, first_version)
                };
                let measured = original.and_then(|original| self.measure(env, class, original));
                measured.or_else(|| self.add_erasures(env, class))
            }
        }
    }

    /// Gives a class its probes. If that fails, the journal says why.
    fn measure(&self, env: &mut JNIEnv, class: &LoadingClass, original: StoredClass) -> Option<Vec<u8>> {
        let id = ClassId::of(&original.bytes);
        match self.try_to_measure(env, class, id, &original) {
            Ok(bytes) => Some(bytes),
            Err(reason) => {
                self.recording
                    .journal
                    .write(&[Record::Class(original), Record::Refused { class: id, reason }]);
                None
            }
        }
    }

    fn try_to_measure(
        &self,
        env: &mut JNIEnv,
        class: &LoadingClass,
        id: ClassId,
        original: &StoredClass,
    ) -> Result<Vec<u8>, String> {
        let role = if original.inlined_from.is_empty() { Role::Measured } else { Role::HoldsInlinedCode };
        if role == Role::Measured {
            self.note_project_class(env, class, self.recording.config.project.module_of(&original.origin));
        }
        let mut options = Options { scopes: self.scopes.active(), role, ..Options::default() };
        self.scopes.note_start_failures(&self.recording.journal);
        for scope in self.scopes.recorders() {
            scope.fill_in_options(env, class, original, &mut options);
        }
        let rewritten = (class.bytes != original.bytes).then_some(class.bytes);
        let instrumented = instrument_without_panic(&original.bytes, &Options { rewritten, ..options })?;
        for method in instrumented.unmatched_methods.iter().filter(|_| role == Role::Measured) {
            self.recording.journal.warn(format!("{}.{method} {UNMATCHED}", class.name));
        }

        let bytes = self.placements.place(env, id, Some(original), &instrumented)?;
        for scope in self.scopes.recorders() {
            scope.add_class(env, class, id, &instrumented, role);
        }
        if role == Role::Measured && !class.is_redefinition {
            self.first_versions.remember(env, class, &original.origin, &bytes);
        }
        let with_call_probes = self.calls.and_then(|calls| calls.record_calls_of(class.name, &bytes));
        Ok(with_call_probes.unwrap_or(bytes))
    }

    /// Places a class that got its probes ahead of time. It cannot run otherwise, selected or not.
    fn place_preinstrumented(&self, env: &mut JNIEnv, class: &LoadingClass) -> Option<Vec<u8>> {
        // Its file is not known, and so neither is its module. Its libraries count for the top one.
        self.note_project_class(env, class, "");
        match self.try_to_place_preinstrumented(env, class) {
            Ok(bytes) => Some(bytes),
            Err(reason) => {
                let name = class.name.internal();
                warn(format_args!("{name} cannot run: {reason}. Instrument its original again."));
                None
            }
        }
    }

    fn try_to_place_preinstrumented(
        &self,
        env: &mut JNIEnv,
        class: &LoadingClass,
    ) -> Result<Vec<u8>, String> {
        let read = read_ahead_of_time(class.bytes).map_err(|error| error.to_string())?;
        if let Some(changes) = read.changes {
            self.recording.journal.write(&[Record::Changes { class: read.original_id, changes }]);
        }
        self.placements.place(env, read.original_id, None, &read.instrumented)
    }

    /// In class scope, a class that is not measured may still write the project's fields. It must erase their shadows.
    fn add_erasures(&self, env: &mut JNIEnv, class: &LoadingClass) -> Option<Vec<u8>> {
        let instrumented = scopes::class::recorder()?.add_erasures(class)?;
        self.placements.place_unmeasured(env, ClassId::of(class.bytes), instrumented)
    }

    /// Tells the scopes that a class of the project is loading. The first of a module also records its libraries.
    fn note_project_class(&self, env: &mut JNIEnv, class: &LoadingClass, module: &str) {
        for scope in self.scopes.recorders() {
            scope.note_project_class(class.name);
        }
        if self.described_modules.lock().is_ok_and(|mut modules| modules.insert(module.into())) {
            let libraries = self.recording.libraries_of(env, class.loader);
            self.recording
                .journal
                .write(&[Record::Libraries(ducat_program::with_manifest_class_path(libraries))]);
        }
    }

    /// Records what a probe reports, and returns the bits that its site need not report again.
    fn publish(&self, env: &mut JNIEnv, site: ProbeSite, bits: u32) -> Option<u32> {
        self.recording.sites.report(env, &self.recording.journal, site, bits, || {
            for scope in self.scopes.recorders() {
                scope.write_late_claims(site, bits);
            }
        })
    }

    /// For a JVM that is ending: records what is still waiting, and marks the journal as complete.
    pub fn finish(&self, env: &mut JNIEnv) {
        if let Some(runtime) = self.recording.sites.runtime() {
            runtime.flush(env);
        }
        for scope in self.scopes.recorders() {
            scope.finish(env);
        }
        if let Some(tests) = self.tests {
            tests.finish(env);
        }
        shortages::note_any(env, self.recording);
        self.recording.journal.finish();
    }
}

/// The error is the reason that a report gives for the class.
fn instrument_without_panic(bytes: &[u8], options: &Options) -> Result<Instrumented, String> {
    match guarded(|| Some(instrument_class(bytes, options))) {
        Some(outcome) => outcome.map_err(|error| error.to_string()),
        None => Err("ducat failed while rewriting it".into()),
    }
}

/// Like all native methods it is exported by name, since `RegisterNatives` on a JDK class prints a warning on stdout.
#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_DucatRuntime_publish(
    mut env: JNIEnv,
    _: JClass,
    site: jint,
    bits: jint,
) -> jint {
    let seen = guarded(|| Measurer::get()?.publish(&mut env, ProbeSite::numbered(site as u32), bits as u32));
    // What cannot be recorded is not worth a second call either.
    seen.map_or(bits, |seen| seen as jint)
}

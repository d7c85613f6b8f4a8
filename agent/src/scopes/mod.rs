//! What the deeper scopes need at run time, one module for each.
//!
//! To add a scope, implement [`ScopeRecorder`] in a new module and name it in [`RECORDERS`]. One whose probes are all
//! in the class's site table, as path scope's are, needs nothing here.
//!
//! A recorder lives in a static of its module, where the scope's native methods find it.

pub mod class;
mod context;
mod flow;
mod relation;
mod stand_ins;
mod state;
mod threads;

use ducat_classfile::ClassName;
use ducat_data::{ClassId, Note, Scope, ScopeSet, StoredClass};
use ducat_instrumenter::{Instrumented, Options, Role};
use jni::JNIEnv;

use crate::jvm::jvmti::LoadingClass;
use crate::recording::{Journal, ProbeSite, Recording};

/// A recorder, or the note that tells the user why this JVM cannot record the scope.
type Started = Result<&'static dyn ScopeRecorder, &'static str>;

/// They start in this order, when the JVM has started.
const RECORDERS: [(Scope, Start); 5] = [
    (Scope::Flow, flow::start),
    (Scope::State, state::start),
    (Scope::Class, class::start),
    (Scope::Context, context::start),
    (Scope::Relation, relation::start),
];

type Start = fn(&mut JNIEnv, &'static Recording) -> Started;

/// The agent's part of one scope. The methods are in the order in which they come, and any thread may call them.
#[allow(unused_variables, reason = "the defaults do nothing")]
pub trait ScopeRecorder: Sync {
    /// A class of the project is loading, whether or not it will get probes.
    fn note_project_class(&self, name: &ClassName) {}

    /// Gives the instrumenter what it needs for this scope. `original` is the file that gets the probes.
    fn fill_in_options(
        &'static self,
        env: &mut JNIEnv,
        class: &LoadingClass,
        original: &StoredClass,
        options: &mut Options<'static>,
    ) {
    }

    /// A class has got new sites in this JVM. Other loaders' copies of it may share them.
    fn add_sites(&self, class: ClassId, first_site: ProbeSite, instrumented: &Instrumented) {}

    /// A loader is about to define a class with probes.
    fn add_class(
        &self,
        env: &mut JNIEnv,
        class: &LoadingClass,
        id: ClassId,
        instrumented: &Instrumented,
        role: Role,
    ) {
    }

    /// A site reports bits for the first time. If they have claims that no table had, those must go into the journal now.
    fn write_late_claims(&self, site: ProbeSite, bits: u32) {}

    /// With `--per-test`: a test has started or ended, so everything must be reported anew.
    fn cross_test_boundary(&self, env: &mut JNIEnv) {}

    /// The JVM is ending.
    fn finish(&self, env: &mut JNIEnv) {}
}

/// The scopes that this JVM records.
#[derive(Clone)]
pub struct Scopes {
    active: ScopeSet,
    recorders: Vec<&'static dyn ScopeRecorder>,
    /// A note for each scope that was asked for and could not start.
    failures: Vec<&'static str>,
}

impl Scopes {
    pub fn start(env: &mut JNIEnv, recording: &'static Recording) -> Self {
        let mut scopes =
            Self { active: recording.config.scopes, recorders: Vec::new(), failures: Vec::new() };
        for (scope, start) in RECORDERS {
            if !scopes.active.contains(scope) {
                continue;
            }
            match start(env, recording) {
                Ok(recorder) => scopes.recorders.push(recorder),
                Err(note) => {
                    scopes.active.remove(scope);
                    scopes.failures.push(note);
                }
            }
        }
        scopes
    }

    pub fn active(&self) -> ScopeSet {
        self.active
    }

    pub fn recorders(&self) -> impl Iterator<Item = &'static dyn ScopeRecorder> {
        self.recorders.iter().copied()
    }

    /// Makes the run incomplete if a scope could not start. That matters only once a class is measured.
    pub fn note_start_failures(&self, journal: &Journal) {
        for &note in &self.failures {
            journal.note_once(note, || Note::Incomplete(note.into()));
        }
    }
}

//! `--per-test`: tells tests apart, by calls that the agent puts into the dispatchers of test frameworks.
//!
//! A listener would have to be on the tests' class path, which ducat does not control.
//!
//! The [hooks] give [events]. Each start and end of a test is a boundary in the journal, which has the probes that
//! were hit since the one before. Apart from that, the [trace] has what each test class depends on.

mod declared;
mod events;
mod hooks;
mod names;
mod open_tests;
mod runners;
mod running;
mod trace;

use std::sync::{Mutex, OnceLock};

use ducat_data::{Record, TestBoundary};
use jni::JNIEnv;
use jni::objects::{JClass, JObject};
use jni::sys::jint;

use crate::jvm::guarded;
use crate::jvm::jvmti::LoadingClass;
use crate::jvm::runtime::{RuntimeClass, runtime_class};
use crate::recording::Recording;
use crate::scopes::Scopes;
use events::{HookArguments, TestEvent};
use hooks::Hook;
use open_tests::OpenTests;
use trace::TraceRecorder;

static RECORDER: OnceLock<TestRecorder> = OnceLock::new();

pub struct TestRecorder {
    recording: &'static Recording,
    scopes: Scopes,
    trace: &'static TraceRecorder,
    /// Its lock keeps the journal in the order of events.
    open_tests: Mutex<OpenTests>,
    /// Whether the class that hooks call could be defined, once a hook has needed it.
    has_runtime: OnceLock<bool>,
}

impl TestRecorder {
    /// `None` unless the run tells tests apart.
    pub fn start(recording: &'static Recording, scopes: Scopes) -> Option<&'static Self> {
        if !recording.config.per_test {
            return None;
        }
        let trace = TraceRecorder::start(recording);
        let recorder =
            Self { recording, scopes, trace, open_tests: Mutex::default(), has_runtime: OnceLock::new() };
        Some(RECORDER.get_or_init(|| recorder))
    }

    /// The last rewrites of a class. `probed` is what the earlier ones have made of it, and the result includes that.
    pub fn add_hooks(
        &self,
        env: &mut JNIEnv,
        class: &LoadingClass,
        probed: Option<Vec<u8>>,
    ) -> Option<Vec<u8>> {
        let traced = guarded(|| self.trace.rewrite(env, class, probed.as_deref())).or(probed);
        let Some(hooked) = hooks::add(class.name, traced.as_deref().unwrap_or(class.bytes)) else {
            return traced;
        };
        let has_runtime =
            *self.has_runtime.get_or_init(|| RuntimeClass::define(env, runtime_class!("DucatTests")).is_ok());
        if has_runtime { Some(hooked) } else { traced }
    }

    fn follow(&self, env: &mut JNIEnv, event: TestEvent) {
        self.trace.follow_test(env, &event);
        if event.is_test
            && let Ok(mut open_tests) = self.open_tests.lock()
        {
            let boundaries = open_tests.follow(env, event);
            self.cross(env, boundaries);
        }
    }

    fn cross(&self, env: &mut JNIEnv, boundaries: Vec<TestBoundary>) {
        for boundary in boundaries {
            let hits = self.recording.sites.take_hits_of_test(env);
            self.recording.journal.write(&[Record::Boundary { hits, boundary }]);
            for scope in self.scopes.recorders() {
                scope.cross_test_boundary(env);
            }
        }
    }

    /// For a JVM that is ending, which may be inside a test.
    pub fn finish(&self, env: &mut JNIEnv) {
        if let Ok(mut open_tests) = self.open_tests.lock() {
            self.cross(env, open_tests.abandon_all());
        }
        self.trace.finish(env);
    }
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_DucatTests_signal(
    mut env: JNIEnv,
    _: JClass,
    hook: jint,
    dispatcher: JObject,
    test: JObject,
    result: JObject,
) {
    if dispatcher.is_null() || test.is_null() || result.is_null() {
        return;
    }
    let arguments = HookArguments { dispatcher: &dispatcher, test: &test, result: &result };
    guarded(|| {
        if let Some(recorder) = RECORDER.get()
            && let Some(hook) = Hook::numbered(hook)
            && let Some(event) = TestEvent::read(&mut env, hook, arguments)
        {
            recorder.follow(&mut env, event);
        }
    });
}

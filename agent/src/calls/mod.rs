//! `run --states`: records the calls on the objects of watched classes, from which state machines are made.

mod privacy;
mod watched;

use std::collections::HashSet;
use std::fs;
use std::sync::{Mutex, OnceLock};
use std::time::SystemTime;

use ducat_classfile::ClassName;
use ducat_data::{ARGUMENT_CLASS, Note, ObservedCall, Record};
use ducat_instrumenter::{MethodSignature, RecordedCalls, record_calls};
use jni::JNIEnv;
use jni::objects::{JClass, JString};
use jni::sys::{jint, jlong};

use crate::jvm::jvmti::LoadingClass;
use crate::jvm::runtime::{RuntimeClass, runtime_class};
use crate::jvm::{guarded, locations, objects};
use crate::recording::Recording;
use privacy::Censor;
use watched::{Role, WatchedClasses};

/// The different calls that one JVM records on the named classes. Those on their arguments may be as many again.
const MAX_CALLS: usize = 200_000;

const RUNTIME: [&[u8]; 7] = [
    runtime_class!("DucatStateModel"),
    runtime_class!("DucatStateModel$1"),
    runtime_class!("DucatShape"),
    runtime_class!("DucatLiterals"),
    runtime_class!("DucatStates"),
    runtime_class!("DucatStates$Call"),
    runtime_class!("DucatHits"),
];

static RECORDER: OnceLock<CallRecorder> = OnceLock::new();

pub struct CallRecorder {
    recording: &'static Recording,
    started: SystemTime,
    /// Found when the project's first class loads, since the build may have to compile it.
    classes: OnceLock<WatchedClasses>,
    /// By number.
    methods: Mutex<Vec<MethodSignature>>,
    recorded: Mutex<HashSet<ObservedCall>>,
    recorded_on_arguments: Mutex<HashSet<ObservedCall>>,
    censor: Mutex<Censor>,
}

impl CallRecorder {
    /// `None` if no class is watched. The explorer watches none, but needs the same runtime.
    pub fn start(env: &mut JNIEnv, recording: &'static Recording) -> Option<&'static Self> {
        let config = &recording.config;
        if config.watched.is_empty() && !config.is_explorer {
            return None;
        }
        for class in RUNTIME {
            RuntimeClass::define(env, class).ok()?;
        }
        if config.watched.is_empty() {
            return None;
        }
        Some(RECORDER.get_or_init(|| Self {
            recording,
            started: SystemTime::now(),
            classes: OnceLock::new(),
            methods: Mutex::default(),
            recorded: Mutex::default(),
            recorded_on_arguments: Mutex::default(),
            censor: Mutex::default(),
        }))
    }

    /// Notes the constants of a class that is the project's or a test's. Only such texts are stored as arguments.
    pub fn note_constants(&self, env: &mut JNIEnv, class: &LoadingClass) {
        let mut files: Vec<_> =
            self.recording.files.find(class.name).into_iter().map(|file| file.bytes).collect();
        if files.is_empty() {
            files.extend(self.read_from_folder(env, class));
        }
        if let Ok(mut censor) = self.censor.lock() {
            for bytes in files {
                censor.constants.add_class(&bytes);
            }
        }
    }

    /// The file of a class that comes from a folder, unless it is new: a test may have compiled any text into it.
    fn read_from_folder(&self, env: &mut JNIEnv, class: &LoadingClass) -> Option<Vec<u8>> {
        let folder = locations::code_location(env, class.protection_domain).ok()?.file();
        let path = folder.join(format!("{}.class", class.name.internal()));
        let is_new = fs::metadata(&path).ok()?.modified().ok()? > self.started;
        if is_new { None } else { fs::read(path).ok() }
    }

    /// Rewrites a class that has all its probes, if it is watched or inherited from.
    pub fn record_calls_of(&self, class: &ClassName, bytes: &[u8]) -> Option<Vec<u8>> {
        let name = class.dotted();
        let classes = self.classes.get_or_init(|| WatchedClasses::find(&self.recording.config));
        if !classes.with_supertypes.contains(&name) {
            return None;
        }
        let recorded = match classes.role_of(&name) {
            Role::Named | Role::Argument => RecordedCalls::All,
            Role::Unwatched => RecordedCalls::InstanceMethods,
        };
        let mut methods = self.methods.lock().ok()?;
        let Some(rewritten) = guarded(|| record_calls(bytes, recorded, methods.len()).ok()) else {
            self.warn_of_no_room(&name);
            return None;
        };
        for method in &rewritten.methods_without_room {
            self.warn_of_no_room(&format!("{name}.{method}"));
        }
        methods.extend(rewritten.methods);
        Some(rewritten.bytes)
    }

    fn warn_of_no_room(&self, code: &str) {
        self.recording
            .journal
            .warn(format!("{code} has no room for probes, so --states does not see its calls."));
    }

    fn add_call(&self, mut call: ObservedCall) {
        let is_named = self.role_of(&call.class) == Role::Named;
        let recorded = if is_named { &self.recorded } else { &self.recorded_on_arguments };
        let Ok(mut recorded) = recorded.lock() else { return };
        if recorded.len() == MAX_CALLS {
            // A machine counts the states that it cannot rebuild for want of an argument.
            if is_named {
                self.note_missed_calls();
            }
            return;
        }
        if !is_named {
            call.class.insert(0, ARGUMENT_CLASS);
        }
        let Ok(mut censor) = self.censor.lock() else { return };
        censor.apply(&mut call);
        drop(censor);
        if recorded.insert(call.clone()) {
            self.recording.journal.write(&[Record::Calls(vec![call])]);
        }
    }

    fn role_of(&self, class: &str) -> Role {
        self.classes.get().map_or(Role::Unwatched, |classes| classes.role_of(class))
    }

    fn note_missed_calls(&self) {
        self.recording.journal.note_once("calls", || {
            Note::Warning(format!(
                "--states missed some calls: a JVM passed {MAX_CALLS} different ones, or its objects were too large. Run fewer tests."
            ))
        });
    }
}

/// `None` for null.
fn text_of(env: &mut JNIEnv, string: &JString) -> Option<String> {
    // SAFETY: the native methods declare their parameters as strings.
    unsafe { objects::string(env, string) }.ok()
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_DucatStates_findRole(mut env: JNIEnv, _: JClass, class: JString) -> jint {
    guarded(|| Some(RECORDER.get()?.role_of(&text_of(&mut env, &class)?))).unwrap_or(Role::Unwatched) as jint
}

/// A shape is 0 where there is no object, as before a constructor.
#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_DucatStates_publish(
    mut env: JNIEnv,
    _: JClass,
    method: jint,
    class: JString,
    shape_before: jlong,
    shape_after: jlong,
    arguments: JString,
    thrown: JString,
) {
    let Some(recorder) = RECORDER.get() else { return };
    let shape = |hash: jlong| (hash != 0).then_some(hash as u64);
    let mut read_call = || {
        let MethodSignature { name, descriptor } =
            recorder.methods.lock().ok()?.get(method as usize)?.clone();
        Some(ObservedCall {
            class: text_of(&mut env, &class)?,
            before: shape(shape_before),
            method: name,
            descriptor,
            arguments: text_of(&mut env, &arguments)?.lines().map(String::from).collect(),
            thrown: text_of(&mut env, &thrown),
            after: shape(shape_after),
        })
    };
    guarded(|| {
        if let Some(call) = read_call() {
            recorder.add_call(call);
        }
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_DucatStates_giveUp(_: JNIEnv, _: JClass) {
    if let Some(recorder) = RECORDER.get() {
        guarded(|| recorder.note_missed_calls());
    }
}

//! `run --states`: records the calls on the objects of watched classes, from which state machines are made.

mod privacy;

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::sync::{Mutex, OnceLock};
use std::time::SystemTime;

use ducat_classfile::{ClassName, ClassSet, Hierarchy};
use ducat_data::{AgentConfig, Note, ObservedCall, Record};
use ducat_instrumenter::{MethodSignature, RecordedCalls, record_calls};
use ducat_project::{ProjectExt, may_name, read_classes};
use jni::JNIEnv;
use jni::objects::{JClass, JString};
use jni::sys::{jboolean, jint, jlong};

use crate::jvm::jvmti::LoadingClass;
use crate::jvm::runtime::{RuntimeClass, runtime_class};
use crate::jvm::{guarded, locations, objects};
use crate::recording::Recording;
use privacy::Censor;

/// The different calls that one JVM records.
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
    censor: Mutex<Censor>,
}

/// By their dotted names.
struct WatchedClasses {
    watched: BTreeSet<String>,
    /// The watched classes, and the project's classes that they inherit from.
    with_supertypes: BTreeSet<String>,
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
        let recorded =
            if classes.watched.contains(&name) { RecordedCalls::All } else { RecordedCalls::InstanceMethods };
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
        let Ok(mut recorded) = self.recorded.lock() else { return };
        if recorded.len() == MAX_CALLS {
            return self.note_missed_calls();
        }
        let Ok(mut censor) = self.censor.lock() else { return };
        censor.apply(&mut call);
        drop(censor);
        if recorded.insert(call.clone()) {
            self.recording.journal.write(&[Record::Calls(vec![call])]);
        }
    }

    fn note_missed_calls(&self) {
        self.recording.journal.note_once("calls", || {
            Note::Warning(format!(
                "--states missed some calls: a JVM passed {MAX_CALLS} different ones, or its objects were too large. Run fewer tests."
            ))
        });
    }
}

impl WatchedClasses {
    fn find(config: &AgentConfig) -> Self {
        let project = &config.project;
        let roots = project.class_roots();
        let files: Vec<_> =
            roots.iter().flat_map(|root| read_classes(project, root).unwrap_or_default()).collect();
        let classes = ClassSet::parse(files.iter().map(|file| file.bytes.as_slice()));
        let mut found = Self { watched: BTreeSet::new(), with_supertypes: BTreeSet::new() };
        for class in classes.iter() {
            let name = class.name.dotted();
            if config.watched.iter().any(|asked| may_name(asked, &name)) {
                let ancestors = classes.ancestors(class.name);
                let in_project = ancestors.into_iter().filter(|ancestor| classes.get(ancestor).is_some());
                found.with_supertypes.extend(in_project.map(ClassName::dotted));
                found.watched.insert(name);
            }
        }
        found
    }
}

/// `None` for null.
fn text_of(env: &mut JNIEnv, string: &JString) -> Option<String> {
    // SAFETY: the native methods declare their parameters as strings.
    unsafe { objects::string(env, string) }.ok()
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_DucatStates_watches(
    mut env: JNIEnv,
    _: JClass,
    class: JString,
) -> jboolean {
    guarded(|| RECORDER.get()?.classes.get()?.watched.get(&text_of(&mut env, &class)?)).is_some().into()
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

//! State machines: records the calls on the objects of watched classes.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::sync::{Mutex, OnceLock};
use std::time::SystemTime;

use ducat_classfile::{ClassFile, display, dotted};
use ducat_collector::{Note, Record, SeenCall};
use ducat_instrumenter::with_calls;
use ducat_project::{Project, ProjectExt, may_name, read_classes};
use jni_sys::{JNIEnv, jboolean, jclass, jint, jlong, jobject};

use super::privacy::Censor;
use super::{Loading, Measurer};
use crate::jni::{Jni, Object};
use crate::ownership::file_of;
use crate::{MEASURER, guarded};

/// The different calls that one JVM records.
const MAX_CALLS: usize = 200_000;

macro_rules! runtime_classes {
    ($($name:literal),*) => { [$(include_bytes!(concat!(env!("OUT_DIR"), "/java/lang/Ducat", $name, ".class"))),*] };
}

const RUNTIME: [&[u8]; 7] =
    runtime_classes!("Anatomy", "Anatomy$1", "Shape", "Literals", "States", "States$Call", "Hits");

static HAS_RUNTIME: OnceLock<bool> = OnceLock::new();

pub(super) struct Calls {
    /// As the user named them.
    asked: Vec<String>,
    /// Found when the project's first class loads, since the build may have to compile it.
    classes: OnceLock<Classes>,
    /// The name and the descriptor of each method, by its number.
    methods: Mutex<Vec<[String; 2]>>,
    seen: Mutex<HashSet<SeenCall>>,
    censor: Mutex<Censor>,
    started: SystemTime,
}

/// By their dotted names.
struct Classes {
    watched: BTreeSet<String>,
    /// Those, and all that they inherit from.
    probed: BTreeSet<String>,
}

/// The explorer needs it too.
pub(super) fn define_runtime(jni: Jni) {
    HAS_RUNTIME.get_or_init(|| RUNTIME.iter().all(|class| jni.define_boot_class(class).is_some()));
}

impl Calls {
    pub fn of(asked: Vec<String>) -> Self {
        Self {
            asked,
            classes: OnceLock::new(),
            methods: Mutex::default(),
            seen: Mutex::default(),
            censor: Mutex::default(),
            started: SystemTime::now(),
        }
    }
}

impl Classes {
    fn of(project: &Project, asked: &[String]) -> Self {
        let mut supertypes = HashMap::<_, Vec<_>>::new();
        for found in
            project.class_roots().iter().flat_map(|root| read_classes(project, root).unwrap_or_default())
        {
            if let Ok(class) = ClassFile::parse(&found.bytes) {
                let above = class.interfaces.iter().chain([&class.super_name]);
                supertypes.insert(dotted(class.name), above.map(|name| dotted(name)).collect());
            }
        }
        let watched = supertypes.keys().filter(|class| asked.iter().any(|name| may_name(name, class)));
        let watched = BTreeSet::from_iter(watched.cloned());
        let mut probed = BTreeSet::new();
        let mut open = Vec::from_iter(&watched);
        while let Some(class) = open.pop() {
            open.extend(supertypes.get(class).filter(|_| probed.insert(class.clone())).into_iter().flatten());
        }
        Self { watched, probed }
    }
}

impl Measurer {
    /// Notes the constants of a class that is the project's or a test's.
    pub(super) fn add_constants(&self, loading: &Loading) -> Option<()> {
        let calls = self.calls.as_ref()?;
        let name = display(loading.name.or_else(|| Some(ClassFile::parse(loading.bytes).ok()?.name))?);
        let of_project = self.index.lock().ok()?.find(&name);
        let mut files = Vec::from_iter(of_project.into_iter().map(|file| file.bytes));
        if files.is_empty() {
            let folder = file_of(&loading.jni.code_location(loading.protection_domain?)?);
            let path = Path::new(&folder).join(format!("{name}.class"));
            // A test may have compiled a class with any text in it.
            if fs::metadata(&path).ok()?.modified().ok()? <= calls.started {
                files.push(fs::read(path).ok()?);
            }
        }
        let mut censor = calls.censor.lock().ok()?;
        for bytes in files {
            censor.constants.add_class(&bytes);
        }
        Some(())
    }

    /// `bytes` have all other probes.
    pub(super) fn with_calls(&self, name: &str, bytes: &[u8]) -> Option<Vec<u8>> {
        let calls = self.calls.as_ref().filter(|_| HAS_RUNTIME.get() == Some(&true))?;
        let name = name.replace('/', ".");
        let classes = calls.classes.get_or_init(|| Classes::of(&self.project, &calls.asked));
        let is_watched = classes.watched.contains(classes.probed.get(&name)?);
        let mut methods = calls.methods.lock().ok()?;
        let probed = guarded(|| with_calls(bytes, methods.len(), is_watched).ok());
        let blind = probed.as_ref().map_or(vec![name.clone()], |it| {
            it.blind_methods.iter().map(|method| format!("{name}.{method}")).collect()
        });
        for code in blind {
            let warning = format!("{code} has no room for probes, so --states does not see its calls.");
            self.write(&[Record::Note(Note::Warning(warning))]);
        }
        probed.map(|probed| {
            methods.extend(probed.methods);
            probed.bytes
        })
    }

    fn add_call(&self, mut call: SeenCall) -> Option<()> {
        let calls = self.calls.as_ref()?;
        let mut seen = calls.seen.lock().ok()?;
        if seen.len() == MAX_CALLS {
            self.note_missed_calls();
            return None;
        }
        calls.censor.lock().ok()?.apply(&mut call);
        if seen.insert(call.clone()) {
            self.write(&[Record::Calls(vec![call])]);
        }
        Some(())
    }

    fn note_missed_calls(&self) {
        self.note("calls", || {
            Note::Warning(format!(
                "--states missed some calls: a JVM passed {MAX_CALLS} different ones, or its objects were too large. Run fewer tests."
            ))
        });
    }
}

fn measurer() -> Option<&'static Measurer> {
    MEASURER.get()?.as_ref()
}

/// # Safety
/// Only a JVM calls this.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_java_lang_DucatStates_watches(
    env: *mut JNIEnv,
    _: jclass,
    class: jobject,
) -> jboolean {
    // SAFETY: `env` is this thread's, and the reference is a string, for the length of the call.
    let name = || unsafe { Jni::new(env).string(Object::new(class)?) };
    guarded(|| measurer()?.calls.as_ref()?.classes.get()?.watched.get(&name()?)).is_some()
}

/// # Safety
/// Only a JVM calls this.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_java_lang_DucatStates_publish(
    env: *mut JNIEnv,
    _: jclass,
    method: jint,
    class: jobject,
    before: jlong,
    after: jlong,
    arguments: jobject,
    thrown: jobject,
) {
    // SAFETY: `env` is this thread's, and each reference is a string or null, for the length of the call.
    let text = |string| unsafe { Jni::new(env).string(Object::new(string)?) };
    let shape = |hash: jlong| (hash != 0).then_some(hash as u64);
    guarded(|| {
        let [method, descriptor] =
            measurer()?.calls.as_ref()?.methods.lock().ok()?.get(method as usize)?.clone();
        measurer()?.add_call(SeenCall {
            class: text(class)?,
            before: shape(before),
            method,
            descriptor,
            arguments: text(arguments)?.lines().map(String::from).collect(),
            thrown: text(thrown),
            after: shape(after),
        })
    });
}

#[unsafe(no_mangle)]
pub extern "system" fn Java_java_lang_DucatStates_giveUp(_: *mut JNIEnv, _: jclass) {
    guarded(|| measurer().map(Measurer::note_missed_calls));
}

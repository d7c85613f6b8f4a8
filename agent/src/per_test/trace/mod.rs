//! Records what each test class depends on: methods, in test code too, files, resources and libraries.
//!
//! Probes for coverage will not do for this. Tests, generated methods and excluded classes have none. So each method
//! gets [a flag](probes), and [the JDK](jdk) and [Spring](spring) get hooks. [`segments`] shares out what these report.

mod jdk;
mod probes;
mod scanners;
mod segments;
mod spring;
mod tracer;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::thread;
use std::time::SystemTime;

use ducat_classfile::{ClassFile, display};
use ducat_data::{ClassId, Record, RuntimeAccess, TracedClass};
use jni::JNIEnv;
use jni::objects::{JClass, JObject};
use jni::sys::jint;
use memchr::memmem;

use super::declared::DeclaredTexts;
use super::events::TestEvent;
use crate::jvm::jvmti::LoadingClass;
use crate::jvm::locations::{self, UrlPath};
use crate::jvm::runtime::{RuntimeClass, runtime_class};
use crate::jvm::{self, guarded};
use crate::recording::Recording;
use scanners::Scanners;
use segments::TraceBuilder;
use spring::ContextStep;
use tracer::Tracer;

const FRAMEWORKS: [&[u8]; 2] = [b"org/junit/", b"org/testng/"];

static RECORDER: OnceLock<TraceRecorder> = OnceLock::new();

pub struct TraceRecorder {
    recording: &'static Recording,
    scanners: Scanners,
    /// Made when the first class of a test framework or of the project loads. `None` inside if the JVM refuses.
    tracer: OnceLock<Option<Mutex<Tracer>>>,
    /// Where classes have come from since then.
    locations: Mutex<HashMap<UrlPath, Location>>,
}

#[derive(Clone)]
enum Location {
    Folder(PathBuf),
    /// A jar in the output of the project's build.
    OwnJar,
    Library,
}

impl TraceRecorder {
    pub fn start(recording: &'static Recording) -> &'static Self {
        let scanners = Scanners::default();
        RECORDER.get_or_init(|| Self {
            recording,
            scanners,
            tracer: OnceLock::new(),
            locations: Mutex::default(),
        })
    }

    /// No Java code may run while this is held, since the JDK's hooks need it too.
    fn tracer(&self) -> Option<MutexGuard<'_, Tracer>> {
        self.tracer.get()?.as_ref()?.lock().ok()
    }

    fn start_tracer(&self, env: &mut JNIEnv) -> jvm::Result<Tracer> {
        let runtime = RuntimeClass::define(env, runtime_class!("DucatTrace"))?;
        runtime.call(env, "link")?;
        let flags = runtime.int_array(env, "RAN")?;
        jdk::install(env)?;
        let jvmti = self.recording.jvmti;
        let mut builder = TraceBuilder::default();
        builder.trace.is_build_tool = self.recording.is_build_tool;
        builder.trace.java_home = jvmti.system_property(c"java.home").map(PathBuf::from);
        for property in [c"java.class.path", c"jdk.module.path"] {
            builder.trace.class_path.extend(jvmti.path_property(property));
        }
        Ok(Tracer::new(builder, flags))
    }

    /// The class with a probe in each method if it is the project's or a test's, or with Spring's hooks.
    ///
    /// `probed` is what earlier rewrites have made of it.
    pub fn rewrite(&self, env: &mut JNIEnv, class: &LoadingClass, probed: Option<&[u8]>) -> Option<Vec<u8>> {
        let is_framework = FRAMEWORKS.iter().any(|package| class.name.as_bytes().starts_with(package));
        // A build tool matters only once it runs tests itself.
        if self.recording.is_build_tool && !is_framework && probed.is_none() && self.tracer.get().is_none() {
            return None;
        }
        let url = locations::code_location(env, class.protection_domain).ok();
        let location = url.as_ref().map(|url| self.location_at(url));
        let file = format!("{}.class", class.name.internal());
        let is_own = probed.is_some() || self.is_own(class, &file, location.as_ref());
        if is_own {
            DeclaredTexts::learn_own_class(class.name, class.bytes);
        } else {
            DeclaredTexts::learn_library_class(class.name, class.bytes);
        }
        self.scanners.notice(class.name);
        if is_own || is_framework {
            self.tracer.get_or_init(|| self.start_tracer(env).ok().map(Mutex::new));
        }

        self.tracer()?.builder.note_definition(thread::current().id(), &file);
        let source = url
            .as_ref()
            .filter(|_| is_own)
            .and_then(|url| self.recording.files.source_of(class.name, class.bytes, &url.file()));
        if let Some((url, location)) = url.zip(location) {
            self.note_location(url, location);
        }

        let bytes = probed.unwrap_or(class.bytes);
        // Another agent may redefine a class from the bytes that it was shown.
        let is_traced_already = || memmem::find(bytes, probes::RUNTIME.as_bytes()).is_some();
        if is_own {
            // Another agent's probes must not make the class look recompiled.
            let id = ClassId::of(source.as_ref().map_or(class.bytes, |file| &file.bytes));
            if is_traced_already() { None } else { self.add_probes(bytes, id) }
        } else {
            let hooked = spring::add_hooks(class.name, bytes)?;
            if is_traced_already() { None } else { Some(hooked) }
        }
    }

    fn location_at(&self, url: &UrlPath) -> Location {
        if let Some(known) = self.locations.lock().ok().and_then(|locations| locations.get(url).cloned()) {
            return known;
        }
        let path = url.file();
        let is_output = |folder: &Path| folder.ends_with("target") || folder.ends_with("build/libs");
        if path.is_dir() {
            Location::Folder(path)
        } else if path.starts_with(&self.recording.config.project.folder)
            && path.parent().is_some_and(is_output)
        {
            Location::OwnJar
        } else {
            Location::Library
        }
    }

    /// Puts a new location on the trace's class path.
    fn note_location(&self, url: UrlPath, location: Location) {
        if let Ok(mut locations) = self.locations.lock()
            && !locations.contains_key(&url)
            && let Some(mut tracer) = self.tracer()
        {
            tracer.builder.trace.class_path.insert(url.file());
            locations.insert(url, location);
        }
    }

    /// Whether a class is the project's or a test's. `file` is the path that it would have in a folder.
    fn is_own(&self, class: &LoadingClass, file: &str, location: Option<&Location>) -> bool {
        match location {
            // A generated class has the location of the one that it was made for.
            Some(Location::Folder(folder)) => folder.join(file).is_file(),
            Some(Location::OwnJar) => true,
            Some(Location::Library) | None => {
                !self.recording.is_build_tool && !self.recording.files.find(class.name).is_empty()
            }
        }
    }

    fn add_probes(&self, bytes: &[u8], id: ClassId) -> Option<Vec<u8>> {
        let class = ClassFile::parse(bytes).ok()?;
        let name = class.name.dotted();
        let methods = class.methods.iter();
        let methods =
            methods.map(|method| format!("{}{}", display(method.name), display(method.descriptor))).collect();
        // All its methods count as unseen until they have their probes, which a failure may prevent.
        let blind = (0..class.methods.len() as u16).collect();

        let mut tracer = self.tracer()?;
        tracer.builder.note_access(thread::current().id(), RuntimeAccess::Loaded(name.clone()));
        let first_number = tracer.number_methods(class.methods.len());
        let classes = &mut tracer.builder.trace.classes;
        let index = classes.len();
        classes.push(TracedClass { name, id, loaded: SystemTime::now(), methods, blind });
        drop(tracer);

        let probed = probes::add(&class, first_number);
        self.tracer()?.builder.trace.classes[index].blind = probed.methods_without_probe;
        Some(probed.bytes)
    }

    /// Takes what a hook of the JDK or of Spring reports.
    fn follow_hook(&self, env: &mut JNIEnv, hook: jint, subject: &JObject) {
        if let Some(step) = ContextStep::numbered(hook) {
            if let Some(mut tracer) = self.tracer() {
                tracer.follow_context(env, step, subject);
            }
            return;
        }
        if !matches!(self.tracer.get(), Some(Some(_))) {
            return;
        }
        let jvmti = self.recording.jvmti;
        let Some(mut access) = jdk::read(env, jvmti, hook, subject) else { return };
        if let RuntimeAccess::Read(path) = &access
            && path.extension().is_some_and(|extension| extension == "feature")
        {
            DeclaredTexts::learn_titles(path);
        }
        let is_scan = self.scanners.is_scan(env, jvmti, &access);
        let Some(mut tracer) = self.tracer() else { return };
        if is_scan {
            access = scanners::as_scan(access, &tracer.builder.trace.class_path);
        }
        tracer.builder.note_access(thread::current().id(), access);
    }

    pub fn follow_test(&self, env: &mut JNIEnv, event: &TestEvent) {
        if let Some(mut tracer) = self.tracer() {
            tracer.follow_test(env, event);
        }
    }

    /// Writes the trace, without the texts that may be private.
    pub fn finish(&self, env: &mut JNIEnv) {
        let Some(mut tracer) = self.tracer() else { return };
        tracer.finish(env);
        let mut trace = tracer.builder.trace.clone();
        let test_classes = tracer.builder.runs.clone();
        drop(tracer);

        trace.class_path.retain(|entry| entry.exists());
        let declared = DeclaredTexts::lock();
        for access in &mut trace.touches {
            declared.mask_access(access);
        }
        drop(declared);
        self.recording.journal.write(&[Record::Trace(trace), Record::TestClasses(test_classes)]);
    }
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_DucatTrace_access(
    mut env: JNIEnv,
    _: JClass,
    hook: jint,
    subject: JObject,
) {
    if let Some(recorder) = RECORDER.get()
        && !subject.is_null()
    {
        guarded(|| recorder.follow_hook(&mut env, hook, &subject));
    }
}

/// A static initialiser starts if `starts` is 1, and returns if it is 0.
#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_DucatTrace_initialiser(
    mut env: JNIEnv,
    _: JClass,
    method: jint,
    starts: jint,
) {
    guarded(|| {
        let Ok(method) = u32::try_from(method) else { return };
        let Some(mut tracer) = RECORDER.get().and_then(TraceRecorder::tracer) else { return };
        tracer.end_stretch(&mut env);
        if starts == 0 {
            tracer.builder.end_initialiser(thread::current().id(), method);
        } else {
            tracer.builder.start_initialiser(thread::current().id(), method);
        }
    });
}

//! Records what each test class uses: methods, in test code too, files, resources and libraries.
//!
//! Probes for coverage will not do for this. Tests, generated methods and excluded classes have none.

mod jdk;
mod ledger;
mod probes;
mod scanners;
mod spring;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::thread::{self, ThreadId};
use std::time::SystemTime;

use ducat_classfile::{ClassFile, display, dotted};
use ducat_collector::{Footprint, Record, TestOutcome, Touch, WatchedClass};
use ducat_instrumenter::ClassId;
use jni_sys::jint;
use memchr::memmem;
use roaring::RoaringBitmap;

use super::declared::Declared;
use super::events::{Change, Event};
use super::names::Identity;
use super::runners::Runners;
use crate::jni::{Global, Ints, Jni, Object, Weak};
use crate::jvmti::Jvmti;
use crate::measurer::Loading;
use crate::ownership::file_of;
use ledger::Ledger;
use scanners::Scanners;
use spring::Step;

const RUNTIME: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/java/lang/DucatUses.class"));
const FRAMEWORKS: [&[u8]; 2] = [b"org/junit/", b"org/testng/"];

/// A test, or a container of tests, that is running.
struct Scope {
    key: String,
    part: usize,
    thread: ThreadId,
    dispatcher: Option<Global>,
}

struct State {
    jvmti: Jvmti,
    /// The runtime's flags, and room to copy those that are in use.
    flags: Ints,
    copy: Vec<jint>,
    ledger: Ledger,
    scopes: Vec<Scope>,
    /// Spring's application contexts, each with the part that built it.
    contexts: Vec<(Weak, usize)>,
    /// For the path in each URL that classes have come from: the folder, or whether the project may have built it.
    locations: HashMap<String, Result<PathBuf, bool>>,
}

pub struct Uses {
    project_folder: PathBuf,
    is_build_tool: bool,
    scanners: Scanners,
    /// Made when the first class of a test framework or of the project loads. `None` if the JVM refuses.
    state: OnceLock<Option<Mutex<State>>>,
}

impl Uses {
    pub fn new(project_folder: PathBuf, is_build_tool: bool) -> Self {
        Self { project_folder, is_build_tool, scanners: Scanners::default(), state: OnceLock::new() }
    }

    fn with<T>(&self, work: impl FnOnce(&mut State) -> Option<T>) -> Option<T> {
        work(&mut *self.state.get()?.as_ref()?.lock().ok()?)
    }

    fn start(&self, Loading { jni, jvmti, .. }: &Loading) -> Option<Mutex<State>> {
        let runtime = jni.define_boot_class(RUNTIME)?;
        jni.call(runtime, c"link")?;
        let flags = jni.static_ints(runtime, c"RAN")?;
        jdk::install(*jni)?;
        let mut ledger = Ledger::default();
        ledger.trace.is_build_tool = self.is_build_tool;
        ledger.trace.java_home = jvmti.system_property(c"java.home").map(PathBuf::from);
        for paths in
            [c"java.class.path", c"jdk.module.path"].into_iter().filter_map(|it| jvmti.system_property(it))
        {
            ledger
                .trace
                .class_path
                .extend(std::env::split_paths(&paths).filter_map(|it| std::path::absolute(it).ok()));
        }
        let (copy, scopes, contexts, locations) = Default::default();
        Some(Mutex::new(State { jvmti: *jvmti, flags, copy, ledger, scopes, contexts, locations }))
    }

    /// The class with a probe in each method, if it is the project's or a test's. `bytes` may have other probes.
    pub fn watch(
        &self,
        loading: &Loading,
        bytes: &[u8],
        is_in_project: impl Fn(&str) -> bool,
    ) -> Option<Vec<u8>> {
        let name = loading.name.or_else(|| Some(ClassFile::parse(bytes).ok()?.name))?;
        let is_measured = !std::ptr::eq(bytes, loading.bytes);
        let is_framework = FRAMEWORKS.iter().any(|package| name.starts_with(package));
        if self.is_build_tool && !is_framework && !is_measured && self.state.get().is_none() {
            return None;
        }
        let internal_name = name;
        let name = display(name);
        let url = loading.protection_domain.and_then(|it| loading.jni.code_location(it));
        let file = format!("{name}.class");
        let known = self.with(|state| state.locations.get(url.as_ref()?).cloned());
        let place = known.or_else(|| Some(self.place_at(url.as_ref()?)));
        // A generated class has the location of the one that it was made for.
        let is_watched = is_measured
            || match &place {
                Some(Ok(folder)) => folder.join(&file).is_file(),
                Some(Err(true)) => true,
                Some(Err(false)) | None => !self.is_build_tool && is_in_project(&name),
            };
        Declared::learn_class(internal_name, loading.bytes, is_watched);
        self.scanners.notice(internal_name);
        if is_watched || is_framework {
            self.state.get_or_init(|| self.start(loading));
        }
        self.with(|state| {
            state.ledger.define(thread::current().id(), &file);
            if let Some((url, place)) = url.zip(place).filter(|(url, _)| !state.locations.contains_key(url)) {
                state.ledger.trace.class_path.insert(file_of(&url).into());
                state.locations.insert(url, place);
            }
            Some(())
        })?;
        // Another agent may redefine a class from the bytes that it was shown.
        let is_unhooked = || memmem::find(bytes, probes::RUNTIME.as_bytes()).is_none();
        if !is_watched {
            return spring::add_hooks(internal_name, bytes).filter(|_| is_unhooked());
        }
        if !is_unhooked() {
            return None;
        }
        self.add_probes(&ClassFile::parse(bytes).ok()?, ClassId::of(loading.bytes))
    }

    fn place_at(&self, url: &str) -> Result<PathBuf, bool> {
        let path = PathBuf::from(file_of(url));
        let is_output = |folder: &Path| folder.ends_with("target") || folder.ends_with("build/libs");
        let is_built_here = path.starts_with(&self.project_folder) && path.parent().is_some_and(is_output);
        if path.is_dir() { Ok(path) } else { Err(is_built_here) }
    }

    fn add_probes(&self, class: &ClassFile, id: ClassId) -> Option<Vec<u8>> {
        let methods =
            class.methods.iter().map(|it| format!("{}{}", display(it.name), display(it.descriptor)));
        let name = dotted(class.name);
        let methods = methods.collect();
        let (position, first) = self.with(|state| {
            state.ledger.touch(thread::current().id(), Touch::Loaded(name.clone()));
            // Until they have their probes, which a failure may prevent.
            let blind = (0..class.methods.len() as u16).collect();
            let classes = &mut state.ledger.trace.classes;
            let first = state.copy.len();
            classes.push(WatchedClass { name, id, loaded: SystemTime::now(), methods, blind });
            state.copy.resize(first + class.methods.len(), 0);
            Some((classes.len() - 1, first as u32))
        })?;
        let (bytes, blind) = probes::add(class, first);
        self.with(|state| state.ledger.trace.classes.get_mut(position).map(|it| it.blind = blind))?;
        Some(bytes)
    }

    pub fn touch(&self, jni: Jni, hook: jint, subject: Object) -> Option<()> {
        if let Some(step) = Step::numbered(hook) {
            return self.with(|state| state.follow_context(jni, step, subject));
        }
        let jvmti = self.with(|state| Some(state.jvmti))?;
        // This may run the JDK's code, so it must not hold the lock.
        let touch = jdk::read(jni, jvmti, hook, subject)?;
        if let Touch::Read(path) = &touch
            && path.extension().is_some_and(|it| it == "feature")
        {
            Declared::learn_titles(path);
        }
        let is_scan = self.scanners.is_scan(jni, jvmti, &touch);
        self.with(|state| {
            let touch =
                if is_scan { scanners::as_scan(touch, &state.ledger.trace.class_path) } else { touch };
            state.ledger.touch(thread::current().id(), touch);
            Some(())
        })
    }

    pub fn follow_initialiser(&self, jni: Jni, method: u32, starts: bool) -> Option<()> {
        self.with(|state| {
            state.cut(jni);
            let follow = if starts { Ledger::start_initialiser } else { Ledger::end_initialiser };
            follow(&mut state.ledger, thread::current().id(), method);
            Some(())
        })
    }

    pub fn follow_test(&self, jni: Jni, event: &Event) -> Option<()> {
        self.with(|state| state.follow(jni, event))
    }

    /// The tests that are still running have failed.
    pub fn finish(&self, jni: Jni) -> Option<[Record; 2]> {
        let (mut trace, test_classes) = self.with(|state| {
            state.cut(jni);
            for scope in state.scopes.iter() {
                state.ledger.note(scope.part, None, true);
            }
            Some((state.ledger.trace.clone(), state.ledger.runs.clone()))
        })?;
        trace.class_path.retain(|entry| entry.exists());
        let declared = Declared::lock();
        for touch in &mut trace.touches {
            declared.mask_touch(touch);
        }
        Some([Record::Trace(trace), Record::TestClasses(test_classes)])
    }
}

impl State {
    /// Clears only the flags that it has seen, since other threads go on setting them.
    fn cut(&mut self, jni: Jni) {
        let mut methods = RoaringBitmap::new();
        let length = self.copy.len().min(probes::MAX_METHODS as usize);
        jni.get_ints(&self.flags, &mut self.copy[..length]);
        for (first, flags) in
            (0..).step_by(64).zip(self.copy.chunks(64)).filter(|it| it.1 != &[0; 64][..it.1.len()])
        {
            methods.extend((first..).zip(flags).filter(|it| *it.1 != 0).map(|it| it.0));
        }
        for method in methods.iter() {
            jni.clear_int(&self.flags, method);
        }
        self.ledger.cut(methods);
    }

    /// `context` is the loader for as long as there is no context.
    fn follow_context(&mut self, jni: Jni, step: Step, context: Object) -> Option<()> {
        let thread = thread::current().id();
        match step {
            Step::Building => {
                self.cut(jni);
                self.ledger.start_context(thread);
            }
            Step::Built => {
                self.cut(jni);
                let part = self.ledger.end_context(thread)?;
                self.contexts.push((jni.weak(context)?, part));
            }
            Step::HandedOut => {
                let (_, part) = self.contexts.iter().rfind(|it| jni.refers_to(&it.0, context))?;
                self.ledger.touch(thread, Touch::Context(*part as u32));
            }
        }
        Some(())
    }

    fn follow(&mut self, jni: Jni, event: &Event) -> Option<()> {
        let thread = thread::current().id();
        let shares_dispatcher = |scope: &Scope| event.is_from(jni, scope.dispatcher.as_ref());
        // One framework passes a test on to another, or a test runs tests.
        if self.scopes.iter().any(|scope| scope.thread == thread && !shares_dispatcher(scope)) {
            return None;
        }
        let same =
            self.scopes.iter().enumerate().filter(|(_, it)| it.key == event.key && shares_dispatcher(it));
        let same = same.max_by_key(|(_, it)| it.thread == thread).map(|(position, _)| position);
        let Identity { class, suites, method, .. } = &event.test;
        for suite in suites {
            self.ledger.add_member(suite, class);
        }
        let part = self.ledger.part_of(class);
        let is_failure =
            matches!(event.change, Change::Went(TestOutcome::Failed) | Change::Ended(TestOutcome::Failed));
        let skips_class = matches!(event.change, Change::Skipped) && !event.key.contains("[nested-class:");
        self.ledger.note(
            part,
            method.as_deref().or(skips_class.then_some(Footprint::EVERY_TEST)),
            is_failure,
        );
        let times_open = self.ledger.times_open(part);
        if times_open <= usize::from(same.is_some()) || self.ledger.is_initialising() {
            self.cut(jni);
            self.ledger.leave_initialisers(thread);
        }
        match (&event.change, same) {
            (Change::Started, Some(same)) if self.scopes[same].thread == thread => {}
            (Change::Started, _) => {
                self.ledger.trace.is_tangled |= times_open == 0 && event.is_test && self.ledger.is_any_open();
                // JUnit 4 reports only tests, and so not the set-up before the first.
                self.ledger.clock = self.ledger.clock.or_else(|| Runners::lock().first_start);
                self.ledger.open(part);
                let dispatcher = event.dispatcher.and_then(|it| jni.keep(it));
                self.scopes.push(Scope { key: event.key.clone(), part, thread, dispatcher });
            }
            (Change::Ended(_), Some(same)) => {
                if let Some(it) = self.scopes.remove(same).dispatcher {
                    jni.release(it);
                }
                self.ledger.close(part);
            }
            // It was skipped, or its class could not be set up.
            _ => self.ledger.end_gap(part),
        }
        Some(())
    }
}

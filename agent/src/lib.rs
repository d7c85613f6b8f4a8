//! The native agent: the functions that a JVM calls. It knows nothing of reports or the command line.
//!
//! It sits in every JVM of a build, so it does next to nothing until a class of the project loads. It never
//! writes to stdout, which test runners use as a channel, and no panic leaves it.

// This crate is the boundary with the JVM.
#![allow(unsafe_code)]

mod build_tool;
mod cds;
mod changes;
mod class_scope;
mod ending;
mod gradle_client;
mod hotspot;
mod jni;
mod jvmti;
mod maven;
mod measurer;
mod option;
mod ownership;
mod pages;
mod per_test;
mod process;
mod sites;
mod stacks;

use std::ffi::{CStr, c_char, c_void};
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};

use ducat_collector::{Session, Sighting, Trouble};
use jni_sys::{JNI_OK, JNIEnv, JavaVM, jclass, jint, jobject};

use jni::{Jni, Object};
use jvmti::{Callbacks, Event, Jvmti};
use measurer::{Loading, Measurer};
use per_test::Hook;

/// The one that the agent's option names. If the agent is listed twice, the last one counts.
static SESSION: Mutex<Option<Session>> = Mutex::new(None);

/// `None` once the session is over, as for a daemon that outlives its run.
static MEASURER: OnceLock<Option<Measurer>> = OnceLock::new();

/// The main class or jar, with its arguments.
static COMMAND: OnceLock<String> = OnceLock::new();

static AWAITS_INIT_SCRIPT: AtomicBool = AtomicBool::new(false);
static FOLLOWS_WEAVER: AtomicBool = AtomicBool::new(false);

const LOAD_TIME_WEAVER: &[u8] = b"org/aspectj/weaver/loadtime/Agent";

fn guarded<T>(work: impl FnOnce() -> Option<T>) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok().flatten()
}

fn session() -> Option<Session> {
    SESSION.lock().ok()?.clone()
}

fn warn(message: std::fmt::Arguments) {
    let _ = writeln!(std::io::stderr(), "ducat: {message}");
}

/// After a panic the agent goes on, but may have missed a class or an event.
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        warn(format_args!("internal error, please report it: {panic}"));
        if let Some(session) = session() {
            session.report(Trouble::Panic);
        }
    }));
}

/// # Safety
/// Only a JVM calls this, with itself and the text after the `=` of `-agentpath`, if there is one.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn Agent_OnLoad(vm: *mut JavaVM, option: *const c_char, _: *mut c_void) -> jint {
    // Any other result would stop the JVM.
    guarded(|| {
        if option.is_null() {
            warn(format_args!(
                "the agent has no option and measures nothing. Use the one that `ducat agent` prints."
            ));
            return None;
        }
        // SAFETY: the option is a C string that lives until this function returns.
        let session = option::open_session(unsafe { CStr::from_ptr(option) }.to_bytes());
        if SESSION.lock().ok()?.replace(session.clone()).is_some() {
            return None;
        }
        report_panics();
        if cds::writes_archive() {
            cds::report_absence(&session);
            return None;
        }
        // SAFETY: `vm` is the JVM that is starting. Nothing above would show if it were done twice.
        unsafe { stacks::enlarge(vm, session.orders()) };
        // SAFETY: `vm` is the JVM that is starting.
        let jvmti = unsafe { Jvmti::of(vm) }?;
        #[cfg(target_os = "linux")]
        cds::guard::restore_library_path(jvmti);
        COMMAND.get_or_init(|| jvmti.system_property(c"sun.java.command").unwrap_or_default());
        if jvmti.system_property(c"java.class.path").is_some_and(|it| gradle_client::awaits_init_script(&it))
        {
            AWAITS_INIT_SCRIPT.store(true, Ordering::Relaxed);
            // SAFETY: the JVM has started no thread yet, and its launcher's only waits.
            unsafe { gradle_client::hide_agent_from_daemon() };
        }
        jvmti.set_callbacks(&Callbacks::new(on_init, on_death, on_class_load));
        jvmti.enable(Event::VmInit);
        Some(())
    });
    JNI_OK
}

/// A hook that is enabled any earlier turns class data sharing off.
unsafe extern "system" fn on_init(jvmti: Jvmti, env: *mut JNIEnv, _thread: jobject) {
    // SAFETY: `env` is this thread's, for the length of the call.
    guarded(|| measurer().map(|measurer| measurer.prepare(unsafe { Jni::new(env) })));
    // SAFETY: as above.
    guarded(|| maven::add_extension(unsafe { Jni::new(env) }, COMMAND.get()?));
    jvmti.enable(Event::ClassFileLoadHook);
    jvmti.enable(Event::VmDeath);
    // SAFETY: `env` is this thread's, for the length of the call.
    guarded(|| watch_for_gaps(jvmti, unsafe { Jni::new(env) }));
}

/// Sees to it that the session learns why it lacks some of this JVM's coverage, if it does.
fn watch_for_gaps(jvmti: Jvmti, jni: Jni) -> Option<()> {
    let session = session()?;
    let command = COMMAND.get()?;
    let folder = session.folder().display();
    if session.is_unreadable() {
        warn(format_args!("cannot read {folder}, so this JVM is not measured."));
        session.report(Trouble::CannotRecord);
    }
    if build_tool::is_build_server(command) {
        session.mark(Sighting::BuildServer { process: std::process::id() });
    }
    if session.is_run() {
        ending::watch(jni.new_jvmti()?);
    }
    if !build_tool::is_build_tool(command) && cds::has_linked_classes(jvmti, &session) {
        session.report(Trouble::LinkedClasses);
    }
    Some(())
}

unsafe extern "system" fn on_death(jvmti: Jvmti, env: *mut JNIEnv) {
    // SAFETY: `env` is this thread's, for the length of the call.
    guarded(|| MEASURER.get()?.as_ref().map(|measurer| measurer.finish(unsafe { Jni::new(env) })));
    guarded(|| {
        let session = session().filter(Session::is_run)?;
        ending::report_signal(jvmti, &session, COMMAND.get()?);
        Some(())
    });
}

#[allow(clippy::too_many_arguments, reason = "JVMTI sets the signature")]
unsafe extern "system" fn on_class_load(
    jvmti: Jvmti,
    env: *mut JNIEnv,
    redefined: jclass,
    loader: jobject,
    name: *const c_char,
    protection_domain: jobject,
    length: jint,
    data: *const u8,
    new_length: *mut jint,
    new_data: *mut *mut u8,
) {
    // The boot loader's classes are the JDK's and the runtime's.
    if loader.is_null() {
        return;
    }
    guarded(|| {
        // SAFETY: the JVM passes this thread's `env`, a C string or null, and `length` bytes.
        let loading = unsafe {
            Loading {
                jni: Jni::new(env),
                name: (!name.is_null()).then(|| CStr::from_ptr(name).to_bytes()),
                bytes: std::slice::from_raw_parts(data, usize::try_from(length).ok()?),
                protection_domain: Object::new(protection_domain),
                loader: Object::new(loader)?,
                jvmti,
                is_redefinition: !redefined.is_null(),
            }
        };
        let rewritten = rewrite(&loading)?;
        hotspot::allow_compiling(&rewritten);
        // SAFETY: both point to the JVM's variables for the result.
        unsafe { hand_back(jvmti, &rewritten, new_length, new_data) }
    });
}

/// # Safety
/// The pointers are those that a load hook was given for its result.
unsafe fn hand_back(jvmti: Jvmti, class: &[u8], new_length: *mut jint, new_data: *mut *mut u8) -> Option<()> {
    let length = jint::try_from(class.len()).ok()?;
    let copy = jvmti.copy(class)?;
    // SAFETY: as the caller says.
    unsafe { (*new_length, *new_data) = (length, copy) };
    Some(())
}

fn measurer() -> Option<&'static Measurer> {
    MEASURER.get_or_init(|| Measurer::for_session(session()?, COMMAND.get()?)).as_ref()
}

/// A weaver must see a class as it was compiled. Hooks run in the order in which their environments were made.
fn go_after_other_agents(loading: &Loading) -> Option<()> {
    let later = loading.jni.new_jvmti()?;
    later.set_callbacks(&Callbacks::new(on_init, on_death, on_class_load));
    later.enable(Event::ClassFileLoadHook);
    loading.jvmti.disable(Event::ClassFileLoadHook);
    Some(())
}

/// The bytes to load instead, if any.
fn rewrite(loading: &Loading) -> Option<Vec<u8>> {
    let command = COMMAND.get()?;
    let name = loading.name.unwrap_or_default();
    if name == gradle_client::MAIN_CLASS && AWAITS_INIT_SCRIPT.swap(false, Ordering::Relaxed) {
        return gradle_client::with_init_script(loading.jni, loading.bytes);
    }
    if build_tool::runs_jacoco_goal(command, name) {
        session()?.mark(Sighting::JacocoPlugin);
    }
    if name == LOAD_TIME_WEAVER && !FOLLOWS_WEAVER.swap(true, Ordering::Relaxed) {
        go_after_other_agents(loading);
    }
    measurer()?.rewrite(loading)
}

/// Exported by name, since `RegisterNatives` on a JDK class prints a warning on stdout.
///
/// # Safety
/// Only a JVM calls this.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_java_lang_DucatRuntime_publish(
    env: *mut JNIEnv,
    _: jclass,
    site: jint,
    bits: jint,
) -> jint {
    // SAFETY: `env` is this thread's, for the length of the call.
    let jni = unsafe { Jni::new(env) };
    guarded(|| MEASURER.get()?.as_ref()?.publish(jni, site as u32, bits as u32))
        .map_or(bits, |seen| seen as jint)
}

/// # Safety
/// Only a JVM calls this.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_java_lang_DucatTests_signal(
    env: *mut JNIEnv,
    _: jclass,
    hook: jint,
    dispatcher: jobject,
    test: jobject,
    result: jobject,
) {
    guarded(|| {
        // SAFETY: `env` is this thread's, and the references are live, for the length of the call.
        let (jni, objects) =
            unsafe { (Jni::new(env), [Object::new(dispatcher)?, Object::new(test)?, Object::new(result)?]) };
        let event = per_test::Event::read(jni, Hook::numbered(hook)?, objects)?;
        MEASURER.get()?.as_ref().map(|measurer| measurer.follow_test(jni, event))
    });
}

/// # Safety
/// Only a JVM calls this.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_java_lang_DucatUses_touch(
    env: *mut JNIEnv,
    _: jclass,
    hook: jint,
    subject: jobject,
) {
    // SAFETY: `env` is this thread's, and the reference is live, for the length of the call.
    guarded(|| unsafe {
        MEASURER.get()?.as_ref()?.uses.as_ref()?.touch(Jni::new(env), hook, Object::new(subject)?)
    });
}

/// # Safety
/// Only a JVM calls this.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_java_lang_DucatUses_initialiser(
    env: *mut JNIEnv,
    _: jclass,
    method: jint,
    starts: jint,
) {
    // SAFETY: `env` is this thread's, for the length of the call.
    let jni = unsafe { Jni::new(env) };
    guarded(|| {
        MEASURER.get()?.as_ref()?.uses.as_ref()?.follow_initialiser(jni, method.try_into().ok()?, starts != 0)
    });
}

#[cfg(test)]
mod tests {
    use ducat_collector::{Coverage, Store};
    use ducat_project::Project;

    use super::*;

    #[test]
    fn a_panic_makes_the_run_incomplete() {
        let folder = std::env::temp_dir().join(format!("ducat-panic-{}", std::process::id()));
        let store = Store::at(folder.clone());
        let project = Project { folder: std::env::temp_dir(), ..Project::default() };
        let session = store.start_run(&store.lock().unwrap(), &project).unwrap();
        let is_complete = || {
            let mut coverage = Coverage::default();
            session.collect(&mut coverage).unwrap();
            coverage.is_complete()
        };
        let before = is_complete();
        *SESSION.lock().unwrap() = Some(session.clone());
        report_panics();
        let result: Option<()> = guarded(|| panic!("on purpose"));
        drop(std::panic::take_hook());
        let after = is_complete();
        std::fs::remove_dir_all(folder).unwrap();
        assert_eq!((before, result, after), (true, None, false));
    }
}

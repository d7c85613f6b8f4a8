//! The native agent: the functions that a JVM calls. It knows nothing of reports or the command line.
//!
//! It sits in every JVM of a build, so it does next to nothing until a class of the project loads. It never
//! writes to stdout, which test runners use as a channel, and no panic or Java exception leaves it.
//!
//! Each layer uses only those below it:
//!
//! | Module | Job |
//! |---|---|
//! | `measurer` | Decides what becomes of each class that loads |
//! | `per_test`, `calls` | Tell tests apart, and record calls for state machines |
//! | `scopes` | What each deeper scope needs at run time |
//! | `recording` | What those share: the journal, the project's files and the probe sites |
//! | `stacks`, `cds`, `children`, `ending`, `maven`, `gradle_client`, `hook_order`, `helper_process` | Deal with the JVM as a process |
//! | `jvm` | JNI, JVMTI and HotSpot's flags |

// This crate is the boundary with the JVM.
#![allow(unsafe_code)]

mod build_tool;
mod calls;
mod cds;
mod children;
mod ending;
mod gradle_client;
mod helper_process;
mod hook_order;
mod jvm;
mod maven;
mod measurer;
mod per_test;
mod process;
mod recording;
mod scopes;
mod session;
mod stacks;

use std::ffi::{CStr, c_char, c_void};
use std::sync::Mutex;

use ducat_collector::{Marker, Session};
use ducat_data::{AgentConfig, JvmProblem};
use jni::JNIEnv;
use jni::objects::JObject;
use jni::sys::{JNI_OK, JavaVM, jint};

use jvm::jvmti::{Callbacks, Event, Jvmti, LoadHook, Loaders, LoadingClass};
use jvm::{guarded, hotspot, warn};
use measurer::Measurer;

/// The session's settings, from when the agent loads until the JVM has started. `None` if the session is over, as for
/// a daemon that outlives its run.
static CONFIG: Mutex<Option<AgentConfig>> = Mutex::new(None);

/// # Safety
/// Only a JVM calls this, with itself and the text after the `=` of `-agentpath`, if there is one.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn Agent_OnLoad(vm: *mut JavaVM, option: *const c_char, _: *mut c_void) -> jint {
    if option.is_null() {
        warn(format_args!(
            "the agent has no option and measures nothing. Use the one that `ducat agent` prints."
        ));
    } else {
        // SAFETY: the option is a C string that lives until this function returns, and the JVM is loading the agent.
        guarded(|| unsafe { on_load(vm, CStr::from_ptr(option)) });
    }
    // Any other result would stop the JVM.
    JNI_OK
}

/// # Safety
/// `vm` is the JVM that is loading the agent, and has started no thread yet.
unsafe fn on_load(vm: *mut JavaVM, option: &CStr) {
    let session = session::open(option.to_bytes());
    // If the agent is listed twice, the last session counts.
    let is_listed_again = session::replace_current(session.clone()).is_some();
    session::report_panics();
    let Ok(mut config) = CONFIG.lock() else { return };
    *config = session.config();
    if is_listed_again {
        return;
    }
    if cds::writes_archive() {
        cds::report_absence(&session);
        return;
    }
    // SAFETY: as the caller says. Nothing above would show if it were done twice.
    unsafe { stacks::enlarge(vm, config.as_ref()) };
    if let Some(options) = config.as_ref().and_then(|config| config.options_for_children.as_ref()) {
        // SAFETY: the JVM has started no thread yet, and its launcher's only waits.
        unsafe { children::hand_on(options) };
    }
    // SAFETY: `vm` is a live JVM.
    let Ok(jvmti) = (unsafe { Jvmti::of(vm) }) else { return };
    #[cfg(target_os = "linux")]
    cds::guard::restore_library_path(jvmti);
    process::set_java_command(jvmti.system_property(c"sun.java.command").unwrap_or_default());
    // SAFETY: the JVM has started no thread yet, and its launcher's only waits.
    unsafe { gradle_client::prepare(jvmti) };
    let callbacks = Callbacks::with_load_hook::<MeasuringHook>();
    jvmti.set_callbacks(&Callbacks { vm_init: Some(on_init), vm_death: Some(on_death), ..callbacks });
    jvmti.enable(Event::VmInit);
}

extern "system" fn on_init(jvmti: Jvmti, mut env: JNIEnv, _thread: JObject) {
    let Some(session) = session::current() else { return };
    guarded(|| {
        if let Some(config) = CONFIG.lock().ok().and_then(|mut config| config.take()) {
            Measurer::start(&mut env, jvmti, session.clone(), config);
        }
    });
    guarded(|| maven::add_extension(&mut env));
    // A hook that is enabled any earlier turns class data sharing off.
    jvmti.enable(Event::ClassFileLoadHook);
    guarded(|| hook_order::yield_to_started_agents::<MeasuringHook>(&mut env, jvmti));
    jvmti.enable(Event::VmDeath);
    guarded(|| watch_for_lost_coverage(&env, jvmti, &session));
}

/// Sees to it that the session learns why it lacks some of this JVM's coverage, if it does.
fn watch_for_lost_coverage(env: &JNIEnv, jvmti: Jvmti, session: &Session) {
    let command = process::java_command();
    if session.is_unreadable() {
        warn(format_args!("cannot read {}, so this JVM is not measured.", session.folder().display()));
        session.report(JvmProblem::CannotRecord);
    }
    if build_tool::is_build_server(command) {
        session.mark(Marker::BuildServer { process: std::process::id() });
    }
    if session.is_run() {
        ending::watch(env);
    }
    if !build_tool::is_build_tool(command)
        && let Some(measurer) = Measurer::get()
        && cds::has_linked_class(env, jvmti, |class| measurer.is_measured(class))
    {
        session.report(JvmProblem::LinkedClasses);
    }
}

extern "system" fn on_death(jvmti: Jvmti, mut env: JNIEnv) {
    if let Some(measurer) = Measurer::get() {
        guarded(|| measurer.finish(&mut env));
    }
    if let Some(session) = session::current().filter(Session::is_run) {
        guarded(|| ending::report_signal(jvmti, &session));
    }
}

/// The hook that adds the probes.
struct MeasuringHook;

impl LoadHook for MeasuringHook {
    const LOADERS: Loaders = Loaders::All;

    fn rewrite(env: &mut JNIEnv, jvmti: Jvmti, class: &LoadingClass) -> Option<Vec<u8>> {
        if gradle_client::takes_init_script(class.name) {
            return gradle_client::add_init_script(env, class.bytes);
        }
        hook_order::yield_to::<Self>(env, jvmti, class.name);
        // The boot loader's classes are the JDK's, the runtime's and those of some agents.
        if class.loader.is_null() {
            return None;
        }
        stacks::make_room();
        let rewritten = Measurer::get()?.rewrite(env, class)?;
        hotspot::allow_compiling(&rewritten);
        stacks::note_rewritten(class.name);
        Some(rewritten)
    }
}

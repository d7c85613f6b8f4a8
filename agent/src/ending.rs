//! Tells a JVM that is stopped on purpose from one that a signal cuts short.
//!
//! A JVM does not learn who sent a signal. So one that destroys a process says so first, and one that gets a signal
//! goes by how it was started.

use std::ffi::c_void;
use std::mem::transmute;
use std::sync::OnceLock;

use ducat_collector::{Marker, Session, is_signal_handler};
use ducat_data::JvmProblem;
use jni::JNIEnv;
use jni::objects::{JClass, JObject};
use jni::sys::{jboolean, jint, jlong, jmethodID};

use crate::build_tool::{is_build_tool, is_test_runner, names_test_runner};
use crate::jvm::guarded;
use crate::jvm::jvmti::Jvmti;
use crate::process::{self, Process};
use crate::session;

/// Programs that wait for a command to do its work, and never stop it as a test stops a server.
const WAITING_PROGRAMS: [&str; 15] = [
    "ducat",
    "sh",
    "bash",
    "dash",
    "ksh",
    "zsh",
    "busybox",
    "coreutils",
    "timeout",
    "time",
    "make",
    "xargs",
    "sudo",
    "su",
    "runuser",
];

#[derive(PartialEq)]
enum Start {
    /// Its parent expects it to end by itself.
    Awaited,
    InBackground,
    /// By a program that may do either, such as Python.
    Unknown,
}

/// How this JVM was started. The parent may be gone by the time that this matters.
static START: OnceLock<Start> = OnceLock::new();

/// `ProcessHandleImpl.destroy0`
type Destroy = unsafe extern "system" fn(JNIEnv, JClass, jlong, jlong, jboolean) -> jboolean;
/// `UNIXProcess.destroyProcess`, in Java 8
type OldDestroy = unsafe extern "system" fn(JNIEnv, JClass, jint, jboolean);

static DESTROY: OnceLock<Destroy> = OnceLock::new();
static OLD_DESTROY: OnceLock<OldDestroy> = OnceLock::new();

/// Notes how this JVM was started, and has it announce each process that it destroys.
pub fn watch(env: &JNIEnv) {
    let parent = Process::current().parent().and_then(Process::program);
    let start = if process::is_background_job() {
        Start::InBackground
    } else if parent.is_some_and(|program| WAITING_PROGRAMS.contains(&program.as_str())) {
        Start::Awaited
    } else {
        Start::Unknown
    };
    START.get_or_init(|| start);
    if let Ok(jvmti) = Jvmti::new(env) {
        jvmti.watch_native_methods(on_bind);
    }
}

/// For a JVM that is exiting: tells the session if a signal has cut it short, or may have.
pub fn report_signal(jvmti: Jvmti, session: &Session) {
    let command = process::java_command();
    let has_work = is_build_tool(command) || session.has_own_journal();
    let is_signalled = || {
        jvmti.thread_names().iter().any(|name| is_signal_handler(name))
            && !session.has_marker(Marker::Destroyed { process: Process::current().0 })
    };
    if is_test_runner(command) || (has_work && START.get() == Some(&Start::Awaited)) {
        if is_signalled() {
            session.report(JvmProblem::Signal);
        }
    } else if has_work && START.get() == Some(&Start::Unknown) && is_signalled() {
        session.mark(Marker::Signal);
    }
}

fn announce_end_of(doomed: Process) {
    // A build tool destroys a test runner only to give up on it.
    let gives_up = is_build_tool(process::java_command()) && names_test_runner(&doomed.command_line());
    if !gives_up && let Some(session) = session::current() {
        session.mark(Marker::Destroyed { process: doomed.0 });
    }
}

/// Wraps the native methods that destroy a process.
unsafe extern "system" fn on_bind(
    jvmti: Jvmti,
    _: JNIEnv,
    _thread: JObject,
    method: jmethodID,
    address: *mut c_void,
    new_address: *mut *mut c_void,
) {
    // SAFETY: the JVM is linking the method to this address, so the code there has the type of its descriptor.
    guarded(|| unsafe {
        let signature = jvmti.method_signature(method).unwrap_or_default();
        if signature == b"destroy0(JJZ)Z" && DESTROY.set(transmute::<*mut c_void, Destroy>(address)).is_ok() {
            *new_address = destroy as *mut c_void;
        } else if signature == b"destroyProcess(IZ)V"
            && OLD_DESTROY.set(transmute::<*mut c_void, OldDestroy>(address)).is_ok()
        {
            *new_address = old_destroy as *mut c_void;
        }
    });
}

extern "system" fn destroy(env: JNIEnv, class: JClass, id: jlong, start: jlong, force: jboolean) -> jboolean {
    guarded(|| announce_end_of(Process(id as u32)));
    // SAFETY: these are the arguments that the JVM meant for it.
    unsafe { DESTROY.wait()(env, class, id, start, force) }
}

extern "system" fn old_destroy(env: JNIEnv, class: JClass, id: jint, force: jboolean) {
    guarded(|| announce_end_of(Process(id as u32)));
    // SAFETY: these are the arguments that the JVM meant for it.
    unsafe { OLD_DESTROY.wait()(env, class, id, force) }
}

//! Tells a JVM that is stopped on purpose from one that a signal cuts short.
//!
//! A JVM does not learn who sent a signal. So one that destroys a process says so first, and one that gets a signal
//! goes by how it was started.

use std::ffi::c_void;
use std::sync::OnceLock;

use ducat_collector::{Session, Sighting, Trouble, is_signal_handler};
use jni_sys::{JNIEnv, jint, jlong, jmethodID, jobject};

use crate::build_tool::{is_build_tool, is_test_runner, names_test_runner};
use crate::jvmti::Jvmti;
use crate::process::Process;
use crate::{COMMAND, guarded, session};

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

/// The parent may be gone by the time that this matters.
static START: OnceLock<Start> = OnceLock::new();

/// `ProcessHandleImpl.destroy0`
type Destroy = unsafe extern "system" fn(*mut JNIEnv, jobject, jlong, jlong, u8) -> u8;
/// `UNIXProcess.destroyProcess`, in Java 8
type OldDestroy = unsafe extern "system" fn(*mut JNIEnv, jobject, jint, u8);

static DESTROY: OnceLock<Destroy> = OnceLock::new();
static OLD_DESTROY: OnceLock<OldDestroy> = OnceLock::new();

/// `own` is an environment that has no other use.
pub fn watch(own: Jvmti) {
    let process = Process::current();
    let parent = process.parent().and_then(Process::program);
    let is_waiting = parent.is_some_and(|program| WAITING_PROGRAMS.contains(&program.as_str()));
    START.get_or_init(|| match (process.is_background_job(), is_waiting) {
        (true, _) => Start::InBackground,
        (false, true) => Start::Awaited,
        (false, false) => Start::Unknown,
    });
    own.watch_native_methods(on_bind);
}

/// For a JVM that is exiting: tells the session if a signal has cut it short, or may have.
pub fn report_signal(jvmti: Jvmti, session: &Session, command: &str) {
    let has_work = is_build_tool(command) || session.has_own_journal();
    let is_signalled = || {
        jvmti.thread_names().iter().any(|name| is_signal_handler(name))
            && !session.has_seen(Sighting::Destroyed { process: Process::current().0 })
    };
    if is_test_runner(command) || (has_work && START.get() == Some(&Start::Awaited)) {
        if is_signalled() {
            session.report(Trouble::Signal);
        }
    } else if has_work && START.get() == Some(&Start::Unknown) && is_signalled() {
        session.mark(Sighting::Signal);
    }
}

fn announce_end_of(process: Process) {
    guarded(|| {
        // A build tool destroys a test runner only to give up on it.
        if is_build_tool(COMMAND.get()?) && names_test_runner(&process.command_line()) {
            return None;
        }
        session()?.mark(Sighting::Destroyed { process: process.0 });
        Some(())
    });
}

unsafe extern "system" fn on_bind(
    jvmti: Jvmti,
    _: *mut JNIEnv,
    _thread: jobject,
    method: jmethodID,
    address: *mut c_void,
    new_address: *mut *mut c_void,
) {
    // SAFETY: the JVM is linking the method to this address, so the code there has the type of its descriptor.
    guarded(|| unsafe {
        match &jvmti.method_signature(method)?[..] {
            b"destroy0(JJZ)Z" => {
                DESTROY.set(std::mem::transmute::<*mut c_void, Destroy>(address)).ok()?;
                *new_address = destroy as *mut c_void;
            }
            b"destroyProcess(IZ)V" => {
                OLD_DESTROY.set(std::mem::transmute::<*mut c_void, OldDestroy>(address)).ok()?;
                *new_address = old_destroy as *mut c_void;
            }
            _ => {}
        }
        Some(())
    });
}

unsafe extern "system" fn destroy(
    env: *mut JNIEnv,
    class: jobject,
    id: jlong,
    start: jlong,
    force: u8,
) -> u8 {
    announce_end_of(Process(id as u32));
    // SAFETY: these are the arguments that the JVM meant for it.
    unsafe { DESTROY.wait()(env, class, id, start, force) }
}

unsafe extern "system" fn old_destroy(env: *mut JNIEnv, class: jobject, id: jint, force: u8) {
    announce_end_of(Process(id as u32));
    // SAFETY: these are the arguments that the JVM meant for it.
    unsafe { OLD_DESTROY.wait()(env, class, id, force) }
}

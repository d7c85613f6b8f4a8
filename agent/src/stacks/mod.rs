//! Enlarges the stacks of a JVM's threads by as much as probes can enlarge a frame, so that a recursion which fits
//! without ducat fits with it. A stack takes memory only as far as it is used. A recursion without probes
//! still overflows at the plain size, where the system allows a `fence`.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod fence;
#[cfg(target_os = "linux")]
mod main_thread;
#[cfg(target_os = "linux")]
mod relaunch;
mod size_field;

use std::ffi::c_void;
use std::sync::OnceLock;

use ducat_classfile::ClassName;
use ducat_data::{AgentConfig, Scope};
use jni::JNIEnv;
use jni::objects::JObject;
use jni::sys::{JavaVM, jmethodID};

use crate::jvm::jvmti::Jvmti;
use crate::jvm::{guarded, hotspot};
use size_field::StackSizeField;

const KB: u64 = 1 << 10;
const MB: u64 = 1 << 20;

/// What HotSpot gives a thread that asks for less, roughly.
const SMALLEST_STACK: u64 = 160 * KB;
/// The most that `-Xss` takes.
const LARGEST_STACK: u64 = 1024 * MB;
/// A system may refuse to map much more than a stack that is already huge.
const LARGEST_ADDITION: u64 = 256 * MB;

type StartThread = unsafe extern "system" fn(JNIEnv, JObject);

static PLAN: OnceLock<Plan> = OnceLock::new();
static STACK_SIZE: OnceLock<StackSizeField> = OnceLock::new();

struct Plan {
    factor: u64,
    /// For a thread that asks for no size of its own. It is already enlarged.
    default_size: u64,
    /// That of the main thread's stack, if it was enlarged.
    #[cfg_attr(not(all(target_os = "linux", target_arch = "x86_64")), allow(dead_code))]
    main_size: Option<u64>,
    /// The JVM's function behind `Thread.start`.
    start_thread: StartThread,
}

/// For the agent's start, before anything else. It may start the JVM's process anew, and then does not return.
///
/// # Safety
/// `vm` is the JVM that is loading the agent, which has started no thread yet.
pub unsafe fn enlarge(vm: *mut JavaVM, config: Option<&AgentConfig>) {
    // SAFETY: as the caller says.
    #[cfg(target_os = "linux")]
    let relaunched_with = unsafe { relaunch::finish() };
    #[cfg(not(target_os = "linux"))]
    let relaunched_with = None;
    let Some(config) = config else { return };
    // The explorer meets endless recursion far more often than deep recursion. In a smaller address space, stacks are
    // what limits the number of threads.
    if config.is_explorer || !cfg!(target_pointer_width = "64") {
        return;
    }
    let factor = factor_for(config);
    // SAFETY: as the caller says.
    let Ok(jvmti) = (unsafe { Jvmti::of(vm) }) else { return };
    let default_size = enlarged(default_stack_size(), factor);
    #[cfg(target_os = "linux")]
    // SAFETY: as the caller says.
    unsafe {
        main_thread::enlarge(jvmti, factor, default_size, relaunched_with)
    };
    let default_size = relaunched_with.unwrap_or(default_size);
    let Some(jvm) = hotspot::loaded_jvm() else { return };
    // SAFETY: `jvm.h` declares the function so.
    if let Ok(start_thread) = unsafe { jvm.get::<StartThread>(b"JVM_StartThread") } {
        PLAN.get_or_init(|| Plan {
            factor,
            default_size,
            main_size: relaunched_with,
            start_thread: *start_thread,
        });
        jvmti.watch_native_methods(on_bind);
    }
}

/// For when the JVM has started. Its own threads, which run no probes, have their stacks by then.
pub fn prepare(env: &mut JNIEnv) {
    if let Ok(field) = StackSizeField::find(env) {
        STACK_SIZE.get_or_init(|| field);
    }
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    if let Some(plan) = PLAN.get() {
        fence::start(env, plan.main_size);
    }
}

/// For the current thread, before the agent looks at a class.
pub fn make_room() {
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    fence::make_room();
}

/// For each class that gets probes, as it loads.
pub fn note_rewritten(_class: &ClassName) {
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    fence::note_rewritten(_class);
}

/// Whether the main thread has used up a stack that ducat could not enlarge.
pub fn has_overflowed_plain_stack() -> bool {
    #[cfg(target_os = "linux")]
    return main_thread::has_overflowed_plain_stack();
    #[cfg(not(target_os = "linux"))]
    false
}

/// Frames grow most in code from C1, which gives each inlined probe slots of its own. These parts add up to about
/// 1.5 times the growth that small recursive methods show. More would only make an endless recursion fill the heap.
fn factor_for(config: &AgentConfig) -> u64 {
    let part_of = |scope| match scope {
        Scope::Method | Scope::Class => 3,
        Scope::State | Scope::Path => 1,
        Scope::Flow | Scope::Relation => 2,
        Scope::Context => 5,
    };
    let of_scopes: u64 = Scope::implied_by(config.scopes).iter().map(part_of).sum();
    let of_tests = if config.per_test { 1 } else { 0 };
    let of_calls = if config.watched.is_empty() { 0 } else { 2 };
    of_scopes + of_tests + of_calls
}

fn default_stack_size() -> u64 {
    // SAFETY: this flag is a number of kilobytes, of the size of a pointer.
    let kilobytes =
        hotspot::flag(c"ThreadStackSize").map_or(0, |flag| unsafe { flag.cast::<usize>().read() });
    if kilobytes == 0 { MB } else { kilobytes as u64 * KB }
}

fn enlarged(size: u64, factor: u64) -> u64 {
    if size >= LARGEST_STACK {
        return size;
    }
    (size.max(SMALLEST_STACK) * factor).min(size + LARGEST_ADDITION).min(LARGEST_STACK)
}

/// The size that a stack had before it was [enlarged], or a little more. `None` if that cannot be told.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn plain_size(enlarged: u64, factor: u64) -> Option<u64> {
    (enlarged < LARGEST_STACK).then(|| (enlarged / factor).max(enlarged.saturating_sub(LARGEST_ADDITION)))
}

unsafe extern "system" fn on_bind(
    _: Jvmti,
    _: JNIEnv,
    _thread: JObject,
    _: jmethodID,
    address: *mut c_void,
    new_address: *mut *mut c_void,
) {
    if PLAN.get().is_some_and(|plan| plan.start_thread as *mut c_void == address) {
        // SAFETY: it points to the JVM's variable for the result.
        unsafe { *new_address = start_thread as *mut c_void };
    }
}

/// Stands in for the JVM's function behind `Thread.start`.
extern "system" fn start_thread(mut env: JNIEnv, thread: JObject) {
    let Some(plan) = PLAN.get() else { return };
    let new_size = |asked: i64| match u64::try_from(asked) {
        Ok(0) | Err(_) => plan.default_size as i64,
        Ok(asked) => enlarged(asked, plan.factor) as i64,
    };
    if let Some(field) = STACK_SIZE.get() {
        // SAFETY: the JVM passes the thread that is to start. If this fails, it keeps its size.
        guarded(|| unsafe { field.update(&mut env, &thread, new_size) }.ok());
    }
    // SAFETY: these are the arguments that the JVM meant for it.
    unsafe { (plan.start_thread)(env, thread) };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stack_never_shrinks_and_never_passes_what_the_jvm_takes() {
        let sizes = [1, MB, 512 * MB, 1000 * MB, 4096 * MB].map(|size| enlarged(size, 8));
        assert_eq!(sizes, [1280 * KB, 8 * MB, 768 * MB, 1024 * MB, 4096 * MB]);
    }

    #[test]
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    fn the_plain_size_is_never_taken_for_less_than_it_was() {
        let sizes = [1, MB, 512 * MB, 1000 * MB].map(|size| plain_size(enlarged(size, 8), 8));
        assert_eq!(sizes, [Some(160 * KB), Some(MB), Some(512 * MB), None]);
    }
}

//! Counts the frames with probes on the current thread, inside a signal handler.
//!
//! HotSpot's `AsyncGetCallTrace` names a frame's method only if that has an id. The methods of rewritten classes are
//! given one, and few others have any. Where another agent gives one to all, every frame seems to have probes.

use std::collections::BTreeSet;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::{Mutex, OnceLock};

use ducat_classfile::{ClassName, ClassNameBuf};
use jni::JNIEnv;
use jni::objects::{JClass, JObject};
use jni::sys::{self, jint, jmethodID};
use libc::{REG_RIP, REG_RSP, ucontext_t};

use crate::jvm::jvmti::{Callbacks, Jvmti};
use crate::jvm::{guarded, hotspot};

/// Their list takes memory only as far as it is filled.
const MAX_FRAMES: usize = 1 << 22;

/// `ASGCT_CallFrame`.
#[repr(C)]
struct Frame {
    position: jint,
    method: jmethodID,
}

/// `ASGCT_CallTrace`.
#[repr(C)]
struct Trace {
    env: *mut sys::JNIEnv,
    /// It is not positive if HotSpot could not walk the stack.
    length: jint,
    frames: *mut Frame,
}

type GetCallTrace = unsafe extern "C" fn(*mut Trace, jint, *const ucontext_t);

static GET_CALL_TRACE: OnceLock<GetCallTrace> = OnceLock::new();
static REWRITTEN: Mutex<BTreeSet<ClassNameBuf>> = Mutex::new(BTreeSet::new());

pub fn can_be_counted() -> bool {
    // SAFETY: HotSpot declares the function so.
    let found = hotspot::loaded_jvm().and_then(|jvm| unsafe { Some(*jvm.get(b"AsyncGetCallTrace").ok()?) });
    found.is_some_and(|function| GET_CALL_TRACE.set(function).is_ok())
}

pub fn note_rewritten(class: &ClassName) {
    if let Ok(mut classes) = REWRITTEN.lock() {
        classes.insert(class.to_owned());
    }
}

pub fn callbacks() -> Callbacks {
    Callbacks { class_load: Some(on_load), class_prepare: Some(on_prepare), ..Callbacks::default() }
}

/// HotSpot walks no stack unless an agent listens to this event.
extern "system" fn on_load(_: Jvmti, _: JNIEnv, _thread: JObject, _: JClass) {}

extern "system" fn on_prepare(jvmti: Jvmti, _: JNIEnv, _thread: JObject, class: JClass) {
    guarded(|| {
        let name = jvmti.class_name(&class)?;
        let is_rewritten = REWRITTEN.lock().ok()?.contains(&name);
        is_rewritten.then(|| jvmti.give_ids_to_methods(&class))
    });
}

/// `None` unless the thread is running Java code, and its whole stack could be read.
///
/// # Safety
/// `env` is the current thread's, and `context` is where that was as it touched the stack ahead.
pub unsafe fn count_with_probes(env: *mut sys::JNIEnv, context: &ucontext_t) -> Option<usize> {
    let get_call_trace = GET_CALL_TRACE.get()?;
    let bytes = MAX_FRAMES * size_of::<Frame>();
    let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: the mapping has room for that many frames, of which HotSpot fills `length`.
    unsafe {
        let memory: *mut c_void =
            libc::mmap(null_mut(), bytes, libc::PROT_READ | libc::PROT_WRITE, kind, -1, 0);
        if memory == libc::MAP_FAILED {
            return None;
        }
        let mut trace = Trace { env, length: 0, frames: memory.cast() };
        get_call_trace(&mut trace, MAX_FRAMES as jint, context);
        if trace.length <= 0 {
            get_call_trace(&mut trace, MAX_FRAMES as jint, &in_caller(context));
        }
        let length = usize::try_from(trace.length).ok().filter(|length| (1..MAX_FRAMES).contains(length));
        let frames = length.map(|length| std::slice::from_raw_parts(trace.frames, length));
        let count = frames.map(|frames| frames.iter().filter(|frame| !frame.method.is_null()).count());
        libc::munmap(memory, bytes);
        count
    }
}

/// A compiled method touches the stack ahead before it has a frame, while the way back to its caller is on top.
unsafe fn in_caller(context: &ucontext_t) -> ucontext_t {
    // The C library's type is longer than the kernel's, so only the registers are copied.
    // SAFETY: a context is plain numbers, and the stack pointer is within this thread's stack.
    unsafe {
        let mut caller: ucontext_t = std::mem::zeroed();
        caller.uc_mcontext = context.uc_mcontext;
        let registers = &mut caller.uc_mcontext.gregs;
        registers[REG_RIP as usize] = (registers[REG_RSP as usize] as *const i64).read();
        registers[REG_RSP as usize] += 8;
        caller
    }
}

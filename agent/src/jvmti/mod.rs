//! The JVMTI functions that the agent uses. The environment that adds probes asks for no capability.
//!
//! Without the one to retransform, the JVM keeps the probes when another agent retransforms a class.

mod classes;
mod process;
mod stack;

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;

use jni_sys::{JNI_OK, JNIEnv, JavaVM, jclass, jint, jlong, jobject};

const VERSION_1_0: jint = 0x3001_0000;

/// Positions in the function table, counted from 1 as the specification does.
const SET_EVENT_NOTIFICATION_MODE: usize = 2;
const ALLOCATE: usize = 46;
const DEALLOCATE: usize = 47;
const SET_EVENT_CALLBACKS: usize = 122;
const GET_SYSTEM_PROPERTY: usize = 131;

#[derive(Clone, Copy)]
pub enum Event {
    VmInit = 50,
    VmDeath = 51,
    ClassFileLoadHook = 54,
}

type OnInit = unsafe extern "system" fn(Jvmti, *mut JNIEnv, jobject);
type OnDeath = unsafe extern "system" fn(Jvmti, *mut JNIEnv);
type OnClassLoad = unsafe extern "system" fn(
    Jvmti,
    *mut JNIEnv,
    jclass,
    jobject,
    *const c_char,
    jobject,
    jint,
    *const u8,
    *mut jint,
    *mut *mut u8,
);

/// The start of `jvmtiEventCallbacks`.
#[repr(C)]
pub struct Callbacks {
    vm_init: OnInit,
    vm_death: OnDeath,
    thread_start_and_end: [usize; 2],
    class_file_load_hook: OnClassLoad,
}

impl Callbacks {
    pub fn new(vm_init: OnInit, vm_death: OnDeath, class_file_load_hook: OnClassLoad) -> Self {
        Self { vm_init, vm_death, thread_start_and_end: [0; 2], class_file_load_hook }
    }
}

/// A `jvmtiEnv*`, which is valid for as long as the JVM.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Jvmti(*const *const *const c_void);

// SAFETY: an environment may be used on every thread.
unsafe impl Send for Jvmti {}
// SAFETY: as above.
unsafe impl Sync for Jvmti {}

impl Jvmti {
    /// A new one, whose load hook runs after those of the environments that exist.
    ///
    /// # Safety
    /// `vm` is a live JVM.
    pub unsafe fn of(vm: *mut JavaVM) -> Option<Self> {
        let mut env = null_mut();
        // SAFETY: every JVM has `GetEnv`.
        (unsafe { ((**vm).v1_2.GetEnv)(vm, &mut env, VERSION_1_0) } == JNI_OK).then_some(Self(env.cast()))
    }

    /// # Safety
    /// `F` is the type that the specification gives the function at `position`.
    unsafe fn function<F: Copy>(self, position: usize) -> F {
        // SAFETY: the table has an entry of pointer size for each function.
        unsafe { *(*self.0).add(position - 1).cast::<F>() }
    }

    pub fn set_callbacks(self, callbacks: &Callbacks) {
        type Set = unsafe extern "system" fn(Jvmti, *const Callbacks, jint) -> jint;
        // SAFETY: the JVM copies as many bytes as it is told.
        unsafe { self.function::<Set>(SET_EVENT_CALLBACKS)(self, callbacks, size_of::<Callbacks>() as jint) };
    }

    pub fn enable(self, event: Event) {
        self.set_mode(event, true);
    }

    pub fn disable(self, event: Event) {
        self.set_mode(event, false);
    }

    fn set_mode(self, event: Event, is_enabled: bool) {
        type Set = unsafe extern "C" fn(Jvmti, jint, jint, jobject, ...) -> jint;
        // SAFETY: a null thread means all threads.
        unsafe {
            self.function::<Set>(SET_EVENT_NOTIFICATION_MODE)(
                self,
                is_enabled.into(),
                event as jint,
                null_mut(),
            )
        };
    }

    /// # Safety
    /// A JVMTI function allocated `memory`, and nothing uses it afterwards.
    unsafe fn free<T>(self, memory: *mut T) {
        type Free = unsafe extern "system" fn(Jvmti, *mut c_void) -> jint;
        // SAFETY: as the caller says.
        unsafe { self.function::<Free>(DEALLOCATE)(self, memory.cast()) };
    }

    pub fn system_property(self, name: &CStr) -> Option<String> {
        type Get = unsafe extern "system" fn(Jvmti, *const c_char, *mut *mut c_char) -> jint;
        // SAFETY: on success, it gives a C string that is ours to free.
        let value = unsafe {
            self.text(|value| self.function::<Get>(GET_SYSTEM_PROPERTY)(self, name.as_ptr(), value))
        };
        Some(String::from_utf8_lossy(&value?).into_owned())
    }

    /// Copies bytes into memory that the JVM will free.
    pub fn copy(self, bytes: &[u8]) -> Option<*mut u8> {
        type Allocate = unsafe extern "system" fn(Jvmti, jlong, *mut *mut u8) -> jint;
        let mut memory = null_mut();
        // SAFETY: on success, `memory` has room for the bytes.
        unsafe {
            (self.function::<Allocate>(ALLOCATE)(self, bytes.len() as jlong, &mut memory) == 0).then(|| {
                memory.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
                memory
            })
        }
    }
}

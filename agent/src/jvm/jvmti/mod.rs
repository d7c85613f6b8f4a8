//! The JVMTI functions that the agent uses. They are written by hand, since the `jni` crate has only JNI.
//!
//! The environment that adds probes asks for no capability. Without the one to retransform, the JVM keeps the probes
//! when another agent retransforms a class.

mod classes;
mod events;
mod process;
mod stack;

pub use classes::{Field, MANY_CLASSES};
pub use events::{Callbacks, Event, LoadHook, Loaders, LoadingClass};

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;

use jni::JNIEnv;
use jni::errors::{Error, JniError};
use jni::sys::{JavaVM, jint, jlong};

use super::Result;

const VERSION_1_0: jint = 0x3001_0000;

/// Positions in the function table, counted from 1 as the specification does.
const ALLOCATE: usize = 46;
const DEALLOCATE: usize = 47;
const ADD_CAPABILITIES: usize = 142;

/// A `jvmtiEnv*`, which is valid for as long as the JVM.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Jvmti(*const *const *const c_void);

// SAFETY: an environment may be used on every thread.
unsafe impl Send for Jvmti {}
// SAFETY: as above.
unsafe impl Sync for Jvmti {}

/// By its position among the bit fields of `jvmtiCapabilities`, counted from 0.
#[derive(Clone, Copy)]
enum Capability {
    NativeMethodBindEvents = 30,
    RetransformClasses = 37,
}

/// Turns what a JVMTI function returns into a result.
fn check(code: jint) -> Result<()> {
    if code == 0 { Ok(()) } else { Err(Error::JniCall(JniError::Other(code))) }
}

impl Jvmti {
    /// A new environment, whose load hook runs after those of the environments that exist.
    pub fn new(env: &JNIEnv) -> Result<Self> {
        // SAFETY: it is the JVM that this thread is in.
        unsafe { Self::of(env.get_java_vm()?.get_java_vm_pointer()) }
    }

    /// A new environment for a JVM that has no JNI environment yet.
    ///
    /// # Safety
    /// `vm` is a live JVM.
    pub unsafe fn of(vm: *mut JavaVM) -> Result<Self> {
        let mut env = null_mut();
        // SAFETY: as the caller says.
        unsafe {
            let get_env = (**vm).GetEnv.ok_or(Error::JavaVMMethodNotFound("GetEnv"))?;
            check(get_env(vm, &mut env, VERSION_1_0))?;
        }
        Ok(Self(env.cast()))
    }

    /// # Safety
    /// `F` is the type that the specification gives the function at `position`.
    unsafe fn function<F: Copy>(self, position: usize) -> F {
        // SAFETY: the table has an entry of pointer size for each function.
        unsafe { *(*self.0).add(position - 1).cast::<F>() }
    }

    fn add_capability(self, capability: Capability) -> Result<()> {
        type Add = unsafe extern "system" fn(Jvmti, *const [u32; 4]) -> jint;
        let position = capability as usize;
        let bit = if cfg!(target_endian = "little") { position % 32 } else { 31 - position % 32 };
        let mut capabilities = [0; 4];
        capabilities[position / 32] = 1 << bit;
        // SAFETY: the structure has 128 bits.
        check(unsafe { self.function::<Add>(ADD_CAPABILITIES)(self, &capabilities) })
    }

    /// Copies bytes into memory that the JVM will free.
    fn allocate_copy(self, bytes: &[u8]) -> Result<*mut u8> {
        type Allocate = unsafe extern "system" fn(Jvmti, jlong, *mut *mut u8) -> jint;
        let mut memory = null_mut();
        // SAFETY: on success, `memory` has room for the bytes.
        unsafe {
            check(self.function::<Allocate>(ALLOCATE)(self, bytes.len() as jlong, &mut memory))?;
            memory.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        }
        Ok(memory)
    }

    /// # Safety
    /// A JVMTI function allocated `memory`, and nothing uses it afterwards.
    unsafe fn free<T>(self, memory: *mut T) {
        type Free = unsafe extern "system" fn(Jvmti, *mut c_void) -> jint;
        // SAFETY: as the caller says.
        unsafe { self.function::<Free>(DEALLOCATE)(self, memory.cast()) };
    }

    /// Copies and frees the list that a JVMTI function gives.
    ///
    /// # Safety
    /// If `get` returns 0, it has allocated a list and said how long that is.
    unsafe fn list<T: Copy>(self, get: impl FnOnce(*mut jint, *mut *mut T) -> jint) -> Result<Vec<T>> {
        let mut count = 0;
        let mut items = null_mut();
        check(get(&mut count, &mut items))?;
        // SAFETY: as the caller says.
        unsafe {
            let list = (0..count as usize).map(|index| items.add(index).read()).collect();
            self.free(items);
            Ok(list)
        }
    }

    /// Copies and frees the text that a JVMTI function gives.
    ///
    /// # Safety
    /// If `get` returns 0, it has allocated a C string.
    unsafe fn text(self, get: impl FnOnce(*mut *mut c_char) -> jint) -> Result<Vec<u8>> {
        let mut text = null_mut();
        check(get(&mut text))?;
        // SAFETY: as the caller says.
        unsafe {
            let bytes = CStr::from_ptr(text).to_bytes().into();
            self.free(text);
            Ok(bytes)
        }
    }
}

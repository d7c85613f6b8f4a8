//! Events that each have an environment of their own.

use std::ffi::{c_char, c_void};

use jni_sys::{JNIEnv, jint, jmethodID, jobject};

use super::{Event, Jvmti, SET_EVENT_CALLBACKS};

const ADD_CAPABILITIES: usize = 142;

/// Positions in `jvmtiCapabilities`, counted from 0.
#[derive(Clone, Copy)]
pub(super) enum Capability {
    NativeMethodBindEvents = 30,
    RetransformClasses = 37,
    HeapExhaustionEvents = 39,
}

/// It gets the address that a native method is about to have, and may store another.
type OnNativeMethodBind =
    unsafe extern "system" fn(Jvmti, *mut JNIEnv, jobject, jmethodID, *mut c_void, *mut *mut c_void);
type OnResourceExhausted = unsafe extern "system" fn(Jvmti, *mut JNIEnv, jint, *const c_void, *const c_char);

impl Jvmti {
    pub(super) fn add(self, capability: Capability) -> Option<()> {
        type Add = unsafe extern "system" fn(Jvmti, *const [u32; 4]) -> jint;
        let (word, bit) = (capability as usize / 32, capability as usize % 32);
        let mut bits = [0; 4];
        bits[word] = if cfg!(target_endian = "little") { 1 << bit } else { 1 << (31 - bit) };
        // SAFETY: the structure has 128 bits.
        (unsafe { self.function::<Add>(ADD_CAPABILITIES)(self, &bits) } == 0).then_some(())
    }

    pub fn on_native_method_bind(self, callback: OnNativeMethodBind) -> Option<()> {
        self.add(Capability::NativeMethodBindEvents)?;
        self.listen_only_to(Event::NativeMethodBind, callback as *const ());
        Some(())
    }

    pub fn on_resource_exhausted(self, callback: OnResourceExhausted) -> Option<()> {
        self.add(Capability::HeapExhaustionEvents)?;
        self.listen_only_to(Event::ResourceExhausted, callback as *const ());
        Some(())
    }

    fn listen_only_to(self, event: Event, callback: *const ()) {
        type Set = unsafe extern "system" fn(Jvmti, *const *const (), jint) -> jint;
        // `jvmtiEventCallbacks` has the events in order of number.
        let mut callbacks = vec![std::ptr::null(); event as usize - Event::VmInit as usize];
        callbacks.push(callback);
        let size = size_of_val(callbacks.as_slice()) as jint;
        // SAFETY: the JVM copies as many bytes as it is told.
        unsafe { self.function::<Set>(SET_EVENT_CALLBACKS)(self, callbacks.as_ptr(), size) };
        self.enable(event);
    }
}

//! The events that the agent listens to, above all the hook through which each class passes as it loads.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;

use ducat_classfile::{ClassFile, ClassName};
use jni::JNIEnv;
use jni::objects::{JClass, JObject};
use jni::sys::{jint, jmethodID, jobject};

use super::{Capability, Jvmti};
use crate::jvm::guarded;

const SET_EVENT_NOTIFICATION_MODE: usize = 2;
const SET_EVENT_CALLBACKS: usize = 122;

#[derive(Clone, Copy)]
#[cfg_attr(not(all(target_os = "linux", target_arch = "x86_64")), allow(dead_code))]
pub enum Event {
    VmInit = 50,
    VmDeath = 51,
    ThreadStart = 52,
    ClassFileLoadHook = 54,
    ClassLoad = 55,
    ClassPrepare = 56,
    NativeMethodBind = 67,
}

/// Gets a native method, the address of its code, and a place for the address to use instead.
type OnBind = unsafe extern "system" fn(Jvmti, JNIEnv, JObject, jmethodID, *mut c_void, *mut *mut c_void);

type OnClassLoad = unsafe extern "system" fn(
    Jvmti,
    JNIEnv,
    JClass,
    JObject,
    *const c_char,
    JObject,
    jint,
    *const u8,
    *mut jint,
    *mut *mut u8,
);

/// The start of `jvmtiEventCallbacks`, which has a pointer for each event from number 50 on.
#[derive(Default)]
#[repr(C)]
pub struct Callbacks {
    pub vm_init: Option<extern "system" fn(Jvmti, JNIEnv, JObject)>,
    pub vm_death: Option<extern "system" fn(Jvmti, JNIEnv)>,
    pub thread_start: Option<extern "system" fn(Jvmti, JNIEnv, JObject)>,
    pub event_53: usize,
    pub class_file_load_hook: Option<OnClassLoad>,
    pub class_load: Option<extern "system" fn(Jvmti, JNIEnv, JObject, JClass)>,
    pub class_prepare: Option<extern "system" fn(Jvmti, JNIEnv, JObject, JClass)>,
    pub events_57_to_66: [usize; 10],
    pub native_method_bind: Option<OnBind>,
}

/// A class that the JVM is about to define.
pub struct LoadingClass<'l> {
    pub name: &'l ClassName,
    pub bytes: &'l [u8],
    /// Null for the boot loader.
    pub loader: &'l JObject<'l>,
    /// It may be null.
    pub protection_domain: &'l JObject<'l>,
    /// Whether the class exists already, and is getting new code.
    pub is_redefinition: bool,
}

#[derive(PartialEq, Eq)]
pub enum Loaders {
    Boot,
    All,
}

/// Rewrites classes as they load.
pub trait LoadHook {
    /// Whose classes it sees.
    const LOADERS: Loaders;

    /// The bytes to load instead, if any.
    fn rewrite(env: &mut JNIEnv, jvmti: Jvmti, class: &LoadingClass) -> Option<Vec<u8>>;
}

impl Callbacks {
    pub fn with_load_hook<Hook: LoadHook>() -> Self {
        Self { class_file_load_hook: Some(on_class_load::<Hook>), ..Self::default() }
    }
}

#[allow(clippy::too_many_arguments, reason = "JVMTI sets the signature")]
unsafe extern "system" fn on_class_load<Hook: LoadHook>(
    jvmti: Jvmti,
    mut env: JNIEnv,
    redefined: JClass,
    loader: JObject,
    name: *const c_char,
    protection_domain: JObject,
    length: jint,
    data: *const u8,
    new_length: *mut jint,
    new_data: *mut *mut u8,
) {
    if Hook::LOADERS == Loaders::Boot && !loader.is_null() {
        return;
    }
    let rewritten = guarded(|| {
        // SAFETY: the JVM passes `length` bytes.
        let bytes = unsafe { std::slice::from_raw_parts(data, usize::try_from(length).ok()?) };
        let name = if name.is_null() {
            // A loader need not say it.
            ClassFile::parse(bytes).ok()?.name
        } else {
            // SAFETY: the JVM passes a C string.
            ClassName::new(unsafe { CStr::from_ptr(name) }.to_bytes())
        };
        let is_redefinition = !redefined.is_null();
        let class = LoadingClass {
            name,
            bytes,
            loader: &loader,
            protection_domain: &protection_domain,
            is_redefinition,
        };
        Hook::rewrite(&mut env, jvmti, &class)
    });
    if let Some(bytes) = rewritten
        && let Ok(length) = jint::try_from(bytes.len())
        && let Ok(copy) = jvmti.allocate_copy(&bytes)
    {
        // SAFETY: both point to the JVM's variables for the result.
        unsafe {
            *new_length = length;
            *new_data = copy;
        }
    }
}

impl Jvmti {
    /// Replaces all the callbacks of this environment.
    pub fn set_callbacks(self, callbacks: &Callbacks) {
        type Set = unsafe extern "system" fn(Jvmti, *const Callbacks, jint) -> jint;
        // SAFETY: the JVM copies as many bytes as it is told.
        unsafe { self.function::<Set>(SET_EVENT_CALLBACKS)(self, callbacks, size_of::<Callbacks>() as jint) };
    }

    pub fn enable(self, event: Event) {
        self.set_mode(event, 1);
    }

    pub fn disable(self, event: Event) {
        self.set_mode(event, 0);
    }

    fn set_mode(self, event: Event, mode: jint) {
        type Set = unsafe extern "C" fn(Jvmti, jint, jint, jobject, ...) -> jint;
        // SAFETY: a null thread means all threads.
        unsafe { self.function::<Set>(SET_EVENT_NOTIFICATION_MODE)(self, mode, event as jint, null_mut()) };
    }

    /// Reports each native method as the JVM links it. This takes the place of the environment's other callbacks.
    pub fn watch_native_methods(self, on_bind: OnBind) {
        if self.add_capability(Capability::NativeMethodBindEvents).is_ok() {
            self.set_callbacks(&Callbacks { native_method_bind: Some(on_bind), ..Callbacks::default() });
            self.enable(Event::NativeMethodBind);
        }
    }
}

//! The JVM as a process: its properties, its threads, and the native code behind its methods.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};

use jni_sys::{JNIEnv, jint, jmethodID, jobject};

use super::{Jvmti, SET_EVENT_CALLBACKS, SET_EVENT_NOTIFICATION_MODE};

const GET_ALL_THREADS: usize = 4;
const GET_THREAD_INFO: usize = 9;
const GET_METHOD_NAME: usize = 64;
#[cfg(target_os = "linux")]
const SET_SYSTEM_PROPERTY: usize = 132;
const ADD_CAPABILITIES: usize = 142;

const FIRST_EVENT: usize = 50;
const NATIVE_METHOD_BIND: usize = 67;

/// `jvmtiCapabilities` with only its 31st bit, `can_generate_native_method_bind_events`.
const BIND_EVENTS: [u32; 4] = [if cfg!(target_endian = "little") { 1 << 30 } else { 1 << 1 }, 0, 0, 0];

/// It gets the method, the address of its code, and a place for the address to use instead.
pub type OnBind =
    unsafe extern "system" fn(Jvmti, *mut JNIEnv, jobject, jmethodID, *mut c_void, *mut *mut c_void);

/// `jvmtiThreadInfo`
#[repr(C)]
struct ThreadInfo {
    name: *mut c_char,
    priority: jint,
    is_daemon: u8,
    group: jobject,
    context_loader: jobject,
}

impl Jvmti {
    /// Only while agents load.
    #[cfg(target_os = "linux")]
    pub fn set_system_property(self, name: &CStr, value: &CStr) {
        type Set = unsafe extern "system" fn(Jvmti, *const c_char, *const c_char) -> jint;
        // SAFETY: both are C strings, which the JVM copies.
        unsafe { self.function::<Set>(SET_SYSTEM_PROPERTY)(self, name.as_ptr(), value.as_ptr()) };
    }

    /// The names of the platform threads that are alive.
    pub fn thread_names(self) -> Vec<Vec<u8>> {
        type All = unsafe extern "system" fn(Jvmti, *mut jint, *mut *mut jobject) -> jint;
        type Info = unsafe extern "system" fn(Jvmti, jobject, *mut ThreadInfo) -> jint;
        let mut count = 0;
        let mut threads = null_mut();
        let mut names = Vec::new();
        // SAFETY: on success, each function has allocated the list or the name that it gives.
        unsafe {
            if self.function::<All>(GET_ALL_THREADS)(self, &mut count, &mut threads) != 0 {
                return names;
            }
            for index in 0..count as usize {
                let mut info: ThreadInfo = std::mem::zeroed();
                if self.function::<Info>(GET_THREAD_INFO)(self, *threads.add(index), &mut info) == 0 {
                    names.push(CStr::from_ptr(info.name).to_bytes().into());
                    self.free(info.name);
                }
            }
            self.free(threads);
        }
        names
    }

    /// Reports each native method as the JVM links it. This takes the place of the environment's other callbacks.
    pub fn watch_native_methods(self, on_bind: OnBind) {
        type Add = unsafe extern "system" fn(Jvmti, *const [u32; 4]) -> jint;
        type SetCallbacks = unsafe extern "system" fn(Jvmti, *const Option<OnBind>, jint) -> jint;
        type SetMode = unsafe extern "C" fn(Jvmti, jint, jint, jobject, ...) -> jint;
        let mut callbacks = [None; NATIVE_METHOD_BIND - FIRST_EVENT + 1];
        callbacks[NATIVE_METHOD_BIND - FIRST_EVENT] = Some(on_bind);
        let size = size_of_val(&callbacks) as jint;
        // SAFETY: the callbacks are in the order of their events. Without the capability, the last call only fails.
        unsafe {
            self.function::<Add>(ADD_CAPABILITIES)(self, &BIND_EVENTS);
            self.function::<SetCallbacks>(SET_EVENT_CALLBACKS)(self, callbacks.as_ptr(), size);
            self.function::<SetMode>(SET_EVENT_NOTIFICATION_MODE)(
                self,
                1,
                NATIVE_METHOD_BIND as jint,
                null_mut(),
            );
        }
    }

    /// A method's name, followed by its descriptor.
    ///
    /// # Safety
    /// The method's class is loaded.
    pub unsafe fn method_signature(self, method: jmethodID) -> Option<Vec<u8>> {
        type Get = unsafe extern "system" fn(
            Jvmti,
            jmethodID,
            *mut *mut c_char,
            *mut *mut c_char,
            *const (),
        ) -> jint;
        // SAFETY: the JVM leaves out what has a null pointer.
        unsafe {
            let get = self.function::<Get>(GET_METHOD_NAME);
            let name = self.text(|name| get(self, method, name, null_mut(), null()))?;
            let descriptor = self.text(|descriptor| get(self, method, null_mut(), descriptor, null()))?;
            Some([name, descriptor].concat())
        }
    }
}

//! The JVM as a process: its properties, its threads and the names of its methods.

use std::ffi::{CStr, c_char};
use std::path::PathBuf;
use std::ptr::{null, null_mut};

use jni::sys::{jint, jmethodID, jobject};

use super::Jvmti;
use crate::jvm::Result;

const GET_ALL_THREADS: usize = 4;
const GET_THREAD_INFO: usize = 9;
const GET_METHOD_NAME: usize = 64;
const GET_SYSTEM_PROPERTY: usize = 131;
#[cfg(target_os = "linux")]
const SET_SYSTEM_PROPERTY: usize = 132;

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
    pub fn system_property(self, name: &CStr) -> Option<String> {
        type Get = unsafe extern "system" fn(Jvmti, *const c_char, *mut *mut c_char) -> jint;
        // SAFETY: on success, it gives a C string that is ours to free.
        let value = unsafe {
            self.text(|value| self.function::<Get>(GET_SYSTEM_PROPERTY)(self, name.as_ptr(), value))
        };
        Some(String::from_utf8_lossy(&value.ok()?).into_owned())
    }

    /// The entries of a property such as `java.class.path`, as absolute paths. An empty entry is left out.
    pub fn path_property(self, name: &CStr) -> Vec<PathBuf> {
        let value = self.system_property(name).unwrap_or_default();
        std::env::split_paths(&value).filter_map(|entry| std::path::absolute(entry).ok()).collect()
    }

    /// It works only while agents load.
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
        let mut names = Vec::new();
        // SAFETY: on success, each function has allocated the list or the name that it gives.
        unsafe {
            let threads = self.list(|count, list| self.function::<All>(GET_ALL_THREADS)(self, count, list));
            for thread in threads.unwrap_or_default() {
                let mut info: ThreadInfo = std::mem::zeroed();
                if self.function::<Info>(GET_THREAD_INFO)(self, thread, &mut info) == 0 {
                    names.push(CStr::from_ptr(info.name).to_bytes().into());
                    self.free(info.name);
                }
            }
        }
        names
    }

    /// A method's name, followed by its descriptor.
    ///
    /// # Safety
    /// The method's class is loaded.
    pub unsafe fn method_signature(self, method: jmethodID) -> Result<Vec<u8>> {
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
            Ok([name, descriptor].concat())
        }
    }
}

//! The JNI calls that the agent makes. A Java exception becomes `None` and never reaches the program.

mod classes;
mod locations;
mod objects;
mod soft;
mod threads;
mod uses;

pub use classes::{Field, Weak};
pub use objects::{Global, Ints, KeptClass, Object};
pub use threads::StackSizeField;

use std::ffi::CStr;
use std::ptr::{null, null_mut};

use jni_sys::{JNIEnv, JNINativeInterface__1_2, jclass, jint};

/// A thread's JNI environment, during one call from the JVM. The JVM frees its references afterwards.
#[derive(Clone, Copy)]
pub struct Jni(*mut JNIEnv);

/// A class of the boot loader.
#[derive(Clone, Copy)]
pub struct BootClass(jclass);

impl Jni {
    /// # Safety
    /// `env` is the current thread's, and the result is dropped before the JVM's call returns.
    pub unsafe fn new(env: *mut JNIEnv) -> Self {
        Self(env)
    }

    /// Makes a call, and clears the exception that it may have left.
    fn attempt<T>(self, call: impl FnOnce(&JNINativeInterface__1_2) -> T) -> Option<T> {
        // SAFETY: the environment is live, and both functions may be called with an exception pending.
        unsafe {
            let functions = &(**self.0).v1_2;
            let result = call(functions);
            let threw = (functions.ExceptionCheck)(self.0);
            (functions.ExceptionClear)(self.0);
            (!threw).then_some(result)
        }
    }

    /// Frees the local references that `work` makes, of which JNI promises room for only 16. Its result must hold none.
    pub fn in_frame<T: 'static>(self, work: impl FnOnce() -> Option<T>) -> Option<T> {
        // SAFETY: the environment is live.
        self.attempt(|jni| unsafe { (jni.PushLocalFrame)(self.0, 16) }).filter(|&error| error == 0)?;
        let result = work();
        // SAFETY: this is the frame that was pushed above.
        self.attempt(|jni| unsafe { (jni.PopLocalFrame)(self.0, null_mut()) });
        result
    }

    pub fn define_boot_class(self, bytes: &[u8]) -> Option<BootClass> {
        let data = bytes.as_ptr().cast();
        let length = bytes.len() as jint;
        // SAFETY: a null name is taken from the bytes, and a null loader is the boot loader.
        self.attempt(|jni| BootClass(unsafe { (jni.DefineClass)(self.0, null(), null_mut(), data, length) }))
    }

    pub fn find_boot_class(self, name: &CStr) -> Option<BootClass> {
        // SAFETY: the name is a C string.
        self.attempt(|jni| BootClass(unsafe { (jni.FindClass)(self.0, name.as_ptr()) }))
    }

    /// Calls a static method that has no arguments and no result.
    pub fn call(self, BootClass(class): BootClass, name: &CStr) -> Option<()> {
        // SAFETY: `class` is a live reference.
        let method = self.attempt(|jni| unsafe {
            (jni.GetStaticMethodID)(self.0, class, name.as_ptr(), c"()V".as_ptr())
        })?;
        // SAFETY: the method is this class's and reads no arguments.
        self.attempt(|jni| unsafe { (jni.CallStaticVoidMethodA)(self.0, class, method, null()) })
    }

    pub fn static_int(self, BootClass(class): BootClass, name: &CStr) -> Option<jint> {
        // SAFETY: `class` is a live reference.
        let field = self
            .attempt(|jni| unsafe { (jni.GetStaticFieldID)(self.0, class, name.as_ptr(), c"I".as_ptr()) })?;
        // SAFETY: the field is this class's and is an int.
        self.attempt(|jni| unsafe { (jni.GetStaticIntField)(self.0, class, field) })
    }

    /// Initialises a class and sets one of its static fields.
    pub fn set_int(self, BootClass(class): BootClass, name: &CStr, value: jint) -> Option<()> {
        // SAFETY: `class` is a live reference.
        let field = self
            .attempt(|jni| unsafe { (jni.GetStaticFieldID)(self.0, class, name.as_ptr(), c"I".as_ptr()) })?;
        // SAFETY: the field is this class's and is an int.
        self.attempt(|jni| unsafe { (jni.SetStaticIntField)(self.0, class, field, value) })
    }
}

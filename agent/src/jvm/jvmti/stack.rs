//! Reads the stack of the current thread. This needs no capability, and runs no Java code.

use std::ptr::null_mut;

use ducat_classfile::ClassNameBuf;
use jni::JNIEnv;
use jni::objects::JClass;
use jni::sys::{jclass, jint, jlong, jmethodID, jobject};

use super::Jvmti;
use crate::jvm::expect_references;

const GET_METHOD_DECLARING_CLASS: usize = 65;
const GET_STACK_TRACE: usize = 104;

/// `jvmtiFrameInfo`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Frame {
    method: jmethodID,
    location: jlong,
}

impl Jvmti {
    /// The classes of the innermost `depth` methods.
    pub fn calling_classes(self, env: &mut JNIEnv, depth: u8) -> Vec<ClassNameBuf> {
        type Trace = unsafe extern "system" fn(Jvmti, jobject, jint, jint, *mut Frame, *mut jint) -> jint;
        type Declaring = unsafe extern "system" fn(Jvmti, jmethodID, *mut jclass) -> jint;
        let mut frames = vec![Frame { method: null_mut(), location: 0 }; depth.into()];
        let mut count = 0;
        // SAFETY: a null thread is the current one, and there is room for `depth` frames.
        unsafe {
            let trace = self.function::<Trace>(GET_STACK_TRACE);
            trace(self, null_mut(), 0, depth.into(), frames.as_mut_ptr(), &mut count);
        }
        expect_references(env, count + 16);
        let mut names = Vec::new();
        for frame in frames.iter().take(count as usize) {
            let mut class = null_mut();
            // SAFETY: a method that is running stays loaded. The result is null or a local reference.
            let class = unsafe {
                self.function::<Declaring>(GET_METHOD_DECLARING_CLASS)(self, frame.method, &mut class);
                JClass::from_raw(class)
            };
            names.extend(self.class_name(&class));
        }
        names
    }
}

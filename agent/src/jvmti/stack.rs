//! Reads the stack of the current thread. This needs no capability, and runs no Java code.

use std::ptr::null_mut;

use jni_sys::{jclass, jint, jlong, jmethodID, jobject};

use super::Jvmti;
use crate::jni::{Jni, Object};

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
    /// The internal names of the classes of the innermost `depth` methods.
    pub fn calling_classes(self, jni: Jni, depth: u8) -> Vec<Vec<u8>> {
        type Trace = unsafe extern "system" fn(Jvmti, jobject, jint, jint, *mut Frame, *mut jint) -> jint;
        type Declaring = unsafe extern "system" fn(Jvmti, jmethodID, *mut jclass) -> jint;
        let mut frames = vec![Frame { method: null_mut(), location: 0 }; depth.into()];
        let mut count = 0;
        // SAFETY: a null thread is the current one, and there is room for `depth` frames.
        unsafe {
            let trace = self.function::<Trace>(GET_STACK_TRACE);
            trace(self, null_mut(), 0, depth.into(), frames.as_mut_ptr(), &mut count);
        }
        jni.make_room(count + 16);
        let mut names = Vec::new();
        for frame in frames.iter().take(count as usize) {
            let mut class = null_mut();
            // SAFETY: a method that is running stays loaded. The result is null or a local reference.
            let class = unsafe {
                self.function::<Declaring>(GET_METHOD_DECLARING_CLASS)(self, frame.method, &mut class);
                Object::new(class)
            };
            names.extend(class.and_then(|class| self.class_name(class)));
        }
        names
    }
}

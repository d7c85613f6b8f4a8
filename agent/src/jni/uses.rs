//! JNI calls for recording what tests use.

use jni_sys::jint;

use super::{Ints, Jni, Object};

impl Jni {
    pub fn class_of(self, object: Object<'_>) -> Option<Object<'_>> {
        // SAFETY: the object is live.
        self.attempt(|jni| unsafe { Object::new((jni.GetObjectClass)(self.0, object.0)) })?
    }

    /// # Safety
    /// The object is an array of strings.
    pub unsafe fn strings(self, array: Object) -> Option<Vec<String>> {
        // SAFETY: as the caller says, and the JVM checks the bounds.
        unsafe {
            let length = self.attempt(|jni| (jni.GetArrayLength)(self.0, array.0))?;
            let element = |index| {
                self.attempt(|jni| Object::new((jni.GetObjectArrayElement)(self.0, array.0, index)))?
            };
            (0..length).map(|index| self.in_frame(|| self.string(element(index)?))).collect()
        }
    }

    /// Copies the start of the array.
    pub fn get_ints(self, Ints(array): &Ints, values: &mut [jint]) {
        // SAFETY: the array holds ints, `values` has room, and the JVM checks the bounds.
        self.attempt(|jni| unsafe {
            (jni.GetIntArrayRegion)(self.0, array.0, 0, values.len() as jint, values.as_mut_ptr())
        });
    }

    pub fn clear_int(self, Ints(array): &Ints, index: u32) {
        // SAFETY: the array holds ints, and the JVM checks the bounds.
        self.attempt(|jni| unsafe { (jni.SetIntArrayRegion)(self.0, array.0, index as jint, 1, &0) });
    }
}

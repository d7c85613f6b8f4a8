//! JNI calls on a `SoftReference` in a static field. They use its fields, since a full heap may fail any method.

use std::ffi::CStr;

use jni_sys::jlong;

use super::{BootClass, Jni, Object};

impl Jni {
    fn soft_reference<'c>(self, BootClass(class): BootClass, name: &CStr) -> Option<Object<'c>> {
        let descriptor = c"Ljava/lang/ref/SoftReference;";
        // SAFETY: the class is live, and the field is looked up in it.
        unsafe {
            let field = self
                .attempt(|jni| (jni.GetStaticFieldID)(self.0, class, name.as_ptr(), descriptor.as_ptr()))?;
            Object::new(self.attempt(|jni| (jni.GetStaticObjectField)(self.0, class, field))?)
        }
    }

    /// Moves its last use into the far future. The JVM then clears it only when the heap is full.
    pub fn keep_young(self, class: BootClass, name: &CStr) -> Option<()> {
        let reference = self.soft_reference(class, name)?;
        let class = self.class_of(reference)?.0;
        // SAFETY: the field is looked up in the live object's class, and is a long.
        unsafe {
            let field =
                self.attempt(|jni| (jni.GetFieldID)(self.0, class, c"timestamp".as_ptr(), c"J".as_ptr()))?;
            self.attempt(|jni| (jni.SetLongField)(self.0, reference.0, field, jlong::MAX / 2))
        }
    }

    pub fn is_cleared(self, class: BootClass, name: &CStr) -> bool {
        let reference = self.soft_reference(class, name);
        reference.is_some_and(|it| self.field(it, c"referent", c"Ljava/lang/Object;").is_none())
    }
}

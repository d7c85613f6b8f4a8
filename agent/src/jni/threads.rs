//! JNI calls on a `java.lang.Thread` that is about to start.

use jni_sys::{jfieldID, jlong};

use super::{BootClass, Jni, Object};

/// Where a thread has the size that it wants for its stack, in bytes. 0 asks for the default.
pub struct StackSizeField {
    /// Since Java 19 the size is in another object, which this field of the thread holds.
    holder: Option<jfieldID>,
    size: jfieldID,
}

// SAFETY: the id of a field is valid on every thread.
unsafe impl Send for StackSizeField {}
// SAFETY: as above.
unsafe impl Sync for StackSizeField {}

impl StackSizeField {
    pub fn find(jni: Jni) -> Option<Self> {
        let field = |BootClass(class), name: &std::ffi::CStr, descriptor: &std::ffi::CStr| {
            // SAFETY: the class is live.
            jni.attempt(|it| unsafe { (it.GetFieldID)(jni.0, class, name.as_ptr(), descriptor.as_ptr()) })
        };
        let thread = jni.find_boot_class(c"java/lang/Thread")?;
        if let Some(size) = field(thread, c"stackSize", c"J") {
            return Some(Self { holder: None, size });
        }
        let holder = field(thread, c"holder", c"Ljava/lang/Thread$FieldHolder;")?;
        let size = field(jni.find_boot_class(c"java/lang/Thread$FieldHolder")?, c"stackSize", c"J")?;
        Some(Self { holder: Some(holder), size })
    }

    /// # Safety
    /// `thread` is a thread.
    pub unsafe fn update(&self, jni: Jni, thread: Object, change: impl FnOnce(jlong) -> jlong) -> Option<()> {
        // SAFETY: each field is one of its object's class, and has the type that it is read as.
        unsafe {
            let owner = match self.holder {
                Some(holder) => Object::new(jni.attempt(|it| (it.GetObjectField)(jni.0, thread.0, holder))?)?,
                None => thread,
            };
            let size = change(jni.attempt(|it| (it.GetLongField)(jni.0, owner.0, self.size))?);
            jni.attempt(|it| (it.SetLongField)(jni.0, owner.0, self.size, size))
        }
    }
}

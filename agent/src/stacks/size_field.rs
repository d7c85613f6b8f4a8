//! The field in which a `java.lang.Thread` has the size that it wants for its stack.

use jni::JNIEnv;
use jni::objects::{JFieldID, JObject};
use jni::signature::{Primitive, ReturnType};
use jni::sys::jlong;

use crate::jvm::{Result, attempt, in_frame};

const THREAD: &str = "java/lang/Thread";

/// The size is in bytes, and 0 asks for the default.
pub struct StackSizeField {
    /// Since Java 19 the size is in another object, which this field of the thread holds.
    holder: Option<JFieldID>,
    size: JFieldID,
}

impl StackSizeField {
    pub fn find(env: &mut JNIEnv) -> Result<Self> {
        if let Ok(size) = in_frame(env, |env| env.get_field_id(THREAD, "stackSize", "J")) {
            return Ok(Self { holder: None, size });
        }
        in_frame(env, |env| {
            let holder = env.get_field_id(THREAD, "holder", "Ljava/lang/Thread$FieldHolder;")?;
            let size = env.get_field_id("java/lang/Thread$FieldHolder", "stackSize", "J")?;
            Ok(Self { holder: Some(holder), size })
        })
    }

    /// # Safety
    /// `thread` is a thread.
    pub unsafe fn update(
        &self,
        env: &mut JNIEnv,
        thread: &JObject,
        change: impl FnOnce(jlong) -> jlong,
    ) -> Result<()> {
        attempt(env, |env| {
            // SAFETY: as the caller says.
            let size = unsafe { self.read(env, thread) }?;
            let owner = self.owner(env, thread)?;
            env.set_field_unchecked(&owner, self.size, change(size).into())
        })
    }

    /// # Safety
    /// `thread` is a thread.
    pub unsafe fn read(&self, env: &mut JNIEnv, thread: &JObject) -> Result<jlong> {
        attempt(env, |env| {
            let owner = self.owner(env, thread)?;
            env.get_field_unchecked(&owner, self.size, ReturnType::Primitive(Primitive::Long))?.j()
        })
    }

    fn owner<'l>(&self, env: &mut JNIEnv<'l>, thread: &JObject) -> Result<JObject<'l>> {
        match self.holder {
            Some(holder) => env.get_field_unchecked(thread, holder, ReturnType::Object)?.l(),
            None => env.new_local_ref(thread),
        }
    }
}

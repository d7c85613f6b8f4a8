//! Defines the classes of the Java runtime, which the agent embeds, and uses their static members.

use jni::JNIEnv;
use jni::objects::{GlobalRef, JClass, JIntArray, JObject};
use jni::sys::jint;

use super::{Result, attempt, objects};

/// The class file of a class in `java-harness/src/java/lang`.
macro_rules! runtime_class {
    ($name:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/java/lang/", $name, ".class")).as_slice()
    };
}
pub(crate) use runtime_class;

/// A class of the runtime. It is on the boot loader, where every class can see it.
pub struct RuntimeClass(GlobalRef);

/// An `int[]` of the runtime.
pub struct IntArray(GlobalRef);

impl RuntimeClass {
    pub fn define(env: &mut JNIEnv, bytes: &[u8]) -> Result<Self> {
        let class = attempt(env, |env| env.define_unnamed_class(&JObject::null(), bytes))?;
        objects::global(env, &env.auto_local(class)).map(Self)
    }

    fn class(&self) -> &JClass<'static> {
        self.0.as_obj().into()
    }

    /// Calls a static method that has no arguments and no result.
    pub fn call(&self, env: &mut JNIEnv, name: &str) -> Result<()> {
        attempt(env, |env| env.call_static_method(self.class(), name, "()V", &[])?.v())
    }

    pub fn int(&self, env: &mut JNIEnv, field: &str) -> Result<jint> {
        attempt(env, |env| env.get_static_field(self.class(), field, "I")?.i())
    }

    /// Initialises the class first, as the other methods do.
    pub fn set_int(&self, env: &mut JNIEnv, field: &str, value: jint) -> Result<()> {
        attempt(env, |env| env.set_static_field(self.class(), (self.class(), field, "I"), value.into()))
    }

    pub fn object<'l>(&self, env: &mut JNIEnv<'l>, field: &str, descriptor: &str) -> Result<JObject<'l>> {
        attempt(env, |env| env.get_static_field(self.class(), field, descriptor)?.l())
    }

    pub fn int_array(&self, env: &mut JNIEnv, field: &str) -> Result<IntArray> {
        let array = self.object(env, field, "[I")?;
        objects::global(env, &array).map(IntArray)
    }
}

/// An access outside the bounds does nothing.
impl IntArray {
    fn array(&self) -> &JIntArray<'static> {
        self.0.as_obj().into()
    }

    /// Copies the start of the array.
    pub fn read(&self, env: &mut JNIEnv, values: &mut [jint]) {
        let _ = attempt(env, |env| env.get_int_array_region(self.array(), 0, values));
    }

    pub fn write(&self, env: &mut JNIEnv, start: u32, values: &[jint]) {
        let _ = attempt(env, |env| env.set_int_array_region(self.array(), start as jint, values));
    }
}

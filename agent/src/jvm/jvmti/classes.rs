//! Looks at loaded classes and retransforms them. Nothing here loads or initialises a class.

use std::ffi::c_char;
use std::ptr::{null, null_mut};

use ducat_classfile::{ClassName, ClassNameBuf, access};
use jni::JNIEnv;
use jni::errors::Error;
use jni::objects::{JClass, JObject, JObjectArray};
use jni::sys::{jclass, jfieldID, jint, jmethodID, jobject};

use super::{Callbacks, Capability, Event, Jvmti, LoadHook, check};
use crate::jvm::{Result, expect_references, in_frame};

const GET_CLASS_SIGNATURE: usize = 48;
const GET_CLASS_METHODS: usize = 52;
const GET_CLASS_FIELDS: usize = 53;
const GET_CLASS_LOADER: usize = 57;
const GET_FIELD_NAME: usize = 60;
const GET_FIELD_MODIFIERS: usize = 62;
const GET_LOADED_CLASSES: usize = 78;
const RETRANSFORM_CLASSES: usize = 152;

/// More classes than a JVM has loaded when its first test class loads.
pub const MANY_CLASSES: i32 = 1 << 15;

/// A field of a loaded class, which may be one that reflection hides.
pub struct Field<'c> {
    class: &'c JClass<'c>,
    id: jfieldID,
    pub name: Vec<u8>,
    modifiers: u16,
}

impl Field<'_> {
    pub fn is(&self, flag: u16) -> bool {
        self.modifiers & flag != 0
    }

    /// Puts a `java.lang.reflect.Field` for it into an array. The `jni` crate has no `ToReflectedField`.
    pub fn reflect_into(&self, env: &mut JNIEnv, array: &JObjectArray, index: jint) -> Result<()> {
        in_frame(env, |env| {
            // SAFETY: the environment is live, the id is of that class, and the result is null or a local reference.
            let reflected = unsafe {
                let raw = env.get_raw();
                let reflect =
                    (**raw).ToReflectedField.ok_or(Error::JNIEnvMethodNotFound("ToReflectedField"))?;
                JObject::from_raw(reflect(raw, self.class.as_raw(), self.id, self.is(access::STATIC).into()))
            };
            if env.exception_check()? {
                return Err(Error::JavaException);
            }
            env.set_object_array_element(array, index, reflected)
        })
    }
}

impl Jvmti {
    /// A new environment that may [retransform](Self::hook_and_retransform) classes.
    pub fn for_retransforming(env: &JNIEnv) -> Result<Self> {
        let jvmti = Self::new(env)?;
        jvmti.add_capability(Capability::RetransformClasses)?;
        Ok(jvmti)
    }

    /// Passes each class that loads from now on through a hook, and those loaded ones that `is_wanted` picks.
    pub fn hook_and_retransform<Hook: LoadHook>(
        self,
        env: &mut JNIEnv,
        is_wanted: impl Fn(&mut JNIEnv, &JClass, &ClassName) -> bool,
    ) -> Result<()> {
        type Retransform = unsafe extern "system" fn(Jvmti, jint, *const jclass) -> jint;
        self.set_callbacks(&Callbacks::with_load_hook::<Hook>());
        self.enable(Event::ClassFileLoadHook);
        expect_references(env, MANY_CLASSES);
        let mut wanted = Vec::new();
        for class in self.loaded_classes(env) {
            if self.class_name(&class).is_some_and(|name| is_wanted(env, &class, &name)) {
                wanted.push(class.as_raw());
            }
        }
        // SAFETY: the references are live classes.
        check(unsafe {
            self.function::<Retransform>(RETRANSFORM_CLASSES)(self, wanted.len() as jint, wanted.as_ptr())
        })
    }

    /// They are local references in the frame of `env`.
    pub fn loaded_classes<'l>(self, _env: &JNIEnv<'l>) -> Vec<JClass<'l>> {
        type Get = unsafe extern "system" fn(Jvmti, *mut jint, *mut *mut jclass) -> jint;
        // SAFETY: it gives a list of local references.
        unsafe {
            let classes =
                self.list(|count, list| self.function::<Get>(GET_LOADED_CLASSES)(self, count, list));
            classes.unwrap_or_default().into_iter().map(|class| JClass::from_raw(class)).collect()
        }
    }

    /// `None` for null, an array or a primitive type.
    pub fn class_name(self, class: &JClass) -> Option<ClassNameBuf> {
        type Get = unsafe extern "system" fn(Jvmti, jclass, *mut *mut c_char, *const ()) -> jint;
        // SAFETY: the JVM checks that it is a class, and leaves out what has a null pointer.
        let signature = unsafe {
            self.text(|text| self.function::<Get>(GET_CLASS_SIGNATURE)(self, class.as_raw(), text, null()))
        };
        Some(ClassName::new(signature.ok()?.strip_prefix(b"L")?.strip_suffix(b";")?).to_owned())
    }

    /// `None` for the boot loader.
    pub fn loader_of<'l>(self, class: &JClass<'l>) -> Option<JObject<'l>> {
        type Get = unsafe extern "system" fn(Jvmti, jclass, *mut jobject) -> jint;
        let mut loader = null_mut();
        // SAFETY: it gives null or a local reference.
        let loader = unsafe {
            self.function::<Get>(GET_CLASS_LOADER)(self, class.as_raw(), &mut loader);
            JObject::from_raw(loader)
        };
        if loader.is_null() { None } else { Some(loader) }
    }

    /// Makes the JVM create the `jmethodID` of each method of a class that is linked.
    #[cfg_attr(not(all(target_os = "linux", target_arch = "x86_64")), allow(dead_code))]
    pub fn give_ids_to_methods(self, class: &JClass) {
        type Get = unsafe extern "system" fn(Jvmti, jclass, *mut jint, *mut *mut jmethodID) -> jint;
        // SAFETY: the JVM checks that it is a class.
        let _ = unsafe {
            self.list(|count, list| {
                self.function::<Get>(GET_CLASS_METHODS)(self, class.as_raw(), count, list)
            })
        };
    }

    /// The fields that a class declares. It fails until the class is linked.
    pub fn fields_of<'c>(self, class: &'c JClass<'c>) -> Result<Vec<Field<'c>>> {
        type Fields = unsafe extern "system" fn(Jvmti, jclass, *mut jint, *mut *mut jfieldID) -> jint;
        type Name = unsafe extern "system" fn(
            Jvmti,
            jclass,
            jfieldID,
            *mut *mut c_char,
            *const (),
            *const (),
        ) -> jint;
        type Modifiers = unsafe extern "system" fn(Jvmti, jclass, jfieldID, *mut jint) -> jint;
        let raw = class.as_raw();
        let mut fields = Vec::new();
        // SAFETY: the JVM checks that it is a class, and each id is that of one of its fields.
        unsafe {
            for id in
                self.list(|count, list| self.function::<Fields>(GET_CLASS_FIELDS)(self, raw, count, list))?
            {
                let name = self.text(|name| {
                    self.function::<Name>(GET_FIELD_NAME)(self, raw, id, name, null(), null())
                })?;
                let mut modifiers = 0;
                self.function::<Modifiers>(GET_FIELD_MODIFIERS)(self, raw, id, &mut modifiers);
                fields.push(Field { class, id, name, modifiers: modifiers as u16 });
            }
        }
        Ok(fields)
    }
}

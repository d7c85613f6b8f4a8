//! Reads the program's objects. A null, a missing member and an exception are all errors.

use ducat_classfile::display;
use jni::JNIEnv;
use jni::errors::Error;
use jni::objects::{GlobalRef, JObject, JObjectArray, WeakRef};

use super::{Result, attempt, in_frame};

fn non_null(object: JObject<'_>) -> Result<JObject<'_>> {
    if object.is_null() { Err(Error::NullPtr("an object")) } else { Ok(object) }
}

/// The object in a field.
pub fn field<'l>(
    env: &mut JNIEnv<'l>,
    object: &JObject,
    name: &str,
    descriptor: &str,
) -> Result<JObject<'l>> {
    attempt(env, |env| non_null(env.get_field(object, name, descriptor)?.l()?))
}

/// Calls a method that takes nothing and returns an object of the class with this internal name.
pub fn get<'l>(env: &mut JNIEnv<'l>, object: &JObject, getter: &str, class: &str) -> Result<JObject<'l>> {
    attempt(env, |env| non_null(env.call_method(object, getter, format!("()L{class};"), &[])?.l()?))
}

/// Calls a method that takes nothing and returns a string.
pub fn get_text(env: &mut JNIEnv, object: &JObject, getter: &str) -> Result<String> {
    in_frame(env, |env| {
        let text = get(env, object, getter, "java/lang/String")?;
        // SAFETY: the method's descriptor says so.
        unsafe { string(env, &text) }
    })
}

/// A lone surrogate becomes U+FFFD.
///
/// # Safety
/// The object is a string or null.
pub unsafe fn string(env: &mut JNIEnv, string: &JObject) -> Result<String> {
    attempt(env, |env| {
        // SAFETY: as the caller says.
        let characters = unsafe { env.get_string_unchecked(string.into()) }?;
        Ok(display(characters.to_bytes()).into_owned())
    })
}

/// Reads each element of an array of objects, in a local frame of its own.
pub fn map_elements<T>(
    env: &mut JNIEnv,
    array: &JObjectArray,
    read: impl Fn(&mut JNIEnv, &JObject) -> Result<T>,
) -> Result<Vec<Result<T>>> {
    let length = env.get_array_length(array)?;
    let read_at = |index| {
        in_frame(env, |env| {
            let element = non_null(env.get_object_array_element(array, index)?)?;
            read(env, &element)
        })
    };
    Ok((0..length).map(read_at).collect())
}

/// A reference that keeps the object alive until it is dropped.
pub fn global(env: &mut JNIEnv, object: &JObject) -> Result<GlobalRef> {
    let global = attempt(env, |env| env.new_global_ref(object))?;
    if global.is_null() { Err(Error::NullPtr("a global reference")) } else { Ok(global) }
}

/// A reference that lets the object be collected.
pub fn weak(env: &mut JNIEnv, object: &JObject) -> Result<WeakRef> {
    attempt(env, |env| env.new_weak_ref(object))?.ok_or(Error::NullPtr("a weak reference"))
}

pub fn is_same(env: &JNIEnv, one: &JObject, other: &JObject) -> bool {
    env.is_same_object(one, other).unwrap_or(false)
}

pub fn refers_to(env: &JNIEnv, weak: &WeakRef, object: &JObject) -> bool {
    // SAFETY: a weak reference may be compared even when its object is gone.
    is_same(env, &unsafe { JObject::from_raw(weak.as_raw()) }, object)
}

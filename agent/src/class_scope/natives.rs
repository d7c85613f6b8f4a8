//! The native methods of `DucatFields` and `DucatLayout`.

use std::ptr::null_mut;

use ducat_classfile::{access, display};
use ducat_instrumenter::SHADOW_SUFFIX;
use ducat_method::members::FieldRef;
use jni_sys::{JNIEnv, jboolean, jclass, jint, jobject};

use super::ClassScope;
use crate::guarded;
use crate::jni::{Field, Jni, Object};

/// The number of no writer.
const NONE: jint = 0;
const ASK_AGAIN: jint = -1;

impl ClassScope {
    pub fn class_name(&self, class: Object) -> Option<Vec<u8>> {
        self.jvmti.class_name(class)
    }

    /// The class that declares a field of `owner`'s objects, with all its fields. The outer `None` is a failure.
    ///
    /// # Safety
    /// `owner` is a class.
    pub unsafe fn declarer<'j>(
        &self,
        jni: Jni,
        owner: Object<'j>,
        field: &FieldRef,
    ) -> Option<Option<(Object<'j>, Vec<Field<'j>>)>> {
        jni.make_room(256);
        // SAFETY: each is a class.
        let classes =
            Vec::from_iter(std::iter::successors(Some(owner), |&class| unsafe { jni.superclass(class) }));
        // Of namesakes from several loaders, only the highest is sure to have room in every object.
        let named = classes
            .iter()
            .rposition(|&it| self.class_name(it).is_some_and(|name| display(&name) == field.owner));
        for &class in &classes[named.unwrap_or(classes.len())..] {
            let fields = self.jvmti.fields_of(class)?;
            if fields.iter().any(|it| display(&it.name) == field.name) {
                return Some(Some((class, fields)));
            }
        }
        Some(None)
    }
}

/// # Safety
/// Only a JVM calls this.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_java_lang_DucatFields_findShadow(
    env: *mut JNIEnv,
    _: jclass,
    owner: jclass,
    site: jint,
    result: jobject,
) -> jint {
    guarded(|| {
        // SAFETY: `env` is this thread's, and the references are a class and an array, for the length of the call.
        let (jni, owner, result) = unsafe { (Jni::new(env), Object::new(owner)?, Object::new(result)?) };
        let scope = ClassScope::get()?;
        let field = scope.ledger.lock().ok()?.field_at(site as u32)?;
        // SAFETY: `owner` is a class.
        let Some((class, fields)) = unsafe { scope.declarer(jni, owner, &field) }? else { return Some(NONE) };
        let is_it = |it: &&Field| {
            shadowed_by(it).is_some_and(|name| display(name) == field.name)
                && it.is(access::STATIC) == field.is_static
        };
        let (Some(shadow), Some(loader)) = (fields.iter().find(is_it), scope.jvmti.loader_of(class)) else {
            return Some(NONE);
        };
        let name = scope.class_name(class)?;
        let number = scope.ledger.lock().ok()?.link(jni, site as u32, &display(&name), loader);
        // SAFETY: the array is one of fields.
        unsafe { jni.reflect_into(result, 0, shadow) }?;
        Some(number.map_or(NONE, jint::from))
    })
    .unwrap_or(ASK_AGAIN)
}

/// # Safety
/// Only a JVM calls this.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_java_lang_DucatFields_overridesClone(
    env: *mut JNIEnv,
    _: jclass,
    class: jclass,
) -> jboolean {
    // SAFETY: `env` is this thread's, and `class` is a class, for the length of the call.
    guarded(|| unsafe { Jni::new(env).overrides_clone(Object::new(class)?) }).unwrap_or(false)
}

/// # Safety
/// Only a JVM calls this.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_java_lang_DucatLayout_shadowsOf(
    env: *mut JNIEnv,
    _: jclass,
    class: jclass,
) -> jobject {
    let shadows = guarded(|| {
        // SAFETY: `env` is this thread's, and the reference is live, for the length of the call.
        let (jni, class) = unsafe { (Jni::new(env), Object::new(class)?) };
        let mut fields = ClassScope::get()?.jvmti.fields_of(class)?;
        fields.retain(|field| shadowed_by(field).is_some());
        jni.reflect(&fields)
    });
    shadows.map_or(null_mut(), Object::raw)
}

/// The name of the field that a shadow belongs to.
fn shadowed_by<'f>(shadow: &'f Field) -> Option<&'f [u8]> {
    shadow.name.strip_suffix(SHADOW_SUFFIX.as_bytes()).filter(|_| shadow.is(access::TRANSIENT))
}

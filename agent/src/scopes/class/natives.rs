//! The native methods of `DucatFields` and `DucatShadows`, which find shadows in loaded classes.

use std::sync::OnceLock;

use ducat_classfile::{access, display};
use ducat_instrumenter::SHADOW_SUFFIX;
use ducat_method::members::FieldRef;
use jni::JNIEnv;
use jni::objects::{JClass, JMethodID, JObject, JObjectArray};
use jni::sys::{jboolean, jint};

use super::{ClassRecorder, recorder};
use crate::jvm::jvmti::{Field, Jvmti};
use crate::jvm::{Result, attempt, expect_references, guarded};
use crate::recording::ProbeSite;

const NO_WRITER: jint = 0;
const ASK_AGAIN: jint = -1;

/// Among `class` and its superclasses, the one that declares a field. It fails while that class is not linked.
pub fn declaring_class<'l>(
    env: &mut JNIEnv<'l>,
    jvmti: Jvmti,
    class: JClass<'l>,
    field: &FieldRef,
) -> Result<Option<JClass<'l>>> {
    expect_references(env, 256);
    let mut classes = Vec::new();
    let mut next = Some(class);
    while let Some(class) = next {
        next = env.get_superclass(&class)?;
        classes.push(class);
    }
    // Of namesakes from several loaders, only the highest is sure to have room in every object.
    let is_named =
        |class: &JClass| jvmti.class_name(class).is_some_and(|name| name.internal() == field.owner);
    let Some(named) = classes.iter().rposition(is_named) else { return Ok(None) };
    for class in classes.into_iter().skip(named) {
        if jvmti.fields_of(&class)?.iter().any(|declared| display(&declared.name) == field.name) {
            return Ok(Some(class));
        }
    }
    Ok(None)
}

/// The name of the field that a field is the shadow of, if it is one.
fn shadowed_by<'f>(field: &'f Field) -> Option<&'f [u8]> {
    if field.is(access::TRANSIENT) { field.name.strip_suffix(SHADOW_SUFFIX.as_bytes()) } else { None }
}

impl ClassRecorder {
    /// Resolves the link at a site, for an object of the class `owner`. Puts the shadow into `result` if there is one,
    /// and returns the number of the link's writer. `None` if that cannot be told yet.
    fn find_shadow<'l>(
        &self,
        env: &mut JNIEnv<'l>,
        owner: JClass<'l>,
        site: ProbeSite,
        result: &JObjectArray,
    ) -> Option<jint> {
        let jvmti = self.recording.jvmti;
        let field = self.writers.lock().ok()?.field_at(site)?;
        let Some(class) = declaring_class(env, jvmti, owner, &field).ok()? else { return Some(NO_WRITER) };
        let fields = jvmti.fields_of(&class).ok()?;
        let is_its_shadow = |candidate: &&Field| {
            shadowed_by(candidate).is_some_and(|name| display(name) == field.name)
                && candidate.is(access::STATIC) == field.is_static
        };
        let Some(shadow) = fields.iter().find(is_its_shadow) else { return Some(NO_WRITER) };
        let Some(loader) = jvmti.loader_of(&class) else { return Some(NO_WRITER) };
        let name = jvmti.class_name(&class)?;
        let number = self.writers.lock().ok()?.resolve_link(env, site, &name, &loader);
        shadow.reflect_into(env, result, 0).ok()?;
        Some(number.map_or(NO_WRITER, jint::from))
    }

    /// An array of `java.lang.reflect.Field`.
    fn shadows_of<'l>(&self, env: &mut JNIEnv<'l>, class: &JClass) -> Result<JObjectArray<'l>> {
        let mut shadows = self.recording.jvmti.fields_of(class)?;
        shadows.retain(|field| shadowed_by(field).is_some());
        let length = shadows.len() as jint;
        let array =
            attempt(env, |env| env.new_object_array(length, "java/lang/reflect/Field", JObject::null()))?;
        for (index, shadow) in (0..).zip(&shadows) {
            shadow.reflect_into(env, &array, index)?;
        }
        Ok(array)
    }
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_DucatFields_findShadow<'l>(
    mut env: JNIEnv<'l>,
    _: JClass,
    owner: JClass<'l>,
    site: jint,
    result: JObjectArray,
) -> jint {
    if owner.is_null() {
        return ASK_AGAIN;
    }
    guarded(|| recorder()?.find_shadow(&mut env, owner, ProbeSite::numbered(site as u32), &result))
        .unwrap_or(ASK_AGAIN)
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_DucatFields_overridesClone(
    mut env: JNIEnv,
    _: JClass,
    class: JClass,
) -> jboolean {
    guarded(|| attempt(&mut env, |env| overrides_clone(env, &class)).unwrap_or(false)).into()
}

/// It runs for each clone, so it remembers the method of `Object`.
fn overrides_clone(env: &mut JNIEnv, class: &JClass) -> Result<bool> {
    const DESCRIPTOR: &str = "()Ljava/lang/Object;";
    static OF_OBJECT: OnceLock<JMethodID> = OnceLock::new();
    let of_object = match OF_OBJECT.get() {
        Some(&known) => known,
        None => {
            let found = env.get_method_id("java/lang/Object", "clone", DESCRIPTOR)?;
            *OF_OBJECT.get_or_init(|| found)
        }
    };
    Ok(env.get_method_id(class, "clone", DESCRIPTOR)?.into_raw() != of_object.into_raw())
}

/// Gives null if it cannot tell.
#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_DucatShadows_shadowsOf<'l>(
    mut env: JNIEnv<'l>,
    _: JClass,
    class: JClass,
) -> JObjectArray<'l> {
    guarded(|| recorder()?.shadows_of(&mut env, &class).ok()).unwrap_or_default()
}

//! Makes reflection hide shadows, and makes `Field.set` and the JDK's `clone` methods erase them.
//!
//! These classes are loaded before any agent can see them, so an environment of its own retransforms them.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use ducat_classfile::opcode::RETURN;
use ducat_classfile::{ClassEditor, ClassFile, ClassName, Code, Member, Patch, Place, access};
use ducat_instrumenter::erase_clones;
use jni::JNIEnv;
use memchr::memmem;

use crate::jvm::jvmti::{Jvmti, LoadHook, Loaders, LoadingClass};
use crate::jvm::runtime::{RuntimeClass, runtime_class};
use crate::jvm::{Result, attempt};

const RUNTIME: &str = "java/lang/DucatFields";
const FIELD: &str = "java/lang/reflect/Field";
const REFLECTION: &str = "jdk/internal/reflect/Reflection";
const REFLECTION_IN_JAVA_8: &str = "sun/reflect/Reflection";

static FIELD_ERASES: AtomicBool = AtomicBool::new(false);
static REFLECTION_HIDES: AtomicBool = AtomicBool::new(false);

/// Defines the runtime of class scope and patches the JDK. Returns whether that has the methods to patch.
pub(super) fn hide_and_erase_shadows(env: &mut JNIEnv) -> Result<bool> {
    let jvmti = Jvmti::for_retransforming(env)?;
    // It must be loaded now, so that a failure to patch it shows.
    let reflection = if is_java_8(env) { REFLECTION_IN_JAVA_8 } else { REFLECTION };
    env.find_class(reflection)?;
    crate::scopes::threads::define_runtime(env)?;
    define_with_unsafe(env, runtime_class!("DucatShadows"))?;
    define_with_unsafe(env, runtime_class!("DucatFields"))?.call(env, "link")?;
    define_with_unsafe(env, runtime_class!("DucatHandovers"))?.call(env, "link")?;

    let cloning = [env.find_class("java/lang/Cloneable")?, env.find_class("java/util/AbstractMap")?];
    jvmti.hook_and_retransform::<JdkHook>(env, |env, class, name| {
        let mut may_clone =
            || cloning.iter().any(|supertype| env.is_assignable_from(class, supertype).unwrap_or(false));
        is_field(name) || is_reflection(name) || may_clone()
    })?;
    Ok(FIELD_ERASES.load(Ordering::Relaxed) && REFLECTION_HIDES.load(Ordering::Relaxed))
}

fn is_java_8(env: &mut JNIEnv) -> bool {
    static IS_JAVA_8: OnceLock<bool> = OnceLock::new();
    *IS_JAVA_8.get_or_init(|| attempt(env, |env| env.find_class(REFLECTION)).is_err())
}

fn is_field(class: &ClassName) -> bool {
    class.as_bytes() == FIELD.as_bytes()
}

fn is_reflection(class: &ClassName) -> bool {
    [REFLECTION, REFLECTION_IN_JAVA_8].iter().any(|name| name.as_bytes() == class.as_bytes())
}

/// Defines a class of the runtime that uses `Unsafe`, which Java 8 has in another package.
pub fn define_with_unsafe(env: &mut JNIEnv, class: &[u8]) -> Result<RuntimeClass> {
    let mut bytes = class.to_vec();
    if is_java_8(env) {
        let constant = |text: &str| [&(text.len() as u16).to_be_bytes(), text.as_bytes()].concat();
        for text in ["jdk/internal/misc/Unsafe", "Ljdk/internal/misc/Unsafe;", "()Ljdk/internal/misc/Unsafe;"]
        {
            let old = constant(text);
            if let Some(at) = memmem::find(&bytes, &old) {
                bytes.splice(at..at + old.len(), constant(&text.replace("jdk/internal", "sun")));
            }
        }
    }
    RuntimeClass::define(env, &bytes)
}

struct JdkHook;

impl LoadHook for JdkHook {
    const LOADERS: Loaders = Loaders::Boot;

    fn rewrite(_: &mut JNIEnv, _: Jvmti, class: &LoadingClass) -> Option<Vec<u8>> {
        let parsed = ClassFile::parse(class.bytes).ok()?;
        if is_field(class.name) {
            let patched = erase_in_setters(&parsed)?;
            FIELD_ERASES.store(true, Ordering::Relaxed);
            Some(patched)
        } else if is_reflection(class.name) {
            let patched = hide_in_filter(&parsed)?;
            REFLECTION_HIDES.store(true, Ordering::Relaxed);
            Some(patched)
        } else {
            erase_clones(&parsed)
        }
    }
}

/// Has each setter of `Field` call `DucatFields.written(this, object)` as it returns.
fn erase_in_setters(class: &ClassFile) -> Option<Vec<u8>> {
    let is_setter = |method: &Member| {
        method.is(access::PUBLIC)
            && method.name.starts_with(b"set")
            && method.descriptor.starts_with(b"(Ljava/lang/Object;")
    };
    let mut editor = ClassEditor::new(class);
    let written =
        editor.method_ref(RUNTIME, "written", "(Ljava/lang/reflect/Field;Ljava/lang/Object;)V").ok()?;
    patch_methods(class, editor, is_setter, |code, patch| {
        for (label, instruction) in code.instructions.iter().enumerate() {
            if instruction.opcode == RETURN {
                patch.at(Place::Before(label)).load_object(0).load_object(1).call(written, 2);
            }
        }
    })
}

/// Has `Reflection.filterFields(type, fields)` start with `fields = DucatFields.withoutShadows(fields)`.
fn hide_in_filter(class: &ClassFile) -> Option<Vec<u8>> {
    let is_filter = |method: &Member| method.name == b"filterFields";
    let mut editor = ClassEditor::new(class);
    let hide = editor.method_ref(RUNTIME, "withoutShadows", &format!("([L{FIELD};)[L{FIELD};")).ok()?;
    patch_methods(class, editor, is_filter, |_, patch| {
        patch.at(Place::Entry).replace_local(1, hide);
    })
}

/// `None` unless there are such methods, and all can be patched.
fn patch_methods<'a>(
    class: &ClassFile<'a>,
    mut editor: ClassEditor<'_, 'a>,
    is_wanted: impl Fn(&Member) -> bool,
    add_code: impl Fn(&Code, &mut Patch),
) -> Option<Vec<u8>> {
    if !class.methods.iter().any(&is_wanted) {
        return None;
    }
    for (position, method) in class.methods.iter().enumerate().filter(|(_, method)| is_wanted(method)) {
        let code = Code::of(class, method).ok()??;
        let mut patch = Patch::new(&code);
        add_code(&code, &mut patch);
        editor.rewrite(position, &code, &patch).ok()?;
    }
    Some(editor.finish())
}

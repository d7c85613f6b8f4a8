//! Makes reflection hide shadows, and makes `Field.set` and the JDK's `clone` methods erase them.
//!
//! These classes are loaded before any agent can see them, so an environment of its own retransforms them.

use std::ffi::{CStr, c_char};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use ducat_classfile::opcode::RETURN;
use ducat_classfile::{ClassEditor, ClassFile, Code, Member, Patch, Place, access};
use ducat_instrumenter::{Catalog, with_clones_erased};
use jni_sys::{JNIEnv, jclass, jint, jobject};
use memchr::memmem;

use super::{CLASS_SCOPE, ClassScope};
use crate::jni::{Jni, Object};
use crate::jvmti::{Callbacks, Event, Jvmti};
use crate::{guarded, hand_back, on_death, on_init};

const RUNTIME: [&[u8]; 4] = [
    include_bytes!(concat!(env!("OUT_DIR"), "/java/lang/DucatWords.class")),
    include_bytes!(concat!(env!("OUT_DIR"), "/java/lang/DucatLayout.class")),
    include_bytes!(concat!(env!("OUT_DIR"), "/java/lang/DucatFields.class")),
    include_bytes!(concat!(env!("OUT_DIR"), "/java/lang/DucatCalls.class")),
];
const CONTEXT_RUNTIME: [&[u8]; 3] = [
    include_bytes!(concat!(env!("OUT_DIR"), "/java/lang/DucatLane.class")),
    include_bytes!(concat!(env!("OUT_DIR"), "/java/lang/DucatKnown.class")),
    include_bytes!(concat!(env!("OUT_DIR"), "/java/lang/DucatContexts.class")),
];
const FIELDS: &str = "java/lang/DucatFields";
const FIELD: &[u8] = b"java/lang/reflect/Field";
/// Since Java 9, and before.
const REFLECTIONS: [&CStr; 2] = [c"jdk/internal/reflect/Reflection", c"sun/reflect/Reflection"];

/// How many of the two classes of reflection have got their calls.
static PATCHED: AtomicUsize = AtomicUsize::new(0);

/// `None` if this JVM cannot have class scope.
pub fn prepare(jni: Jni, has_contexts: bool) -> Option<()> {
    let jvmti = jni.new_jvmti()?;
    jvmti.allow_retransforming()?;
    let modern = jni.find_boot_class(REFLECTIONS[0]);
    modern.or_else(|| jni.find_boot_class(REFLECTIONS[1]))?;
    let define = |bytes: &[u8]| {
        jni.define_boot_class(&if modern.is_some() { bytes.into() } else { for_java_8(bytes) })
    };
    RUNTIME.map(define)[2..].iter().try_for_each(|&class| jni.call(class?, c"link"))?;
    if has_contexts {
        jni.call(CONTEXT_RUNTIME.map(define)[2]?, c"link")?;
    }
    let cloning =
        [jni.find_boot_class(c"java/lang/Cloneable")?, jni.find_boot_class(c"java/util/AbstractMap")?];
    jvmti.set_callbacks(&Callbacks::new(on_init, on_death, on_boot_class_load));
    jvmti.enable(Event::ClassFileLoadHook);
    let needs_calls = |&class: &Object| {
        // SAFETY: the JVM has listed it as a class.
        let may_clone = || cloning.iter().any(|&it| unsafe { jni.is_subtype(class, it) });
        jvmti.class_name(class).is_some_and(|name| name == FIELD || is_reflection(&name) || may_clone())
    };
    jni.make_room(1 << 14);
    // SAFETY: the references stay in this function.
    let classes: Vec<_> = unsafe { jvmti.loaded_classes() }.into_iter().filter(needs_calls).collect();
    jvmti.retransform(&classes)?;
    (PATCHED.load(Ordering::Relaxed) == 2).then_some(())?;
    CLASS_SCOPE.set(ClassScope { jvmti, catalog: Catalog::default(), ledger: Mutex::default() }).ok()
}

fn is_reflection(name: &[u8]) -> bool {
    REFLECTIONS.iter().any(|it| it.to_bytes() == name)
}

/// Java 8 has `Unsafe` in another package.
fn for_java_8(class: &[u8]) -> Vec<u8> {
    let constant = |text: String| [&(text.len() as u16).to_be_bytes(), text.as_bytes()].concat();
    [("", ""), ("L", ";"), ("()L", ";")].iter().fold(class.to_vec(), |mut bytes, (before, after)| {
        let [old, new] =
            ["jdk/internal", "sun"].map(|root| constant(format!("{before}{root}/misc/Unsafe{after}")));
        if let Some(at) = memmem::find(&bytes, &old) {
            bytes.splice(at..at + old.len(), new);
        }
        bytes
    })
}

#[allow(clippy::too_many_arguments, reason = "JVMTI sets the signature")]
unsafe extern "system" fn on_boot_class_load(
    jvmti: Jvmti,
    _: *mut JNIEnv,
    _redefined: jclass,
    loader: jobject,
    _name: *const c_char,
    _protection_domain: jobject,
    length: jint,
    data: *const u8,
    new_length: *mut jint,
    new_data: *mut *mut u8,
) {
    if loader.is_null() {
        // SAFETY: the JVM passes `length` bytes, and its variables for the result.
        guarded(|| unsafe {
            let bytes = std::slice::from_raw_parts(data, usize::try_from(length).ok()?);
            hand_back(jvmti, &with_calls(bytes)?, new_length, new_data)
        });
    }
}

fn with_calls(bytes: &[u8]) -> Option<Vec<u8>> {
    let class = ClassFile::parse(bytes).ok()?;
    let patched = if class.name == FIELD {
        let is_setter = |it: &Member| {
            it.is(access::PUBLIC)
                && it.name.starts_with(b"set")
                && it.descriptor.starts_with(b"(Ljava/lang/Object;")
        };
        patch_methods(
            &class,
            is_setter,
            ("written", "(Ljava/lang/reflect/Field;Ljava/lang/Object;)V"),
            |code, patch, written| {
                for label in
                    (0..code.instructions.len()).filter(|&label| code.instructions[label].opcode == RETURN)
                {
                    patch.at(Place::Before(label)).load_object(0).load_object(1).call(written, 2);
                }
            },
        )
    } else if is_reflection(class.name) {
        let hider = ("withoutShadows", "([Ljava/lang/reflect/Field;)[Ljava/lang/reflect/Field;");
        patch_methods(
            &class,
            |it| it.name == b"filterFields",
            hider,
            |_, patch, hider| {
                patch.at(Place::Entry).replace_local(1, hider);
            },
        )
    } else {
        return with_clones_erased(&class);
    };
    PATCHED.fetch_add(patched.is_some().into(), Ordering::Relaxed);
    patched
}

fn patch_methods(
    class: &ClassFile,
    is_wanted: impl Fn(&Member) -> bool,
    (name, descriptor): (&str, &str),
    add_call: impl Fn(&Code, &mut Patch, u16),
) -> Option<Vec<u8>> {
    let mut editor = ClassEditor::new(class);
    let callee = editor.method_ref(FIELDS, name, descriptor).ok()?;
    class.methods.iter().find(|method| is_wanted(method))?;
    for (index, method) in class.methods.iter().enumerate().filter(|(_, method)| is_wanted(method)) {
        let code = Code::of(class, method).ok()??;
        let mut patch = Patch::new(&code);
        add_call(&code, &mut patch, callee);
        editor.rewrite(index, &code, &patch).ok()?;
    }
    Some(editor.finish())
}

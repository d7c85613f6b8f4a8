//! Context scope: adds its probes, and serves their runtime.

use std::collections::HashSet;

use ducat_classfile::{display, dotted};
use ducat_collector::{FieldName, Note, ReadWriter, Record};
use ducat_instrumenter::{CREATION_SHADOW, ClassId, FreeNumbers, SHADOW_SUFFIX, WRITE_INFIX, with_contexts};
use ducat_method::members::FieldRef;
use jni_sys::{JNIEnv, jboolean, jclass, jint, jobject};

use super::Measurer;
use super::frames::{Context, Frames, LOST};
use crate::class_scope::ClassScope;
use crate::jni::{Jni, Object};
use crate::{MEASURER, guarded};

const MAX_READS: usize = 2_000_000;

#[derive(Default)]
pub struct Contexts {
    frames: Frames,
    /// Number 0 stands for none, so each number is one more than its index.
    fields: Vec<Field>,
    writer: ReadWriter,
    reads: HashSet<[u32; 4]>,
}

/// A field, as one class names it.
struct Field {
    named: FieldRef,
    /// Known once that class has accessed it.
    declared: Option<FieldName>,
}

fn numbered(fields: &mut [Field], number: usize) -> Option<&mut Field> {
    fields.get_mut(number.checked_sub(1)?)
}

impl Contexts {
    /// Takes the creation, the write and the read. Tells whether they are news, or `None` if they cannot be recorded.
    fn add_read(&mut self, field: usize, contexts: [Context; 3]) -> Option<bool> {
        let [creation, write, read] = contexts.map(|context| self.frames.stack(context));
        let stacks = [creation?, write?, read?];
        let is_shared =
            |&at: &usize| stacks.iter().all(|stack| at + 1 < stack.len() && stack[at] == stacks[0][at]);
        let shared = (0..).take_while(is_shared).count();
        let field =
            numbered(&mut self.fields, field)?.declared.as_ref().filter(|_| self.reads.len() < MAX_READS)?;
        let numbers = self.writer.numbers(field, stacks.each_ref().map(|stack| &stack[shared..]));
        Some(self.reads.insert(numbers).then(|| self.writer.add(numbers)).is_some())
    }
}

impl Measurer {
    /// `bytes` have the probes of class scope.
    pub(super) fn with_contexts(&self, class: ClassId, name: &str, bytes: &[u8]) -> Option<Vec<u8>> {
        let mut contexts = self.contexts.as_ref().filter(|_| ClassScope::get().is_some())?.lock().ok()?;
        let free = FreeNumbers { method: contexts.frames.free_method(), field: contexts.fields.len() + 1 };
        let probed =
            guarded(|| with_contexts(bytes, free, |name| self.files().measured(name).is_some()).ok());
        let blind = probed.as_ref().map_or(vec![name.into()], |it| {
            it.blind_methods.iter().map(|it| format!("{name}.{it}")).collect()
        });
        for code in blind {
            let warning = format!(
                "{} has no room for probes, so the chains of context scope may be wrong around it.",
                code.replace('/', ".")
            );
            self.write(&[Record::Note(Note::Warning(warning))]);
        }
        let probed = probed?;
        contexts.frames.add_class(class, probed.points);
        contexts.fields.extend(probed.fields.into_iter().map(|named| Field { named, declared: None }));
        Some(probed.bytes)
    }

    fn publish_read(&self, field: usize, read: [Context; 3]) -> Option<()> {
        let mut contexts = self.contexts.as_ref()?.lock().ok()?;
        match contexts.add_read(field, read) {
            Some(true) => self.write(&[Record::Reads(contexts.writer.take())]),
            Some(false) => {}
            None => self.note("contexts", || {
                Note::Warning(format!(
                    "context scope missed some reads: a JVM ran out of stack or of numbers for calling contexts, or passed {MAX_READS} tuples."
                ))
            }),
        }
        Some(())
    }

    /// # Safety
    /// `owner` is a class, and `result` an array of three fields.
    unsafe fn find_shadows(&self, jni: Jni, owner: Object, number: usize, result: Object) -> Option<()> {
        let contexts = self.contexts.as_ref()?;
        let scope = ClassScope::get()?;
        let field = numbered(&mut contexts.lock().ok()?.fields, number)?.named.clone();
        // SAFETY: as the caller says.
        let Some((class, fields)) = unsafe { scope.declarer(jni, owner, &field) }? else { return Some(()) };
        let names = [field.name.clone(), field.name.clone() + WRITE_INFIX, CREATION_SHADOW.into()];
        for (at, name) in (0..).zip(names.map(|name| name + SHADOW_SUFFIX)) {
            let Some(shadow) = fields.iter().find(|it| display(&it.name) == name) else { return Some(()) };
            // SAFETY: as the caller says.
            unsafe { jni.reflect_into(result, at, shadow) }?;
        }
        let declared = FieldName { class: dotted(&scope.class_name(class)?), name: field.name };
        numbered(&mut contexts.lock().ok()?.fields, number)?.declared = Some(declared);
        Some(())
    }
}

/// # Safety
/// Only a JVM calls this.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_java_lang_DucatContexts_findShadows(
    env: *mut JNIEnv,
    _: jclass,
    owner: jclass,
    field: jint,
    result: jobject,
) -> jboolean {
    // SAFETY: `env` is this thread's, and the references are a class and an array, for the length of the call.
    guarded(|| unsafe {
        let owner = Object::new(owner)?;
        let result = Object::new(result)?;
        MEASURER.get()?.as_ref()?.find_shadows(Jni::new(env), owner, field.try_into().ok()?, result)
    })
    .is_some()
}

#[unsafe(no_mangle)]
pub extern "system" fn Java_java_lang_DucatContexts_intern(
    _: *mut JNIEnv,
    _: jclass,
    call: jint,
    method: jint,
) -> jint {
    let contexts = || MEASURER.get()?.as_ref()?.contexts.as_ref().filter(|_| method != 0)?.lock().ok();
    guarded(|| contexts()?.frames.enter(call as Context, method as u32)).unwrap_or(LOST) as jint
}

#[unsafe(no_mangle)]
pub extern "system" fn Java_java_lang_DucatContexts_publish(
    _: *mut JNIEnv,
    _: jclass,
    creation: jint,
    write: jint,
    read: jint,
    field: jint,
) {
    guarded(|| {
        MEASURER
            .get()?
            .as_ref()
            .filter(|_| write != 0)?
            .publish_read(field as usize, [creation, write, read].map(|it| it as Context))
    });
}

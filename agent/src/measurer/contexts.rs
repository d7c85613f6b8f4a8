//! Context scope: numbers the frames of calling contexts, and turns a read's three contexts into call stacks.
//!
//! A method that is called while it is already running gets the frame that it has. So recursion makes no new ones.

use std::collections::{HashMap, HashSet};

use ducat_analysis::members::FieldRef;
use ducat_classfile::{display, dotted};
use ducat_collector::{FieldName, Note, ReadWriter, Record, StackFrame};
use ducat_instrumenter::{CREATION_SHADOW, ClassId, FreeNumbers, SHADOW_SUFFIX, WRITE_INFIX, with_contexts};
use jni_sys::{JNIEnv, jboolean, jclass, jint, jlong, jobject};

use super::Measurer;
use crate::class_scope::ClassScope;
use crate::jni::{Jni, Object};
use crate::{MEASURER, guarded};

const MAX_FRAMES: usize = 4_000_000;
const MAX_READS: usize = 2_000_000;

/// The runtime's frame for code whose context is not known.
const LOST: i32 = -1;

/// A frame, and a line or the number of an access. Frame 0 is outside the project.
type Context = (i32, u32);

/// Number 0 stands for none, so each number is one more than its index.
#[derive(Default)]
pub struct Contexts {
    methods: Vec<(ClassId, u16)>,
    accesses: Vec<Access>,
    /// Each has its caller's context and its method.
    frames: Vec<(Context, u32)>,
    numbers: HashMap<(Context, u32), i32>,
    writer: ReadWriter,
    reads: HashSet<[u32; 4]>,
}

struct Access {
    named: FieldRef,
    line: u16,
    /// Known once it has run.
    declared: Option<FieldName>,
}

fn context(packed: jlong) -> Context {
    ((packed >> 32) as i32, packed as u32)
}

fn numbered<T>(items: &[T], number: impl TryInto<usize>) -> Option<&T> {
    items.get(number.try_into().ok()?.checked_sub(1)?)
}

impl Contexts {
    /// From a frame to the outermost one.
    fn ancestors(&self, context: Context) -> impl Iterator<Item = (Context, u32)> {
        let with_method =
            |context: Context| numbered(&self.frames, context.0).map(|&(_, method)| (context, method));
        std::iter::successors(with_method(context), move |(it, _)| {
            with_method(numbered(&self.frames, it.0)?.0)
        })
    }

    fn frame(&mut self, (caller, line): Context, method: u32) -> Option<i32> {
        let call = (caller, line & 0xFFFF);
        let running = || self.ancestors(call).find(|it| it.1 == method).map(|(context, _)| context.0);
        if let Some(frame) = self.numbers.get(&(call, method)).copied().or_else(running) {
            return Some(frame);
        }
        (caller != LOST && self.frames.len() < MAX_FRAMES).then(|| {
            self.frames.push((call, method));
            *self.numbers.entry((call, method)).or_insert(self.frames.len() as i32)
        })
    }

    fn stack(&self, context: Context) -> Option<Vec<StackFrame>> {
        let frame = |((_, line), method): (Context, u32)| {
            numbered(&self.methods, method).map(|&(class, method)| StackFrame {
                class,
                method,
                line: line as u16,
            })
        };
        let mut stack: Vec<_> = self.ancestors(context).map(frame).collect::<Option<_>>()?;
        stack.reverse();
        (context.0 != LOST).then_some(stack)
    }

    /// Whether the read is news, or `None` if it cannot be recorded.
    fn add_read(&mut self, creation: Context, write: Context, read: Context) -> Option<bool> {
        let [writer, reader] = [numbered(&self.accesses, write.1)?, numbered(&self.accesses, read.1)?];
        let [write, read] = [(write.0, writer.line.into()), (read.0, reader.line.into())];
        let stacks = [self.stack(creation)?, self.stack(write)?, self.stack(read)?];
        let is_shared =
            |&at: &usize| stacks.iter().all(|stack| at + 1 < stack.len() && stack[at] == stacks[0][at]);
        let shared = (0..).take_while(is_shared).count();
        let field = reader.declared.as_ref().filter(|_| self.reads.len() < MAX_READS)?;
        let numbers = self.writer.numbers(field, stacks.each_ref().map(|stack| &stack[shared..]));
        Some(self.reads.insert(numbers).then(|| self.writer.add(numbers)).is_some())
    }
}

impl Measurer {
    /// `bytes` have the probes of class scope.
    pub(super) fn with_contexts(&self, class: ClassId, name: &str, bytes: &[u8]) -> Option<Vec<u8>> {
        let mut contexts = self.contexts.as_ref().filter(|_| ClassScope::get().is_some())?.lock().ok()?;
        let free = FreeNumbers { method: contexts.methods.len() + 1, access: contexts.accesses.len() + 1 };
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
        contexts.methods.extend((0..probed.methods).map(|method| (class, method as u16)));
        contexts.accesses.extend(probed.accesses.into_iter().map(|(named, line)| Access {
            named,
            line,
            declared: None,
        }));
        Some(probed.bytes)
    }

    fn publish_read(&self, [creation, write, read]: [Context; 3]) -> Option<()> {
        let mut contexts = self.contexts.as_ref()?.lock().ok()?;
        match contexts.add_read(creation, write, read) {
            Some(true) => self.write(&[Record::Reads(contexts.writer.take())]),
            Some(false) => {}
            None => self.note("contexts", || {
                Note::Warning(format!(
                    "context scope missed some reads: a JVM ran out of stack, or passed {MAX_FRAMES} frames or {MAX_READS} tuples."
                ))
            }),
        }
        Some(())
    }

    /// # Safety
    /// `owner` is a class, and `result` an array of three fields.
    unsafe fn find_shadows(&self, jni: Jni, owner: Object, access: usize, result: Object) -> Option<()> {
        let (contexts, scope) = (self.contexts.as_ref()?, ClassScope::get()?);
        let field = numbered(&contexts.lock().ok()?.accesses, access)?.named.clone();
        // SAFETY: as the caller says.
        let Some((class, fields)) = unsafe { scope.declarer(jni, owner, &field) }? else { return Some(()) };
        let names = [field.name.clone(), field.name.clone() + WRITE_INFIX, CREATION_SHADOW.into()];
        for (at, name) in (0..).zip(names.map(|name| name + SHADOW_SUFFIX)) {
            let Some(shadow) = fields.iter().find(|it| display(&it.name) == name) else { return Some(()) };
            // SAFETY: as the caller says.
            unsafe { jni.reflect_into(result, at, shadow) }?;
        }
        let declared = FieldName { class: dotted(&scope.class_name(class)?), name: field.name };
        contexts.lock().ok()?.accesses[access - 1].declared = Some(declared);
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
    access: jint,
    result: jobject,
) -> jboolean {
    // SAFETY: `env` is this thread's, and the references are a class and an array, for the length of the call.
    guarded(|| unsafe {
        let (owner, result) = (Object::new(owner)?, Object::new(result)?);
        MEASURER.get()?.as_ref()?.find_shadows(Jni::new(env), owner, access.try_into().ok()?, result)
    })
    .is_some()
}

#[unsafe(no_mangle)]
pub extern "system" fn Java_java_lang_DucatContexts_intern(
    _: *mut JNIEnv,
    _: jclass,
    call: jlong,
    method: jint,
) -> jint {
    let contexts = || MEASURER.get()?.as_ref()?.contexts.as_ref().filter(|_| method != 0)?.lock().ok();
    guarded(|| contexts()?.frame(context(call), method as u32)).unwrap_or(LOST)
}

#[unsafe(no_mangle)]
pub extern "system" fn Java_java_lang_DucatContexts_publish(
    _: *mut JNIEnv,
    _: jclass,
    creation: jlong,
    write: jlong,
    read: jlong,
) {
    guarded(|| {
        MEASURER.get()?.as_ref().filter(|_| write != 0)?.publish_read([creation, write, read].map(context))
    });
}

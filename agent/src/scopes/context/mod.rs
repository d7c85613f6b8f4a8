//! Context scope: numbers methods and fields for its probes, and turns what they report into call stacks.
//!
//! A probe at a read reports three [contexts](frames): those of the object's creation, of the field's last write, and
//! of the read itself.

mod frames;

use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use ducat_classfile::display;
use ducat_data::{ClassId, FieldName, Note, ReadTableBuilder, Record, StackFrame, StoredClass};
use ducat_instrumenter::{
    CREATION_SHADOW, ContextNumbering, Instrumented, Options, Role, SHADOW_SUFFIX, WRITE_INFIX,
};
use ducat_method::members::FieldRef;
use jni::JNIEnv;
use jni::objects::{JClass, JObjectArray};
use jni::sys::{JNI_FALSE, jboolean, jint};

use super::class::{self, CANNOT_START, declaring_class, define_with_unsafe};
use super::{ScopeRecorder, Started};
use crate::jvm::jvmti::LoadingClass;
use crate::jvm::runtime::runtime_class;
use crate::jvm::{self, guarded};
use crate::recording::Recording;
use frames::{Context, Frames, LOST};

/// The different reads that one JVM records.
const MAX_READS: usize = 2_000_000;

static RECORDER: OnceLock<ContextRecorder> = OnceLock::new();

struct ContextRecorder {
    recording: &'static Recording,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    frames: Frames,
    /// Number 0 stands for none, so each number is one more than its index.
    fields: Vec<Field>,
    table: ReadTableBuilder,
    /// The reads that are in the journal, by their numbers in the table.
    recorded: HashSet<[u32; 4]>,
}

/// A field, as one class names it.
struct Field {
    named: FieldRef,
    /// Known once that class has accessed it.
    declared: Option<FieldName>,
}

/// What a probe reports.
struct Read {
    field: usize,
    creation: Context,
    write: Context,
    read: Context,
}

/// It needs the runtime and the shadows of class scope.
pub(super) fn start(env: &mut JNIEnv, recording: &'static Recording) -> Started {
    if class::recorder().is_none() || define_runtime(env).is_err() {
        return Err(CANNOT_START);
    }
    Ok(RECORDER.get_or_init(|| ContextRecorder { recording, state: Mutex::default() }))
}

fn define_runtime(env: &mut JNIEnv) -> jvm::Result<()> {
    define_with_unsafe(env, runtime_class!("DucatContexts"))?.call(env, "link")
}

impl ContextNumbering for ContextRecorder {
    fn number_methods(&self, count: usize) -> usize {
        self.state().frames.reserve_methods(count)
    }

    fn number_field(&self, field: FieldRef) -> usize {
        let fields = &mut self.state().fields;
        fields.push(Field { named: field, declared: None });
        fields.len()
    }
}

impl ScopeRecorder for ContextRecorder {
    fn fill_in_options(
        &'static self,
        _: &mut JNIEnv,
        _: &LoadingClass,
        _: &StoredClass,
        options: &mut Options<'static>,
    ) {
        options.context_numbering = Some(self);
    }

    fn add_class(
        &self,
        _: &mut JNIEnv,
        class: &LoadingClass,
        id: ClassId,
        instrumented: &Instrumented,
        role: Role,
    ) {
        let warn_of = |code: String| {
            let warning = format!(
                "{code} has no room for probes, so the chains of context scope may be wrong around it."
            );
            self.recording.journal.warn(warning);
        };
        match &instrumented.contexts {
            Some(points) => {
                self.state().frames.describe_methods(points.first_method, id, &points.lines);
                for method in &points.methods_without_room {
                    warn_of(format!("{}.{method}", class.name));
                }
            }
            None if role == Role::Measured => warn_of(class.name.dotted()),
            None => {}
        }
    }
}

impl ContextRecorder {
    /// A panic has been reported and has made the run incomplete, so what it left behind will do.
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn publish(&self, read: &Read) {
        let journal = &self.recording.journal;
        // It stays locked, since each part of the table builds on those before it in the journal.
        let mut state = self.state();
        let Some(numbers) = state.number(read) else {
            return journal.note_once("contexts", || {
                Note::Warning(format!(
                    "context scope missed some reads: a JVM ran out of stack or of numbers for calling contexts, or passed {MAX_READS} tuples."
                ))
            });
        };
        if state.recorded.insert(numbers) {
            state.table.add(numbers);
            journal.write(&[Record::Reads(state.table.take())]);
        }
    }

    /// Puts a field's three shadows into `result`, as far as objects of the class `owner` have them: that of class
    /// scope, that of the write and that of the creation. It fails if that cannot be told yet.
    fn find_shadows<'l>(
        &self,
        env: &mut JNIEnv<'l>,
        owner: JClass<'l>,
        number: usize,
        result: &JObjectArray,
    ) -> jvm::Result<()> {
        let jvmti = self.recording.jvmti;
        let Some(field) = self.state().field(number).map(|field| field.named.clone()) else { return Ok(()) };
        let Some(class) = declaring_class(env, jvmti, owner, &field)? else { return Ok(()) };
        let fields = jvmti.fields_of(&class)?;
        let names = [
            format!("{}{SHADOW_SUFFIX}", field.name),
            format!("{}{WRITE_INFIX}{SHADOW_SUFFIX}", field.name),
            format!("{CREATION_SHADOW}{SHADOW_SUFFIX}"),
        ];
        for (index, name) in (0..).zip(names) {
            let Some(shadow) = fields.iter().find(|shadow| display(&shadow.name) == name) else {
                return Ok(());
            };
            shadow.reflect_into(env, result, index)?;
        }
        let declared =
            jvmti.class_name(&class).map(|class| FieldName { class: class.dotted(), name: field.name });
        if let Some(field) = self.state().field(number) {
            field.declared = declared;
        }
        Ok(())
    }
}

impl State {
    fn field(&mut self, number: usize) -> Option<&mut Field> {
        self.fields.get_mut(number.checked_sub(1)?)
    }

    /// The numbers of a read in the table, or `None` if it cannot be recorded.
    fn number(&mut self, read: &Read) -> Option<[u32; 4]> {
        if self.recorded.len() >= MAX_READS {
            return None;
        }
        let field = self.fields.get(read.field.checked_sub(1)?)?.declared.as_ref()?;
        let stacks = [
            self.frames.stack(read.creation)?,
            self.frames.stack(read.write)?,
            self.frames.stack(read.read)?,
        ];
        let shared = count_shared_calls(&stacks);
        Some(self.table.numbers(field, stacks.each_ref().map(|stack| &stack[shared..])))
    }
}

/// How many outermost calls all the stacks have in common. Chains start below those, in the call that holds all three.
fn count_shared_calls(stacks: &[Vec<StackFrame>; 3]) -> usize {
    // The last entry of a stack is no call.
    let is_shared = |&depth: &usize| {
        stacks.iter().all(|stack| depth + 1 < stack.len() && stack[depth] == stacks[0][depth])
    };
    (0..).take_while(is_shared).count()
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_DucatContexts_findShadows<'l>(
    mut env: JNIEnv<'l>,
    _: JClass,
    owner: JClass<'l>,
    field: jint,
    result: JObjectArray,
) -> jboolean {
    match RECORDER.get() {
        Some(recorder) if !owner.is_null() => {
            guarded(|| recorder.find_shadows(&mut env, owner, field as usize, &result).is_ok()).into()
        }
        _ => JNI_FALSE,
    }
}

/// Gives the frame of a method under a call.
#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_DucatContexts_intern(
    _: JNIEnv,
    _: JClass,
    call: jint,
    method: jint,
) -> jint {
    guarded(|| RECORDER.get()?.state().frames.enter(call as Context, method as usize)).unwrap_or(LOST) as jint
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_DucatContexts_publish(
    _: JNIEnv,
    _: JClass,
    creation: jint,
    write: jint,
    read: jint,
    field: jint,
) {
    if let Some(recorder) = RECORDER.get() {
        let read = Read {
            field: field as usize,
            creation: creation as Context,
            write: write as Context,
            read: read as Context,
        };
        guarded(|| recorder.publish(&read));
    }
}

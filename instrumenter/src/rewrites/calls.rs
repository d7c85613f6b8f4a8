//! Makes a class tell the runtime of each call on its objects, for `run --states`: the arguments, and how it ends.
//!
//! ```java
//! DucatStates.argument(item);
//! int mark = DucatStates.enter(this, METHOD);
//! try { ... DucatStates.leave(mark); } catch (Throwable thrown) { DucatStates.threw(thrown, mark); throw thrown; }
//! ```

use ducat_classfile::{ClassEditor, ClassFile, Code, Member, Patch, Place, access, descriptor, display};

use crate::Result;
use crate::constructors::Initialisation;

const RUNTIME: &str = "java/lang/DucatStates";

/// Which calls of a class are recorded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RecordedCalls {
    /// Calls of its instance methods, constructors and static factories.
    All,
    /// For a class that is only a supertype of a watched one.
    InstanceMethods,
}

/// A class that records its calls.
pub struct CallRecording {
    pub bytes: Vec<u8>,
    /// All its methods, in the order of their numbers.
    pub methods: Vec<MethodSignature>,
    /// The names of the methods that had no room for the code.
    pub methods_without_room: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct MethodSignature {
    pub name: String,
    pub descriptor: String,
}

#[derive(Clone, Copy, PartialEq)]
enum CallKind {
    Constructor,
    Factory,
    InstanceMethod,
}

/// Rewrites a class that has all its probes. Its methods get the numbers from `first_method` on.
pub fn record_calls(bytes: &[u8], recorded: RecordedCalls, first_method: usize) -> Result<CallRecording> {
    let class = &ClassFile::parse(bytes)?;
    let mut editor = ClassEditor::new(class);
    let mut methods = Vec::new();
    let mut methods_without_room = Vec::new();
    for (position, member) in class.methods.iter().enumerate() {
        let name = String::from(display(member.name));
        if let Some(kind) = CallKind::of(class, member)
            && (recorded == RecordedCalls::All || kind == CallKind::InstanceMethod)
            && rewrite_method(&mut editor, class, position, kind, first_method + position).is_err()
        {
            methods_without_room.push(name.clone());
        }
        methods.push(MethodSignature { name, descriptor: display(member.descriptor).into() });
    }
    Ok(CallRecording { bytes: editor.finish(), methods, methods_without_room })
}

impl CallKind {
    /// `None` for a method that a user of the class does not call.
    fn of(class: &ClassFile, member: &Member) -> Option<Self> {
        if member.is_synthetic() || member.name.starts_with(b"ajc$") {
            None
        } else if member.name == b"<init>" {
            Some(Self::Constructor)
        } else if member.is(access::PRIVATE) {
            None
        } else if !member.is(access::STATIC) {
            Some(Self::InstanceMethod)
        } else {
            let returns_own_class =
                member.descriptor.ends_with(&[b")L", class.name.as_bytes(), b";"].concat());
            returns_own_class.then_some(Self::Factory)
        }
    }
}

fn rewrite_method<'a>(
    editor: &mut ClassEditor<'_, 'a>,
    class: &ClassFile<'a>,
    position: usize,
    kind: CallKind,
    number: usize,
) -> Result<()> {
    let member = &class.methods[position];
    let Some(code) = &Code::of(class, member)? else { return Ok(()) };
    let initialisation = Initialisation::of(class, member, code);
    if initialisation == Initialisation::Unclear {
        // Its objects are then known only from the calls on them.
        return Ok(());
    }
    let mut patch = Patch::new(code);
    let mark = patch.add_local();
    pass_arguments(member, editor, &mut patch)?;
    let mut entry = patch.at(Place::Entry);
    let enter = if kind == CallKind::InstanceMethod {
        entry.load_object(0);
        editor.method_ref(RUNTIME, "enter", "(Ljava/lang/Object;I)I")?
    } else {
        entry.push_constant(editor.string(&class.name.dotted())?);
        let name = if kind == CallKind::Factory { "produce" } else { "construct" };
        editor.method_ref(RUNTIME, name, "(Ljava/lang/String;I)I")?
    };
    entry.push_constant(editor.integer(number as i32)?).ask(enter, 2).store(mark);

    let made = editor.method_ref(RUNTIME, "made", "(Ljava/lang/Object;I)V")?;
    for (label, _) in code.instructions.iter().enumerate().filter(|(_, instruction)| instruction.is_return())
    {
        let mut exit = patch.at(Place::Before(label));
        match kind {
            CallKind::InstanceMethod => exit.load(mark).call(editor.method_ref(RUNTIME, "leave", "(I)V")?, 1),
            CallKind::Constructor => exit.load_object(0).load(mark).call(made, 2),
            CallKind::Factory => exit.copy_object(0).load(mark).call(made, 2),
        };
    }
    let threw = editor.method_ref(RUNTIME, "threw", "(Ljava/lang/Object;I)V")?;
    for part in initialisation.guardable_parts(code) {
        patch
            .on_unwinding(part.labels, part.is_before_initialisation)
            .copy_object(0)
            .load(mark)
            .call(threw, 2);
    }
    editor.rewrite(position, code, &patch)?;
    Ok(())
}

/// Hands each argument to the runtime on entry, a primitive one in a box.
fn pass_arguments(member: &Member, editor: &mut ClassEditor, patch: &mut Patch) -> Result<()> {
    let mut parameters = Vec::new();
    descriptor::visit_parameters(member.descriptor, |parameter| parameters.push(parameter))?;
    let mut slot = if member.is(access::STATIC) { 0 } else { 1 };
    let mut entry = patch.at(Place::Entry);
    for parameter in parameters {
        entry.load_value(slot, parameter);
        if let Some(class) = box_of(parameter) {
            let value_of =
                editor.method_ref(class, "valueOf", &format!("({})L{class};", display(parameter)))?;
            entry.ask(value_of, descriptor::slots(parameter));
        }
        entry.call(editor.method_ref(RUNTIME, "argument", "(Ljava/lang/Object;)V")?, 1);
        slot += descriptor::slots(parameter);
    }
    Ok(())
}

fn box_of(primitive: &[u8]) -> Option<&'static str> {
    Some(match primitive {
        b"Z" => "java/lang/Boolean",
        b"B" => "java/lang/Byte",
        b"C" => "java/lang/Character",
        b"S" => "java/lang/Short",
        b"I" => "java/lang/Integer",
        b"J" => "java/lang/Long",
        b"F" => "java/lang/Float",
        b"D" => "java/lang/Double",
        _ => return None,
    })
}

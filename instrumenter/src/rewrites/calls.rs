//! The probes of `run --states`, which tell the runtime of each call on an object: its arguments, and how it ends.
//!
//! They go into a class that already has its other probes.

use ducat_classfile::{
    ClassEditor, ClassFile, Code, Member, Patch, Place, access, descriptor, display, dotted,
};

use crate::{Result, constructors};

const RUNTIME: &str = "java/lang/DucatStates";

pub struct WithCalls {
    pub bytes: Vec<u8>,
    /// The name and the descriptor of each method, in order of number.
    pub methods: Vec<[String; 2]>,
    /// The methods that had no room.
    pub blind_methods: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Constructor,
    Factory,
    Method,
}

/// Methods get the numbers from `first` on. A class that is only a superclass of a watched one has no watched
/// constructors or factories.
pub fn with_calls(bytes: &[u8], first: usize, is_watched: bool) -> Result<WithCalls> {
    let class = &ClassFile::parse(bytes)?;
    let mut editor = ClassEditor::new(class);
    let mut blind_methods = Vec::new();
    for (index, member) in class.methods.iter().enumerate() {
        let role = role_of(class, member).filter(|&role| is_watched || role == Role::Method);
        if role.is_some_and(|role| probe(&mut editor, class, index, role, first + index).is_err()) {
            blind_methods.push(display(member.name).into());
        }
    }
    let methods = class.methods.iter().map(|it| [it.name, it.descriptor].map(|text| display(text).into()));
    Ok(WithCalls { bytes: editor.finish(), methods: methods.collect(), blind_methods })
}

fn role_of(class: &ClassFile, member: &Member) -> Option<Role> {
    match member.name {
        _ if member.is_synthetic() || member.name.starts_with(b"ajc$") => None,
        b"<init>" => Some(Role::Constructor),
        _ if member.is(access::PRIVATE) => None,
        _ if !member.is(access::STATIC) => Some(Role::Method),
        _ => member.descriptor.ends_with(&[b")L", class.name, b";"].concat()).then_some(Role::Factory),
    }
}

fn box_of(primitive: &[u8]) -> Option<&'static str> {
    let boxes = ["Boolean", "Byte", "Character", "Short", "Integer", "Long", "Float", "Double"];
    Some(boxes[b"ZBCSIJFD".iter().position(|&letter| primitive == [letter])?])
}

fn probe<'a>(
    editor: &mut ClassEditor<'_, 'a>,
    class: &ClassFile<'a>,
    index: usize,
    role: Role,
    number: usize,
) -> Result<()> {
    let member = &class.methods[index];
    let Some(code) = &Code::of(class, member)? else { return Ok(()) };
    let delegation = (role == Role::Constructor).then(|| constructors::delegation(class, code));
    if delegation == Some(None) {
        // Its objects are then known only from the calls on them.
        return Ok(());
    }
    let mut patch = Patch::new(code);
    let mut parameters = Vec::new();
    descriptor::visit_parameters(member.descriptor, |it| parameters.push(it))?;
    let mark = patch.add_local();
    let mut slot = u16::from(role != Role::Factory);
    let mut entry = patch.at(Place::Entry);
    for parameter in parameters {
        entry.load_value(slot, parameter);
        if let Some(name) = box_of(parameter) {
            let signature = format!("({})Ljava/lang/{name};", display(parameter));
            entry.ask(
                editor.method_ref(&format!("java/lang/{name}"), "valueOf", &signature)?,
                descriptor::slots(parameter),
            );
        }
        entry.call(editor.method_ref(RUNTIME, "argument", "(Ljava/lang/Object;)V")?, 1);
        slot += descriptor::slots(parameter);
    }
    let enter = if role == Role::Method {
        entry.load_object(0);
        editor.method_ref(RUNTIME, "enter", "(Ljava/lang/Object;I)I")?
    } else {
        entry.push_constant(editor.string(&dotted(class.name))?);
        let name = if role == Role::Factory { "produce" } else { "construct" };
        editor.method_ref(RUNTIME, name, "(Ljava/lang/String;I)I")?
    };
    entry.push_constant(editor.integer(number as i32)?).ask(enter, 2).store(mark);

    let made = editor.method_ref(RUNTIME, "made", "(Ljava/lang/Object;I)V")?;
    for (at, _) in code.instructions.iter().enumerate().filter(|(_, it)| it.is_return()) {
        let mut exit = patch.at(Place::Before(at));
        match role {
            Role::Method => exit.load(mark).call(editor.method_ref(RUNTIME, "leave", "(I)V")?, 1),
            Role::Constructor => exit.load_object(0).load(mark).call(made, 2),
            Role::Factory => exit.copy_object(0).load(mark).call(made, 2),
        };
    }
    let threw = editor.method_ref(RUNTIME, "threw", "(Ljava/lang/Object;I)V")?;
    for (part, is_early) in constructors::guardable(code, delegation.flatten()) {
        patch.on_unwinding(part, is_early).copy_object(0).load(mark).call(threw, 2);
    }
    editor.rewrite(index, code, &patch)?;
    Ok(())
}

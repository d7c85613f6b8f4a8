//! The code that cannot be seen: a library's callers, missing classes, and reflection on unknown names.
//!
//! It *holds* every object that it is ever given or can make, and does with those all that their classes allow. Where
//! it passes one back in, a single stand-in for each type takes the place of them all. A call or a field access on
//! the stand-in is then passed on to the held objects, by [`held_call`] and [`held_field`].

use std::collections::BTreeSet;

use ducat_classfile::{Member, access};

use super::flows::method_signature;
use super::summaries::summary;
use crate::points_to::emit::Builder;
use crate::points_to::ir::{
    Declaration, EntryKind, Field, FieldId, Message, MessageId, ReceiverClass, Shape, TypeId, Var,
};
use crate::points_to::program::{Implementation, Program, is_main};

/// A method that holds on to its arguments, and returns or throws any held object.
pub(crate) fn unseen(out: &mut Builder, descriptor: &[u8], receiver: Option<TypeId>) {
    out.declare_parameters(receiver, descriptor);
    hold_parameters(out, descriptor);
}

/// Adds what [`unseen`] does to a body that has its parameters.
fn hold_parameters(out: &mut Builder, descriptor: &[u8]) {
    for parameter in out.body.parameters.clone().into_iter().flatten() {
        out.escape(parameter);
    }
    let result = out.program.method_type(descriptor).result;
    let throwable = out.program.types.jdk("java/lang/Throwable");
    if let Some(result) = result {
        let held = out.held(result);
        out.flow(held, Var::RESULT);
    }
    let held = out.held(throwable);
    out.flow(held, Var::THROWN);
}

/// A call on the stand-in for the held objects of type `bound`.
pub(crate) fn held_call(out: &mut Builder, bound: TypeId, message: MessageId) {
    if let Some(method) = generic_library_method(out.program, bound, message) {
        summary(out, method, ReceiverClass::Modelled);
        return hold_parameters(out, out.program.member(method).descriptor);
    }
    let message = out.program.messages[message];
    if callers_may_override(out.program, bound, message) {
        // Callers also call the method on all that they hold, so the held objects' own code needs no call here.
        unseen(out, message.descriptor(), None);
        return;
    }
    let mut arguments = out.declare_parameters(None, message.descriptor());
    arguments[0] = Some(held_objects(out, bound));
    out.send(message, &arguments, Some(Var::RESULT));
}

/// The method of a large library that a held call names, if it has type variables of its own. An injected
/// `EntityManager` or `JdbcTemplate` makes objects of the classes that each such call gives it.
pub(crate) fn generic_library_method(
    program: &mut Program,
    bound: TypeId,
    message: MessageId,
) -> Option<Declaration> {
    let Message::Method { name, descriptor, .. } = program.messages[message] else { return None };
    let method = program.resolve(bound, name, descriptor).ok()?;
    let is_generic =
        || method_signature(program, method).is_some_and(|signature| !signature.variables.is_empty());
    (program.types.is_in_large_library(method.class) && is_generic()).then_some(method)
}

fn callers_may_override<'a>(program: &mut Program<'a>, class: TypeId, message: Message<'a>) -> bool {
    let Message::Method { name, descriptor, .. } = message else { return false };
    match program.resolve(class, name, descriptor) {
        Ok(method) if program.types[class].is_analysed() => {
            let is_final = program.member(method).is(access::FINAL) || program.types[class].is(access::FINAL);
            !is_final && program.is_exposed(method)
        }
        _ => true,
    }
}

/// A field of the stand-in for the held objects of type `bound`. The receiver is what is written, and the result
/// what is read.
pub(crate) fn held_field(out: &mut Builder, bound: TypeId, field: FieldId) {
    let written = out.declare_receiver();
    let field = out.program.fields[field];
    if let Field::Declared(..) = field {
        let objects = held_objects(out, bound);
        out.load_into(objects, field, Var::RESULT);
        out.store(objects, field, written);
        return;
    }
    // Callers can put anything into an array or a container, and take anything out.
    let element = if field == Field::Element { out.program.types.element_of(bound) } else { None };
    let held = out.held(element.unwrap_or(TypeId::OBJECT));
    out.flow(held, Var::RESULT);
    out.escape(written);
}

/// Uses every held object.
pub(crate) fn callers(out: &mut Builder) {
    let objects = held_objects(out, TypeId::OBJECT);
    out.send(Message::Use, &[Some(objects)], None);
}

/// Does with an object all that its class allows a caller.
pub(crate) fn use_object(out: &mut Builder, class: TypeId) {
    let this = out.declare_receiver();
    let sink = open_sink(out);
    if let Some(element) = out.program.types.element_of(class) {
        let held = out.held(element);
        out.store(this, Field::Element, held);
        out.load_into(this, Field::Element, sink);
        return;
    }
    let slots = out.program.slots_of(class);
    if !slots.is_empty() {
        let held = out.held(TypeId::OBJECT);
        out.add_to(this, &slots, held);
        out.load_contents_into(this, &slots, sink);
    }
    if out.program.types[class].is_analysed() {
        use_instance_members(out, class, this, sink);
    }
}

fn use_instance_members(out: &mut Builder, class: TypeId, this: Var, sink: Var) {
    let mut called = BTreeSet::new();
    for supertype in out.program.types[class].supertypes.clone() {
        if out.program.types[supertype].shape != Shape::Class {
            continue;
        }
        for (declaration, method) in out.program.declarations(supertype) {
            let &Member { name, descriptor, .. } = method;
            if method.is(access::STATIC) || name == b"<init>" || !out.program.is_exposed(declaration) {
                continue;
            }
            let Implementation::Analysed(_) = out.program.implementation(class, name, descriptor) else {
                continue;
            };
            // One virtual call serves a method and all that it overrides.
            if method.is(access::PRIVATE) || called.insert((name, descriptor)) {
                out.call_from_outside(supertype, method, Some(this), held_argument, Some(sink));
            }
        }
        use_fields(out, supertype, Some(this), sink);
    }
}

pub(crate) fn entry(out: &mut Builder, class: TypeId, kind: EntryKind) {
    out.initialise(class);
    match kind {
        EntryKind::Main => launch(out, class),
        EntryKind::Api => use_class(out, class),
    }
}

/// Calls `main` as the JVM's launcher does.
fn launch(out: &mut Builder, class: TypeId) {
    let string_type = out.program.types.jdk("java/lang/String");
    let object = out.any();
    let array_type = out.program.types.array_of(string_type);
    let array = out.create(array_type);
    let string = out.create(string_type);
    out.store(array, Field::Element, string);
    for (_, main) in out.program.declarations(class).filter(|(_, method)| is_main(method)) {
        if !main.is(access::STATIC) {
            out.create_into(class, object);
            if let Some(constructor) =
                out.program.types[class].file.and_then(|file| file.method(b"<init>", b"()V"))
            {
                out.call_from_outside(class, constructor, Some(object), |_, _| None, None);
            }
        }
        out.call_from_outside(class, main, Some(object), |_, _| Some(array), None);
    }
}

/// Uses the constructors and the static members that a class exposes. The objects that this makes are then held.
fn use_class(out: &mut Builder, class: TypeId) {
    let sink = open_sink(out);
    out.escape(sink);
    let mut exposed = Vec::new();
    for (declaration, method) in out.program.declarations(class) {
        if out.program.is_exposed(declaration) {
            exposed.push(method);
        }
    }

    let found = &out.program.types[class];
    let has_constructor = exposed.iter().any(|method| method.name == b"<init>");
    let has_default_method = found.is(access::INTERFACE)
        && exposed.iter().any(|method| !method.is(access::ABSTRACT | access::STATIC));
    // Callers make an object of an abstract class or an interface by extending it.
    let created_class = if found.is_concrete() { class } else { out.program.types.subtype_of(class) };
    let mut object = None;
    if has_constructor || has_default_method || out.program.types.is_repository(class) {
        let created = out.create(created_class);
        out.flow(created, sink);
        object = Some(created);
    }

    for method in exposed {
        if method.is(access::STATIC) || method.name == b"<init>" {
            out.call_from_outside(class, method, object, held_argument, Some(sink));
        }
    }
    use_fields(out, class, None, sink);
}

/// Reads and writes the exposed fields that a class declares: those of `object` or, with none, the static ones.
fn use_fields(out: &mut Builder, class: TypeId, object: Option<Var>, sink: Var) {
    if !out.program.types[class].is_analysed() {
        return;
    }
    for member in out.program.declared_fields(class) {
        if member.is(access::STATIC) != object.is_none() {
            continue;
        }
        let Some(declared) = out.program.types.of_descriptor(member.descriptor) else { continue };
        if !out.program.is_field_exposed(class, member) {
            continue;
        }
        let field = Field::Declared(class, member.name);
        let written =
            if out.program.is_field_writable(class, member) { Some(out.held(declared)) } else { None };
        match object {
            Some(object) => out.load_into(object, field, sink),
            None => out.get(field, sink),
        }
        match (object, written) {
            (Some(object), Some(value)) => out.store(object, field, value),
            (None, Some(value)) => out.put(field, value),
            (_, None) => {}
        }
    }
}

/// What callers may pass for a parameter. They have the constants of an enum even if that is no entry point.
fn held_argument(out: &mut Builder, class: TypeId) -> Option<Var> {
    if out.program.types[class].is(access::ENUM) && out.program.types[class].shape == Shape::Class {
        let sink = out.thrown;
        out.enum_constants(class, sink);
    }
    Some(out.held(class))
}

/// The held objects of a type themselves, and not their stand-in.
fn held_objects(out: &mut Builder, class: TypeId) -> Var {
    let objects = out.typed(class);
    out.get(Field::Held, objects);
    objects
}

/// A variable whose objects are held. It also receives the exceptions of all further calls.
fn open_sink(out: &mut Builder) -> Var {
    let sink = out.any();
    out.thrown = sink;
    out.put(Field::Held, sink);
    sink
}

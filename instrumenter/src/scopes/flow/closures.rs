//! Leaves the tags of captured values with the runtime, which finds them again when the closure runs.

use std::collections::BTreeMap;

use ducat_classfile::opcode::{INVOKESPECIAL, INVOKESTATIC};
use ducat_classfile::{ClassFile, Label, Member, Place, descriptor};
use ducat_method::values::{Sink, SinkKind, SourceKind, Start, name_hash, signature_hash};

use super::calls::operands_at_entry;
use super::runtime::{CALL, CLOSURE, Whereabouts, Writer, key_of};
use super::tags::TagLocals;
use crate::Result;
use crate::constructors::Initialisation;
use crate::probes::edit::MethodEdit;

pub(super) fn hand_over(locals: &TagLocals, edit: &mut MethodEdit) -> Result<()> {
    let method = locals.method;
    let class = &method.flow.method.class.file;
    let mut lambdas = BTreeMap::<(Label, u16), Vec<&Sink>>::new();
    for sink in method.handovers() {
        match sink.kind {
            SinkKind::Capture { body } => lambdas.entry((sink.at, body)).or_default().push(sink),
            SinkKind::CapturedField(field) => {
                store_in_closure(
                    locals,
                    sink,
                    key_of_member(class, &class.fields[usize::from(field)]),
                    edit,
                )?;
            }
            SinkKind::BoxWrite => store_in_box(locals, sink, edit)?,
            _ => {}
        }
    }
    for ((at, body), sinks) in lambdas {
        capture(locals, at, &sinks, key_of_member(class, &class.methods[usize::from(body)]), edit)?;
    }
    for (index, source) in method.carriers() {
        let key = match source.kind {
            SourceKind::CapturedField(field) => key_of_member(class, &class.fields[usize::from(field)]),
            SourceKind::BoxRead => key_of_boxes(class),
            _ => continue,
        };
        let (Some(at), Some(local)) = (source.start.label(), locals.of_carrier(index)) else { continue };
        let mut code = Writer::at(Place::Before(at), edit);
        code.code.copy_object(0);
        code.push_int(key)?.call(CLOSURE, "load", "(Ljava/lang/Object;I)I")?.code.store(local);
    }
    if method.plan.captured_operands > 0 {
        recall(locals, edit)?;
    }
    Ok(())
}

fn key_of_member(class: &ClassFile, member: &Member) -> i32 {
    key_of(name_hash(class.name) ^ signature_hash(member.name, member.descriptor))
}

/// A box stays within its top-level class, so all those of one such class share a key.
fn key_of_boxes(class: &ClassFile) -> i32 {
    key_of(name_hash(class.name.split(|&byte| byte == b'$').next().unwrap_or_default()))
}

/// Notes all the values that a lambda captures, since they are what its body is known by.
fn capture(locals: &TagLocals, at: Label, sinks: &[&Sink], key: i32, edit: &mut MethodEdit) -> Result<()> {
    let Some(site) = locals.method.flow.method.member_at(at) else { return Ok(()) };
    let types = descriptor::parameters(site.descriptor);
    let mut spare = Vec::new();
    edit.patch.make_room_to_park(&types, &mut spare);
    let mut code = Writer::at(Place::Before(at), edit);
    let parked = code.code.park(&types, &spare);
    code.open(key, false)?;
    for (operand, (&value, of_type)) in (0..).zip(parked.iter().zip(&types)) {
        code.push_value(Whereabouts::Parked(value), of_type)?;
        match sinks.iter().find(|sink| sink.operand == operand) {
            Some(sink) => locals.push_at(sink, &mut code)?,
            None => _ = code.code.push(0),
        }
        code.push_int(i32::from(operand) + 1)?.call_for(of_type, CLOSURE, "add", "(#*II)#")?;
    }
    code.push_int(key)?.call(CLOSURE, "capture", "(#I)V")?.code.unpark(&parked);
    Ok(())
}

/// At the entry of a lambda's body.
fn recall(locals: &TagLocals, edit: &mut MethodEdit) -> Result<()> {
    let method = locals.method;
    let key = key_of_member(&method.flow.method.class.file, method.flow.method.member);
    let count = method.plan.captured_operands;
    let mut code = Writer::at(Place::Entry, edit);
    code.open(key, false)?;
    for (place, (slot, of_type)) in (1..=count.into()).zip(operands_at_entry(method.flow)) {
        code.push_value(Whereabouts::InLocal(slot), of_type)?.push_int(0)?;
        code.push_int(place)?.call_for(of_type, CLOSURE, "add", "(#*II)#")?;
    }
    code.code.copy_object(0);
    code.push_int(key)?.call(CLOSURE, "recall", "(#I)V")?;
    for (index, source) in method.carriers() {
        if let (Start::Parameter(position), Some(local)) = (source.start, locals.of_carrier(index))
            && position < count.into()
        {
            code.code.copy_object(0).push(position as i16 + 1);
            code.call(CALL, "tag", "(#I)I")?.code.store(local);
        }
    }
    code.call(CALL, "close", "(#)V").map(drop)
}

/// A constructor stores what its class captures before it may pass `this` on, so the tag waits until it may.
fn store_in_closure(locals: &TagLocals, sink: &Sink, key: i32, edit: &mut MethodEdit) -> Result<()> {
    let method = &locals.method.flow.method;
    let after = match Initialisation::of(&method.class.file, method.member, &method.code) {
        Initialisation::Done => sink.at,
        Initialisation::At(call) => sink.at.max(call),
        Initialisation::Unclear => return Ok(()),
    };
    let mut code = Writer::at(Place::FallThrough(after), edit);
    code.code.load_object(0);
    locals.push_at(sink, &mut code)?;
    code.push_int(key)?.call(CLOSURE, "store", "(Ljava/lang/Object;II)V").map(drop)
}

fn store_in_box(locals: &TagLocals, sink: &Sink, edit: &mut MethodEdit) -> Result<()> {
    let method = &locals.method.flow.method;
    let makes_box = matches!(method.instructions()[sink.at].opcode, INVOKESTATIC | INVOKESPECIAL);
    let (place, above) = match method.member_at(sink.at) {
        _ if makes_box => (Place::FallThrough(sink.at), 0),
        Some(field) if !field.is_method() => (Place::Before(sink.at), descriptor::slots(field.descriptor)),
        _ => (Place::Before(sink.at), 1),
    };
    let mut code = Writer::at(place, edit);
    code.code.copy_object(above);
    locals.push_at(sink, &mut code)?;
    code.push_int(key_of_boxes(&method.class.file))?
        .call(CLOSURE, "store", "(Ljava/lang/Object;II)V")
        .map(drop)
}

//! Field initialisers and initialiser blocks, which every constructor that calls `super` repeats.

use ducat_classfile::opcode::*;
use ducat_classfile::{Instruction, Label};

use crate::Method;
use crate::aspects::{self, Role};

/// Where the code after the `super(...)` call starts, if this is a constructor that makes one.
pub(crate) fn start(method: &Method) -> Option<Label> {
    let class = method.class;
    match aspects::role(class, method.index) {
        _ if method.declared_name() != b"<init>" => None,
        Role::Shell { .. } => None,
        Role::MovedBody { original } => {
            // The shell has kept the call.
            after_super(&Method::decode(class, &class.file.methods[original]).ok()?)?;
            Some(0)
        }
        _ => after_super(method),
    }
}

fn after_super(method: &Method) -> Option<Label> {
    if !method.weave.constructor_copies.is_empty() {
        return None;
    }
    let mut unconstructed = 0usize;
    for (label, instruction) in written_from(method, 0).filter(|&(label, _)| !method.weave.creates(label)) {
        match (instruction.opcode, method.member_at(label)) {
            (NEW, _) => unconstructed += 1,
            (INVOKESPECIAL, Some(callee)) if callee.name == b"<init>" => match unconstructed.checked_sub(1) {
                Some(fewer) => unconstructed = fewer,
                None => return (callee.owner != method.class.file.name).then_some(label + 1),
            },
            _ => {}
        }
    }
    None
}

/// The instructions that two constructors share from their starts. Slots differ between the copies, so
/// they are known by their lines.
pub(crate) fn shared(one: (&Method, Label), other: (&Method, Label)) -> Vec<(Label, Label)> {
    let pairs = shape(one).zip(shape(other));
    let same =
        pairs.take_while(|((_, one), (_, other))| one == other && one.line != 0 && one.opcode != RETURN);
    same.map(|((one, _), (other, _))| (one, other)).collect()
}

#[derive(PartialEq)]
struct Shape {
    line: u16,
    opcode: u8,
    constant: Option<u16>,
}

fn shape((method, start): (&Method, Label)) -> impl Iterator<Item = (Label, Shape)> {
    written_from(method, start).map(|(label, instruction)| {
        // Each copy of a lambda or a string concatenation may have a call site of its own.
        let constant = if instruction.opcode == INVOKEDYNAMIC { None } else { instruction.constant_index() };
        (label, Shape { line: method.lines[label], opcode: instruction.opcode, constant })
    })
}

fn written_from<'m>(method: &'m Method, start: Label) -> impl Iterator<Item = (Label, &'m Instruction)> {
    (start..method.lines.len()).filter_map(|label| Some((label, method.source_instruction(label)?)))
}

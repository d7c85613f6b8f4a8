//! Field initialisers and initialiser blocks, which every constructor that calls `super` repeats.

use ducat_classfile::Label;
use ducat_classfile::opcode::*;

use crate::Method;

/// Where the code after the `super(...)` call starts, if this is a constructor that makes one.
pub(crate) fn start(method: &Method) -> Option<Label> {
    if method.member.name != b"<init>" {
        return None;
    }
    let mut unconstructed = 0usize;
    for (label, instruction) in method.instructions().iter().enumerate() {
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

/// How many instructions two constructors share from their starts. Slots differ between the copies, so
/// they are known by their lines.
pub(crate) fn shared_length(one: (&Method, Label), other: (&Method, Label)) -> usize {
    let pairs = shape(one).zip(shape(other));
    pairs.take_while(|(one, other)| one == other && one.0 != 0 && one.1 != RETURN).count()
}

fn shape((method, start): (&Method, Label)) -> impl Iterator<Item = (u16, u8, Option<u16>)> {
    method.instructions().iter().zip(&method.lines).skip(start).map(|(instruction, &line)| {
        // Each copy of a lambda or a string concatenation may have a call site of its own.
        (
            line,
            instruction.opcode,
            instruction.constant_index().filter(|_| instruction.opcode != INVOKEDYNAMIC),
        )
    })
}

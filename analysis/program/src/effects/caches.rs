//! Recognises a write that only fills a cache, as of a hash code or a view. No caller can tell that it happened.

use ducat_classfile::opcode::*;
use ducat_classfile::{Code, Label, access};
use fixedbitset::FixedBitSet;

use crate::loader::Declared;

/// Whether the `putfield` at `write` is in a getter, stores something computed, and runs only while its field
/// is still 0 or `null`.
pub(super) fn fills_cache(Declared { class, method }: Declared, code: &Code, write: Label) -> bool {
    let instructions = &code.instructions;
    let field = instructions[write].constant_index();
    let is_getter =
        !method.is(access::STATIC) && method.descriptor.starts_with(b"()") && method.descriptor != b"()V";
    let is_flag = field.and_then(|it| class.file.pool.member(it).ok()).is_none_or(|it| it.descriptor == b"Z");
    if !is_getter || is_flag || write == 0 || matches!(instructions[write - 1].opcode, ACONST_NULL..=LDC2_W) {
        return false;
    }
    let reads = (0..write)
        .filter(|&at| instructions[at].opcode == GETFIELD && instructions[at].constant_index() == field);
    reads.filter_map(|read| way_if_unset(code, read)).any(|way| !is_reached_without(code, write, way))
}

/// If the value that `read` loads is next compared with 0 or `null`: the jump, and where it goes if they are equal.
fn way_if_unset(code: &Code, read: Label) -> Option<(Label, Label)> {
    let opcodes: Vec<_> = code.instructions[read + 1..].iter().take(5).map(|it| it.opcode).collect();
    let kept = match opcodes.as_slice() {
        [DUP | DUP2, ISTORE..=ASTORE, ..] => 2,
        [ISTORE..=ASTORE, ILOAD..=ALOAD, ..]
            if code.instructions[read + 1].slot() == code.instructions[read + 2].slot() =>
        {
            2
        }
        _ => 0,
    };
    let compared = if opcodes[kept..].starts_with(&[LCONST_0, LCMP]) { 2 } else { 0 };
    let jump = read + 1 + kept + compared;
    match code.instructions.get(jump)?.opcode {
        IFEQ | IFNULL => Some((jump, code.instructions[jump].jump_target()?)),
        IFNE | IFNONNULL => Some((jump, jump + 1)),
        _ => None,
    }
}

fn is_reached_without(code: &Code, goal: Label, shut: (Label, Label)) -> bool {
    let mut seen = FixedBitSet::with_capacity(code.instructions.len());
    let mut unvisited = vec![0];
    while let Some(at) = unvisited.pop() {
        if let Some(instruction) = code.instructions.get(at).filter(|_| at < seen.len() && !seen.put(at)) {
            let next = instruction.targets().chain(instruction.falls_through().then_some(at + 1));
            unvisited.extend(next.filter(|&to| (at, to) != shut));
        }
    }
    seen[goal]
}

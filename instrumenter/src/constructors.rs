//! Where a constructor can have an exception handler: not over the call that initialises its object.

use std::ops::Range;

use ducat_classfile::opcode::{ATHROW, INVOKESPECIAL, NEW};
use ducat_classfile::{ClassFile, Code, Label};

/// A constructor's one call of another on the same object, if all code before that runs before it.
pub(crate) fn delegation(class: &ClassFile, code: &Code) -> Option<Label> {
    let mut pending = 0_usize;
    let mut found = Vec::new();
    for (at, instruction) in code.instructions.iter().enumerate() {
        match instruction.opcode {
            NEW => pending += 1,
            INVOKESPECIAL if class.pool.member(instruction.constant_index()?).ok()?.name == b"<init>" => {
                match pending.checked_sub(1) {
                    Some(left) => pending = left,
                    None => found.push(at),
                }
            }
            _ if instruction.is_store() && instruction.slot() == Some(0) => return None,
            _ => {}
        }
    }
    let [call] = found[..] else { return None };
    let jumps =
        code.instructions.iter().enumerate().flat_map(|(at, it)| it.targets().map(move |to| (at, to)));
    let mut edges = jumps.chain(code.handlers.iter().map(|handler| (handler.range.start, handler.target)));
    let unwinding = early_unwinding(code, call);
    let is_early = |at| at <= call || unwinding.contains(&at);
    edges.all(|(from, to)| is_early(from) == is_early(to)).then_some(call)
}

/// The handler that an earlier rewrite has put last, for the code before the delegation. It runs straight to a throw.
fn early_unwinding(code: &Code, call: Label) -> Range<Label> {
    let handler = code.handlers.iter().find(|it| it.range.start < call && it.target > call);
    let tail = handler.and_then(|handler| {
        let mut rest =
            code.instructions[handler.target..].iter().take_while(|it| it.targets().next().is_none());
        Some(handler.target..handler.target + rest.position(|it| it.opcode == ATHROW)? + 1)
    });
    tail.unwrap_or(code.instructions.len()..code.instructions.len())
}

/// The parts of a method that a handler may cover, each with whether it comes before the delegation.
pub(crate) fn guardable(
    code: &Code,
    delegation: Option<Label>,
) -> impl Iterator<Item = (Range<Label>, bool)> + use<> {
    let end = code.instructions.len();
    let parts = delegation.map_or([0..0, 0..end, 0..0, 0..0], |call| {
        let unwinding = early_unwinding(code, call);
        [0..call, call + 1..unwinding.start, unwinding.clone(), unwinding.end..end]
    });
    parts.into_iter().zip([true, false, true, false]).filter(|part| !part.0.is_empty())
}

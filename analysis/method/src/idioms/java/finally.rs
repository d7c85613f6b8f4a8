//! `finally`: its body is copied to every way out of the `try`, and into a handler that rethrows.

use ducat_classfile::Label;
use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each_catch_all};
use crate::idioms::protected::ways_out;

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each_catch_all(method, |mut code| {
        let handler = code.at;
        let is_finally =
            method.code.handlers.iter().any(|entry| entry.target == handler && entry.catch_type == 0);
        if !is_finally || idioms.is_ignored(handler) {
            return None;
        }
        let exception = code.attempt(|code| code.slot(ASTORE));
        if exception.is_none() {
            code.op(POP)?;
        }
        let body = code.at;
        idioms.ignore(handler..body);
        let rethrow = exception.and_then(|slot| rethrow_of(method, body, slot));
        if let Some(rethrow) = rethrow {
            idioms.ignore(rethrow..rethrow + 2);
        }
        for copy in ways_out(method, handler).into_iter().filter(|&copy| copy != body) {
            let length = match rethrow {
                Some(rethrow) if has_same_opcodes(method, body..rethrow, copy) => rethrow - body,
                Some(_) => continue,
                None => shared_lines(method, body, copy),
            };
            idioms.merge(body, copy, length);
            // The jump over the handler has the line of the closing brace. A `break` has an earlier one.
            let after = copy + length;
            let jumps = Cursor::new(method, after).op(GOTO).is_some();
            if rethrow.is_some() && jumps && method.lines[after] >= method.lines[body] {
                idioms.ignore(after..after + 1);
            }
        }
        Some(())
    });
}

/// Where the handler rethrows. A body that always jumps away or throws has no such place.
fn rethrow_of(method: &Method, body: Label, slot: u16) -> Option<Label> {
    let next_access = body
        + method.instructions()[body..].iter().position(|instruction| instruction.slot() == Some(slot))?;
    Cursor::new(method, next_access).rethrow(slot)?;
    Some(next_access)
}

fn has_same_opcodes(method: &Method, body: std::ops::Range<Label>, copy: Label) -> bool {
    let instructions = method.instructions();
    let copy = instructions.get(copy..copy + body.len());
    copy.is_some_and(|copy| copy.iter().zip(&instructions[body]).all(|(a, b)| a.opcode == b.opcode))
}

/// How far the code at two places has the same opcodes on the same lines.
fn shared_lines(method: &Method, one: Label, other: Label) -> usize {
    let shape = |start| {
        method.instructions().iter().map(|instruction| instruction.opcode).zip(&method.lines).skip(start)
    };
    let pairs = shape(one).zip(shape(other)).take(one.abs_diff(other));
    pairs.take_while(|&(one @ (_, &line), other)| one == other && line != 0).count()
}

//! `finally`: its body is copied to every way out of the `try`, and into a handler that rethrows.

use ducat_classfile::Label;
use ducat_classfile::opcode::*;

use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each_catch_all};
use crate::idioms::kotlin::finally_copies::Finally;
use crate::idioms::protected::ways_out;
use crate::{Language, Method};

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
        let rethrow = exception.and_then(|slot| rethrow_of(method, idioms, body, slot));
        if let Some(rethrow) = rethrow {
            idioms.ignore(rethrow..rethrow + 2);
        }
        let mut optimised = match (method.class.language, rethrow) {
            (Language::Kotlin, Some(rethrow)) => Some(Finally::new(method, idioms, handler, body..rethrow)),
            _ => None,
        };
        for copy in ways_out(method, handler).into_iter().filter(|&copy| copy != body) {
            let length = match rethrow {
                Some(rethrow) if has_same_opcodes(method, body..rethrow, copy) => Some(rethrow - body),
                Some(_) => None,
                None => {
                    let [body, copy] = [body, copy].map(|start| past_nops(method, start));
                    idioms.merge(body, copy, shared_lines(method, body, copy));
                    continue;
                }
            };
            let after = match (length, &optimised) {
                (Some(length), _) => copy + length,
                (None, Some(finally)) => finally.end_of_copy(idioms, copy),
                (None, None) => continue,
            };
            idioms.merge(body, copy, length.unwrap_or(0));
            if let Some(finally) = &mut optimised {
                finally.merge(idioms, copy..after);
            }
            // The jump over the handler has the line of the closing brace. A `break` has an earlier one.
            let mut code = Cursor::new(method, after);
            if length.is_none() {
                while idioms.is_ignored(code.at) && code.next_if(|other| !other.ends_block()).is_some() {}
            }
            let jump = code.at;
            let is_copy = length.is_some() || after > copy;
            if is_copy && code.op(GOTO).is_some() && method.lines[jump] >= method.lines[body] {
                idioms.ignore(jump..code.at);
            }
        }
        Some(())
    });
}

/// Where the handler rethrows. A body that always jumps away or throws has no such place.
fn rethrow_of(method: &Method, idioms: &Idioms, body: Label, slot: u16) -> Option<Label> {
    // A coroutine saves the exception before it suspends, and loads it again.
    let is_spill = |label| !idioms.suspensions().is_empty() && idioms.is_ignored(label);
    let next_access = (body..method.labels().end)
        .find(|&label| method.instructions()[label].slot() == Some(slot) && !is_spill(label))?;
    Cursor::new(method, next_access).rethrow(slot)?;
    Some(next_access)
}

/// Kotlin keeps a `nop` for a line that has no other code, but not in every copy.
fn past_nops(method: &Method, start: Label) -> Label {
    let mut code = Cursor::new(method, start);
    while code.op(NOP).is_some() {}
    code.at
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

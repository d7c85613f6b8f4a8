//! A `catch` whose cases are more than types catches everything, and rethrows what no case matches.
//!
//! As in Java, it is no branch that an exception has another type. That a guard fails is one.

use ducat_classfile::Label;
use ducat_classfile::opcode::*;

use super::destructuring::tested_subject;
use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, destination};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    let handlers = method.code.handlers.iter();
    for handler in handlers.filter(|handler| handler.catch_type != 0 && method.class.keeps_names) {
        let Some(rethrow) = rethrow_of(method, handler.target) else { continue };
        idioms.ignore(rethrow..rethrow + 2);
        for label in handler.target..rethrow {
            let instruction = &method.instructions()[label];
            let gives_up =
                instruction.jump_target().is_some_and(|target| destination(method, target) == rethrow);
            if gives_up && (instruction.opcode == GOTO || tests_type(method, label)) {
                idioms.ignore(label..label + 1);
            }
        }
    }
}

fn rethrow_of(method: &Method, handler: Label) -> Option<Label> {
    let mut code = Cursor::new(method, handler);
    let exception = code.temporary(ASTORE)?;
    code.access(ALOAD, exception)?;
    code.op(ASTORE)?;
    let next_access = (code.at..method.labels().end)
        .find(|&label| method.instructions()[label].slot() == Some(exception))?;
    Cursor::new(method, next_access).rethrow(exception)?;
    Some(next_access)
}

fn tests_type(method: &Method, test: Label) -> bool {
    let is_non_fatal =
        |label| method.member_at(label).is_some_and(|callee| callee.owner == b"scala/util/control/NonFatal$");
    // Scala 2 calls `apply`. Scala 3 parks what `unapply` returns, and asks whether that is empty.
    method.instructions()[test - 1].opcode == INSTANCEOF
        || tested_subject(method, test).is_some()
        || is_non_fatal(test - 1)
        || test.checked_sub(4).is_some_and(is_non_fatal)
}

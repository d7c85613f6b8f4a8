//! `@SneakyThrows`: a handler around the whole body that only rethrows. It has the line of the annotation.

use ducat_classfile::Handler;
use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, require};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    for handler in method.code.handlers.iter().filter(|handler| handler.catch_type != 0) {
        hide_rethrow(method, idioms, handler);
    }
}

fn hide_rethrow(method: &Method, idioms: &mut Idioms, handler: &Handler) -> Option<()> {
    let start = handler.target;
    let mut code = Cursor::new(method, start);
    let exception = code.slot(ASTORE)?;
    code.access(ALOAD, exception)?;
    code.attempt(|code| code.call("sneakyThrow"));
    code.op(ATHROW)?;
    require(match method.name_stored(start) {
        Some(name) => name == b"$ex",
        // A `catch` that someone wrote does not stand above its `try`.
        None => method.lines[start] < *method.lines.get(handler.range.start)?,
    })?;
    idioms.ignore(start..code.at);
    let jump = start.checked_sub(1)?;
    if method.instructions()[jump].opcode == GOTO && method.lines[jump] == method.lines[start] {
        idioms.ignore(jump..start);
    }
    Some(())
}

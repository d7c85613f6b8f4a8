//! `synchronized`: a temporary keeps the lock, and a handler releases it and rethrows.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each, at_each_catch_all};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each(method, MONITORENTER, |code| {
        let mut code = Cursor::new(method, code.at.checked_sub(2)?);
        code.ops(&[DUP, ASTORE])?;
        idioms.hide(code.at - 1);
        Some(())
    });
    at_each_catch_all(method, |mut code| {
        let handler = code.at;
        // ecj leaves the exception on the stack.
        let exception = code.attempt(|code| code.slot(ASTORE));
        code.ops(&[ALOAD, MONITOREXIT])?;
        match exception {
            Some(slot) => code.rethrow(slot)?,
            None => code.ops(&[ATHROW])?,
        }
        idioms.ignore(handler..code.at);
        Some(())
    });
}

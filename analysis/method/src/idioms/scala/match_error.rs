//! The `MatchError` after the last case of a `match`, or of a pattern in a definition.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::cursor::at_each;
use crate::idioms::{Idioms, dead_ends};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    let mut throws = Vec::new();
    at_each(method, NEW, |mut code| {
        let start = code.at;
        code.class(NEW).filter(|&class| class == b"scala/MatchError")?;
        code.op(DUP)?;
        code.next_if(|subject| subject.is_load())?;
        // A primitive is boxed.
        code.op(INVOKESTATIC);
        code.ops(&[INVOKESPECIAL, ATHROW])?;
        throws.push(start..code.at);
        Some(())
    });
    dead_ends::remove(method, idioms, &throws);
}

//! A record pattern: a handler wraps what its accessors throw, and a component that always matches is
//! still tested.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each, at_each_catch_all, require};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    let mut has_record_pattern = false;
    at_each_catch_all(method, |mut code| {
        let start = code.at;
        wrap_failure(&mut code)?;
        idioms.ignore(start..code.at);
        has_record_pattern = true;
        Some(())
    });
    if has_record_pattern {
        at_each(method, ICONST_1, |mut code| {
            let start = code.at;
            code.ops(&[ICONST_1, IFEQ])?;
            // The test of `a ? b : true` has the same two instructions, but is also reached by a jump.
            let is_join = method.instructions().iter().any(|jump| jump.jump_target() == Some(start + 1));
            require(!is_join)?;
            idioms.ignore(start..code.at);
            Some(())
        });
    }
}

/// The handler around an accessor.
pub(super) fn wrap_failure(code: &mut Cursor) -> Option<()> {
    // ecj leaves the cause on the stack.
    code.attempt(|code| code.temporary(ASTORE));
    code.class(NEW).filter(|&class| class == b"java/lang/MatchException")?;
    code.attempt(|code| code.ops(&[DUP, ALOAD])).or_else(|| code.ops(&[DUP_X1, SWAP, DUP]))?;
    code.call("toString")?;
    code.next_if(|cause| matches!(cause.opcode, ALOAD | SWAP))?;
    code.ops(&[INVOKESPECIAL, ATHROW])
}

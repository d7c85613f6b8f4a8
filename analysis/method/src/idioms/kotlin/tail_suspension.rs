//! Tests for the suspension marker outside a state machine: after a tail call, and in `suspendCoroutine`.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each, require};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each(method, DUP, |mut code| {
        let start = code.at;
        code.op(DUP)?;
        code.call("getCOROUTINE_SUSPENDED")?;
        let onward = code.jump(IF_ACMPNE)?;
        let returns = code.op(ARETURN).is_some();
        if !returns {
            code.op(ALOAD)?;
            code.op(CHECKCAST);
            code.call("probeCoroutineSuspended")?;
        }
        if code.at == onward {
            idioms.detour(start..onward);
        } else {
            idioms.ignore(start..code.at);
        }
        // A callee that suspends resumes this function's caller, so the closing brace need not run.
        let mut rest = Cursor::new(method, onward);
        rest.op(POP);
        require(returns && rest.ops(&[GETSTATIC, ARETURN]).is_some())?;
        idioms.ignore(onward..rest.at);
        Some(())
    });
}

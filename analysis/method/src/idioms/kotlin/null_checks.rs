//! The checks behind `lateinit`, `!!`, `as` and platform types.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each(method, ALOAD, |mut code| {
        let load = code.at;
        let checked = code.slot(ALOAD)?;
        code.op(LDC);
        code.attempt(|code| code.call("checkNotNull"))
            .or_else(|| code.call("checkNotNullExpressionValue"))?;
        code.access(ALOAD, checked)?;
        idioms.hide(load);
        Some(())
    });
    at_each(method, IFNONNULL, |mut code| {
        let test = code.at;
        let end = code.jump(IFNONNULL)?;
        code.op(POP);
        fail(&mut code)?;
        code.attempt(|code| code.ops(&[GOTO]));
        let keeps_value = Cursor::new(method, test.checked_sub(1)?).op(DUP).is_some();
        if keeps_value && code.at == end {
            idioms.detour(test - 1..end);
        } else {
            idioms.ignore(test..code.at);
        }
        Some(())
    });
    at_each(method, IFNULL, |mut code| {
        let test = code.at;
        let failure = code.jump(IFNULL)?;
        let mut code = Cursor::new(method, failure);
        code.op(POP);
        fail(&mut code)?;
        code.next_if(|instruction| instruction.is_return());
        idioms.ignore(test..test + 1);
        idioms.ignore(failure..code.at);
        Some(())
    });
}

fn fail(code: &mut Cursor) -> Option<()> {
    let uninitialised = |code: &mut Cursor| {
        code.op(LDC)?;
        code.call("throwUninitializedPropertyAccessException")?;
        code.op(ACONST_NULL);
        code.op(ATHROW);
        Some(())
    };
    let failed_cast = |code: &mut Cursor| {
        code.ops(&[NEW, DUP])?;
        code.string().filter(|message| message.starts_with(b"null cannot be cast to non-null type"))?;
        code.ops(&[INVOKESPECIAL, ATHROW])
    };
    code.attempt(uninitialised)
        .or_else(|| code.attempt(failed_cast))
        .or_else(|| code.call("throwNpe").map(drop))
}

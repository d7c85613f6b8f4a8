//! `assert`: the test of the flag that enables it, and the code that sets the flag.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each(method, GETSTATIC, |mut code| {
        let start = code.at;
        flag(&mut code, GETSTATIC)?;
        code.jump(IFNE)?;
        idioms.ignore(start..code.at);
        Some(())
    });
    if method.declared_name() == b"<clinit>" {
        at_each(method, LDC, |mut code| {
            let start = code.at;
            code.op(LDC)?;
            code.call("desiredAssertionStatus")?;
            code.ops(&[IFNE, ICONST_1, GOTO, ICONST_0])?;
            flag(&mut code, PUTSTATIC)?;
            idioms.ignore(start..code.at);
            Some(())
        });
    }
}

fn flag(code: &mut Cursor, opcode: u8) -> Option<()> {
    code.field(opcode).filter(|field| field.name == b"$assertionsDisabled").map(drop)
}

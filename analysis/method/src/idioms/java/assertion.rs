//! `assert`: the test of the flag that enables it, and the code that sets the flag.

use ducat_classfile::Label;
use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each(method, GETSTATIC, |mut code| {
        let start = code.at;
        test_of_flag(&mut code)?;
        idioms.ignore(start..code.at);
        Some(())
    });
    if method.declared_name() == b"<clinit>" {
        for start in method.labels() {
            let mut code = Cursor::new(method, start);
            if code.attempt(set_flag).or_else(|| code.attempt(touch_flag)).is_some() {
                // The initialiser may be there only for the flag.
                if start == 0 {
                    code.op(RETURN);
                }
                idioms.ignore(start..code.at);
            }
        }
    }
}

/// Returns where it goes if assertions are off.
pub(in crate::idioms) fn test_of_flag(code: &mut Cursor) -> Option<Label> {
    let field = code.field(GETSTATIC)?;
    match field.name {
        b"$assertionsDisabled" => code.jump(IFNE),
        b"ENABLED" if field.owner == b"kotlin/_Assertions" => code.jump(IFEQ),
        _ => None,
    }
}

fn set_flag(code: &mut Cursor) -> Option<()> {
    code.op(LDC)?;
    code.call("desiredAssertionStatus")?;
    code.ops(&[IFNE, ICONST_1, GOTO, ICONST_0])?;
    flag(code, PUTSTATIC)
}

/// An interface has its flag in another class, which it initialises by a test that guards nothing.
fn touch_flag(code: &mut Cursor) -> Option<()> {
    flag(code, GETSTATIC)?;
    code.jump(IFEQ).map(drop)
}

fn flag(code: &mut Cursor, opcode: u8) -> Option<()> {
    code.field(opcode).filter(|field| field.name == b"$assertionsDisabled").map(drop)
}

//! The static initialiser that creates an `object`, runs the initialisers of its traits, and locates the
//! fields of lazy values.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::Cursor;

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    if method.member.name != b"<clinit>" {
        return;
    }
    let mut code = Cursor::new(method, 0);
    while code
        .attempt(locate_field)
        .or_else(|| code.attempt(create))
        .or_else(|| code.attempt(mix_in))
        .is_some()
    {}
    code.op(RETURN);
    idioms.ignore(0..code.at);
}

fn locate_field(code: &mut Cursor) -> Option<()> {
    code.field(GETSTATIC).filter(|field| field.owner == b"scala/runtime/LazyVals$")?;
    code.ops(&[LDC, LDC, INVOKEVIRTUAL, INVOKEVIRTUAL, PUTSTATIC])
}

fn create(code: &mut Cursor) -> Option<()> {
    code.ops(&[NEW, DUP, INVOKESPECIAL])?;
    code.field(PUTSTATIC).filter(|field| field.name == b"MODULE$").map(drop)
}

fn mix_in(code: &mut Cursor) -> Option<()> {
    code.op(GETSTATIC)?;
    code.call("$init$").map(drop)
}

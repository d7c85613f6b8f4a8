//! The tests inside `is T?`, and inside `as? T` once a copy has a class for its reified `T`.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each, require};
use crate::inlining::Owner;

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each(method, DUP, |mut code| {
        let start = code.at;
        code.op(DUP)?;
        code.attempt(is_nullable_type).or_else(|| {
            require(method.inlined.owner(start) != Owner::Method)?;
            safe_cast(&mut code)
        })?;
        idioms.detour(start..code.at);
        Some(())
    });
}

fn is_nullable_type(code: &mut Cursor) -> Option<()> {
    let on_null = code.jump(IFNULL)?;
    type_test(code)?;
    let end = code.jump(GOTO)?;
    require(code.at == on_null)?;
    code.ops(&[POP, ICONST_1])?;
    require(code.at == end)
}

fn safe_cast(code: &mut Cursor) -> Option<()> {
    type_test(code)?;
    let end = code.jump(IFNE)?;
    code.ops(&[POP, ACONST_NULL])?;
    require(code.at == end)
}

/// A mutable collection and a function type take a call.
fn type_test(code: &mut Cursor) -> Option<()> {
    if code.op(INSTANCEOF).is_some() {
        return Some(());
    }
    code.int();
    require(code.field(INVOKESTATIC)?.owner == b"kotlin/jvm/internal/TypeIntrinsics")
}

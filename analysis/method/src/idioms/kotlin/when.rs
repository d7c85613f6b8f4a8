//! `when`: the arm that an exhaustive one gains, and the ways to switch on a string or a nullable enum.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::edge::Edge;
use crate::idioms::cursor::{Cursor, at_each};
use crate::idioms::{Idioms, dead_ends, hash_switch};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each(method, INVOKEVIRTUAL, |code| on_string(method, code, idioms));
    at_each(method, DUP, |code| on_nullable_enum(code, idioms));
    let mut throws = Vec::new();
    at_each(method, NEW, |mut code| {
        let start = code.at;
        code.class(NEW).filter(|&class| class == b"kotlin/NoWhenBranchMatchedException")?;
        code.op(DUP)?;
        // Newer compilers pass the subject.
        code.op(ALOAD);
        code.ops(&[INVOKESPECIAL, ATHROW])?;
        throws.push(start..code.at);
        Some(())
    });
    dead_ends::remove(method, idioms, &throws);
}

fn on_string(method: &Method, mut code: Cursor, idioms: &mut Idioms) -> Option<()> {
    let call = code.at;
    code.call("hashCode").filter(|callee| callee.owner == b"java/lang/String")?;
    let on_null = call.checked_sub(2).and_then(|from| {
        let mut test = Cursor::new(method, from);
        let to = test.jump(IFNULL)?;
        test.temporary_load()?;
        Some(Edge::jump(from, to))
    });
    let on_null = on_null.or_else(|| {
        let mut test = Cursor::new(method, call.checked_sub(2)?);
        test.op(DUP)?;
        Some(Edge::jump(test.at, test.jump(IFNULL)?))
    });
    hash_switch::collapse(method, idioms, code.at, on_null)?;
    if let Some(Edge { from, .. }) = on_null {
        idioms.ignore(from..call);
        idioms.select(from, code.at);
    }
    Some(())
}

fn on_nullable_enum(mut code: Cursor, idioms: &mut Idioms) -> Option<()> {
    let start = code.at;
    code.ops(&[DUP, IFNONNULL, POP, ICONST_M1, GOTO, GETSTATIC, SWAP])?;
    code.call("ordinal")?;
    code.op(IALOAD)?;
    let switch = code.at;
    code.switch()?;
    idioms.detour(start..switch);
    Some(())
}

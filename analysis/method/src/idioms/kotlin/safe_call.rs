//! Chains of `?.` and `?:`, whose tests all lead to one place on `null`.

use ducat_classfile::opcode::*;
use ducat_classfile::{Label, MemberRef};

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each, require};

/// A chain over several lines loads its start again after the test, going back a line to do so.
pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each(method, IFNULL, |code| {
        let test = code.at;
        let mut code = Cursor::new(method, test.checked_sub(1)?);
        let receiver = code.slot(ALOAD)?;
        code.op(IFNULL)?;
        code.access(ALOAD, receiver)?;
        require(method.lines[test + 1] < method.lines[test])?;
        idioms.hide(test + 1);
        Some(())
    });
}

/// For a test of what a call has just returned: that call, and where `null` leads.
/// The compiler tests every link of a chain, even one whose type rules `null` out.
pub(crate) fn tested_call<'a>(method: &Method<'a>, test: Label) -> Option<(MemberRef<'a>, Label)> {
    let instruction = &method.instructions()[test];
    let on_null = match instruction.opcode {
        IFNULL => instruction.jump_target()?,
        IFNONNULL => test + 1,
        _ => return None,
    };
    let is_parked = |code: &mut Cursor| code.temporary(ASTORE).and_then(|slot| code.access(ALOAD, slot));
    let call = match Cursor::new(method, test.checked_sub(1)?).op(DUP) {
        Some(_) => test.checked_sub(2)?,
        None => is_parked(&mut Cursor::new(method, test.checked_sub(2)?)).and(test.checked_sub(3))?,
    };
    let is_joined =
        method.instructions().iter().any(|jump| jump.jump_target().is_some_and(|to| call < to && to <= test));
    require(method.instructions()[call].is_call() && !is_joined)?;
    Some((method.member_at(call)?, on_null))
}

//! Methods that only pass their arguments on.

use ducat_classfile::MemberRef;
use ducat_classfile::opcode::*;

use super::cursor::Cursor;
use crate::Method;

/// The method that is called, if the code from the first line on does nothing else.
pub(super) fn callee<'m>(method: &'m Method) -> Option<MemberRef<'m>> {
    let mut code = Cursor::at_first_line(method);
    while code.next_if(|instruction| instruction.is_load() || instruction.opcode == CHECKCAST).is_some() {}
    let callee = method.member_at(code.at)?;
    code.next_if(|instruction| instruction.is_call())?;
    code.op(CHECKCAST);
    code.next_if(|instruction| instruction.is_return())?;
    Some(callee)
}

//! With static types, the truth of an object is tested for `null` first, although the source has one condition.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{at_each, require};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each(method, DUP, |mut code| {
        let start = code.at;
        code.op(DUP)?;
        let conversion = code.jump(IFNONNULL)?;
        code.ops(&[POP, ICONST_0])?;
        let end = code.jump(GOTO)?;
        require(code.at == conversion && end > conversion)?;
        code.next_if(|instruction| instruction.is_call() || instruction.opcode == CHECKCAST)?;
        idioms.detour(start..end);
        Some(())
    });
}

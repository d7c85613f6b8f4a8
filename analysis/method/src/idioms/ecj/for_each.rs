//! The enhanced `for`, with its test at the end. A loop that never repeats has only a test at the start.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each, require};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each(method, DUP, |mut code| {
        let start = code.at;
        code.op(DUP)?;
        let array = code.temporary(ASTORE)?;
        code.op(ARRAYLENGTH)?;
        if code.op(IFEQ).is_some() {
            code.access(ALOAD, array)?;
            code.op(ICONST_0)?;
            idioms.make_opaque(start + 2);
        } else {
            code.temporary(ISTORE)?;
            code.op(ICONST_0)?;
            let index = code.temporary(ISTORE)?;
            Cursor::new(method, code.jump(GOTO)?).access(ILOAD, index)?;
            idioms.hide(start + 3);
            idioms.hide(start + 5);
        }
        idioms.hide_opaquely(start + 1);
        Some(())
    });
    at_each(method, ASTORE, |mut code| {
        let start = code.at;
        Cursor::new(method, start.checked_sub(1)?).call("iterator")?;
        let iterator = code.temporary(ASTORE)?;
        let mut test = Cursor::new(method, code.jump(GOTO)?);
        test.access(ALOAD, iterator)?;
        test.call("hasNext")?;
        // Without names, only a further use tells a loop that a person wrote in the same shape.
        let body = method.instructions().get(code.at..test.at)?;
        require(body.iter().filter(|instruction| instruction.slot() == Some(iterator)).count() == 2)?;
        idioms.hide_opaquely(start);
        Some(())
    });
}

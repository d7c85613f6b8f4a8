//! The enhanced `for`: its array, length, index and iterator are the compiler's, and so is its test.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each(method, ASTORE, |mut code| {
        let start = code.at;
        if code.attempt(over_array).is_some() {
            for store in [start, start + 3, start + 5] {
                idioms.hide_opaquely(store);
            }
        } else {
            Cursor::new(method, start.checked_sub(1)?).call("iterator")?;
            let iterator = over_iterator(&mut code)?;
            // Without names, only a further use tells a loop that a person wrote in the same shape.
            let rest = method.instructions()[code.at..]
                .iter()
                .filter(|instruction| instruction.slot() == Some(iterator));
            if method.class.keeps_names || rest.take_while(|access| access.is_load()).count() == 0 {
                idioms.hide_opaquely(start);
            }
        }
        Some(())
    });
}

fn over_array(code: &mut Cursor) -> Option<()> {
    let array = code.temporary(ASTORE)?;
    code.access(ALOAD, array)?;
    code.op(ARRAYLENGTH)?;
    let length = code.temporary(ISTORE)?;
    code.op(ICONST_0)?;
    let index = code.temporary(ISTORE)?;
    code.access(ILOAD, index)?;
    code.access(ILOAD, length)?;
    code.op(IF_ICMPGE)?;
    code.access(ALOAD, array)?;
    code.access(ILOAD, index)
}

fn over_iterator(code: &mut Cursor) -> Option<u16> {
    let iterator = code.temporary(ASTORE)?;
    code.access(ALOAD, iterator)?;
    code.call("hasNext")?;
    code.op(IFEQ)?;
    code.access(ALOAD, iterator)?;
    code.call("next")?;
    Some(iterator)
}

//! try-with-resources, which becomes a `catch` that notes the exception and a `finally` that closes the resource.
//! Its variables have reserved names.

use ducat_classfile::Label;
use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each, at_each_catch_all, require};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each_catch_all(method, |code| {
        let handler = code.at;
        require(method.name_stored(handler)?.starts_with(b"__$$t"))?;
        let rethrow = method.labels_of(ATHROW).find(|&label| label > handler)?;
        idioms.ignore(handler..rethrow + 1);
        Some(())
    });
    at_each(method, ALOAD, |mut code| {
        let load = code.at;
        require(method.name_of(code.slot(ALOAD)?, load)?.starts_with(b"__$$primaryExc"))?;
        let compares_null_first = Cursor::new(method, load.checked_sub(1)?).op(ACONST_NULL).is_some();
        let without_exception = test_of_exception(&mut code)?;
        // The arm that suppresses what `close` throws ends in a jump over the other.
        let end =
            Cursor::new(method, without_exception.checked_sub(1)?).jump(GOTO).filter(|&end| end > load)?;
        idioms.ignore(load - usize::from(compares_null_first)..end);
        Some(())
    });
}

/// Returns where it goes if there is none.
fn test_of_exception(code: &mut Cursor) -> Option<Label> {
    code.attempt(|code| code.ops(&[IFNULL, ICONST_1, GOTO, ICONST_0])).or_else(|| {
        code.op(ACONST_NULL);
        code.call("compareNotEqual").map(drop)
    })?;
    code.jump(IFEQ)
}

//! `@Cleanup`: a `finally` that closes the variable unless it is `null`. It hides the test from other analysers by
//! passing the value through a list.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each(method, ALOAD, |mut code| {
        let start = code.at;
        let resource = code.slot(ALOAD)?;
        code.attempt(through_list).or_else(|| code.call("preventNullAnalysis").map(drop))?;
        code.op(IFNULL)?;
        code.access(ALOAD, resource)?;
        code.next_if(|instruction| instruction.is_call())?;
        code.next_if(|instruction| matches!(instruction.opcode, POP | POP2));
        idioms.ignore(start..code.at);
        Some(())
    });
}

fn through_list(code: &mut Cursor) -> Option<()> {
    code.call("singletonList")?;
    code.op(ICONST_0)?;
    code.call("get").map(drop)
}

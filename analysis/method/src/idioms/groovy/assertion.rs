//! `assert`, which records the values of its condition so that a failure can show them.

use std::ops::Range;

use ducat_classfile::Label;
use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each, at_each_catch_all};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each_catch_all(method, |mut code| {
        let handler = code.at;
        code.op(ALOAD)?;
        call_of_recorder(&mut code, "clear")?;
        code.op(ATHROW)?;
        idioms.ignore(handler..code.at);
        Some(())
    });
    // An `assert` with a message reads its variables again, to list them.
    for failure in method.labels().filter_map(|call| failure(method, call)) {
        at_each(method, INVOKESTATIC, |mut code| {
            let call = code.at;
            code.call("toString")
                .filter(|callee| callee.owner.ends_with(b"/InvokerHelper") && failure.contains(&call))?;
            let start = (failure.start..call).rfind(|&label| method.instructions()[label].opcode == POP)?;
            idioms.ignore(start..call);
            Some(())
        });
    }
}

/// If `call` reports a failure: the code that runs only then. A condition that holds jumps over it.
pub(in crate::idioms) fn failure(method: &Method, call: Label) -> Option<Range<Label>> {
    let mut code = Cursor::new(method, call);
    let callee = code.attempt(|code| code.call("createAssertError")).or_else(|| code.call("assertFailed"))?;
    callee.owner.strip_prefix(b"org/codehaus/groovy/runtime/")?;
    code.op(ATHROW);
    let (jump, end) = (0..call).rev().find_map(|label| {
        let target = Cursor::new(method, label).jump(GOTO).filter(|&target| target > call)?;
        Some((label, target))
    })?;
    // Groovy 3 does not know that the call throws, and jumps over the handler.
    if code.at < end {
        code.op(GOTO);
    }
    Some(jump + 1..code.at)
}

/// Records the truth value on the stack, and leaves it there.
pub(in crate::idioms) fn record(code: &mut Cursor) -> Option<()> {
    code.ops(&[DUP, INVOKESTATIC, ALOAD, SWAP])?;
    code.next_if(|_column| true)?;
    call_of_recorder(code, "record")?;
    code.ops(&[POP])
}

fn call_of_recorder(code: &mut Cursor, name: &str) -> Option<()> {
    code.call(name).filter(|callee| callee.owner.ends_with(b"/powerassert/ValueRecorder")).map(drop)
}

//! try-with-resources: two temporaries gather what is thrown, and each resource has a handler that closes it.

use ducat_classfile::Label;
use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each_catch_all};
use crate::idioms::protected::ways_out;

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    let mut primaries = Vec::new();
    at_each_catch_all(method, |mut code| {
        let handler = code.at;
        let (primary, caught) = gather(&mut code)?;
        primaries.push(primary);
        hide_temporaries(method, idioms, handler, [primary, caught]);
        close_and_rethrow(method, idioms, handler, code, primary)
    });
    // The innermost resource's handler has nothing to gather yet.
    at_each_catch_all(method, |mut code| {
        let handler = code.at;
        let primary = code.temporary(ASTORE).filter(|slot| primaries.contains(slot))?;
        close(&mut code.clone())?;
        close_and_rethrow(method, idioms, handler, code, primary)
    });
}

/// Makes what was caught the primary exception, or adds it to that. Returns the slots of both.
fn gather(code: &mut Cursor) -> Option<(u16, u16)> {
    let caught = code.temporary(ASTORE)?;
    let primary = code.slot(ALOAD)?;
    code.op(IFNONNULL)?;
    code.access(ALOAD, caught)?;
    code.access(ASTORE, primary)?;
    code.ops(&[GOTO, ALOAD, ALOAD, IF_ACMPEQ, ALOAD, ALOAD])?;
    code.call("addSuppressed")?;
    Some((primary, caught))
}

fn close_and_rethrow(
    method: &Method,
    idioms: &mut Idioms,
    handler: Label,
    mut code: Cursor,
    primary: u16,
) -> Option<()> {
    let resource = code.attempt(close);
    code.rethrow(primary)?;
    idioms.ignore(handler..code.at);
    for start in ways_out(method, handler) {
        let mut code = Cursor::new(method, start);
        if close(&mut code) == Some(resource?) {
            code.op(GOTO);
            idioms.ignore(start..code.at);
        }
    }
    Some(())
}

fn close(code: &mut Cursor) -> Option<u16> {
    let resource = code.slot(ALOAD)?;
    code.op(IFNULL)?;
    code.access(ALOAD, resource)?;
    code.call("close")?;
    Some(resource)
}

/// Without a debug table, the `null` that they start as would look like a variable.
fn hide_temporaries(method: &Method, idioms: &mut Idioms, handler: Label, slots: [u16; 2]) -> Option<()> {
    let start = (0..handler).rfind(|&at| {
        let mut code = Cursor::new(method, at);
        slots.iter().all(|&slot| code.op(ACONST_NULL).is_some() && code.access(ASTORE, slot).is_some())
    })?;
    idioms.hide(start + 1);
    idioms.hide(start + 3);
    Some(())
}

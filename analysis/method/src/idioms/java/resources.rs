//! try-with-resources: the null tests, the calls to `close` and the handling of what it throws.

use ducat_classfile::Label;
use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each_catch_all};
use crate::idioms::protected::ways_out;

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each_catch_all(method, |code| {
        since_javac_11(method, code, idioms).or_else(|| before_javac_11(method, code, idioms))
    });
}

/// One handler closes the resource and rethrows. Every other way out closes it in line.
fn since_javac_11(method: &Method, mut code: Cursor, idioms: &mut Idioms) -> Option<()> {
    let handler = code.at;
    let primary = code.temporary(ASTORE)?;
    let resource = close_unless_null(&mut code)?;
    code.op(GOTO)?;
    suppress(&mut code, primary)?;
    code.rethrow(primary)?;
    idioms.ignore(handler..code.at);
    for start in ways_out(method, handler) {
        let mut code = Cursor::new(method, start);
        if close_unless_null(&mut code) == Some(resource) {
            idioms.ignore(start..end_of_closing(method, code));
        }
    }
    Some(())
}

/// One handler notes the exception, and a `finally` closes the resource in the light of it.
fn before_javac_11(method: &Method, mut code: Cursor, idioms: &mut Idioms) -> Option<()> {
    let handler = code.at;
    let caught = code.slot(ASTORE)?;
    code.access(ALOAD, caught)?;
    let primary = code.temporary(ASTORE)?;
    code.rethrow(caught)?;
    let finally = code.at;
    let thrown = code.slot(ASTORE)?;
    close_after(&mut code, primary)?;
    code.rethrow(thrown)?;
    idioms.ignore(handler..code.at);
    for start in ways_out(method, finally) {
        let mut code = Cursor::new(method, start);
        if close_after(&mut code, primary).is_some() {
            idioms.ignore(start..end_of_closing(method, code));
        }
    }
    // Without a debug table, the `null` that the note starts as would look like a variable.
    let mut earlier = method.instructions()[..handler].iter();
    idioms.hide(earlier.rposition(|store| store.opcode == ASTORE && store.slot() == Some(primary))?);
    Some(())
}

/// Takes in the jump over the handler, but not a `break`, which has a line of its own.
fn end_of_closing(method: &Method, mut code: Cursor) -> Label {
    let end = code.at;
    if code.op(GOTO).is_some() && method.lines[end] == method.lines[end - 1] { end + 1 } else { end }
}

fn close_after(code: &mut Cursor, primary: u16) -> Option<()> {
    let through_helper = |code: &mut Cursor| {
        code.attempt(|code| code.ops(&[ALOAD, IFNULL]));
        code.access(ALOAD, primary)?;
        code.op(ALOAD)?;
        code.call("$closeResource").map(drop)
    };
    code.attempt(through_helper).or_else(|| {
        code.attempt(|code| {
            code.slot(ALOAD).filter(|&slot| slot != primary)?;
            code.op(IFNULL)
        });
        code.access(ALOAD, primary)?;
        code.op(IFNULL)?;
        close(code)?;
        code.op(GOTO)?;
        suppress(code, primary)?;
        code.op(GOTO)?;
        close(code).map(drop)
    })
}

/// Returns the resource's slot. The test is left out for a resource that is created with `new`.
fn close_unless_null(code: &mut Cursor) -> Option<u16> {
    code.attempt(|code| code.ops(&[ALOAD, IFNULL]));
    close(code)
}

fn close(code: &mut Cursor) -> Option<u16> {
    let resource = code.slot(ALOAD)?;
    code.call("close")?;
    Some(resource)
}

fn suppress(code: &mut Cursor, primary: u16) -> Option<()> {
    let secondary = code.slot(ASTORE)?;
    code.access(ALOAD, primary)?;
    code.access(ALOAD, secondary)?;
    code.call("addSuppressed").map(drop)
}

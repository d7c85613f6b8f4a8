//! `for (x in values)`, which gives its variable a first value and takes `null` for an empty collection.

use ducat_classfile::opcode::*;
use ducat_classfile::{Instruction, Label};

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each, require};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each(method, IFNULL, |code| {
        over_iterator(method, idioms, code.at).or_else(|| over_typed_values(method, idioms, code.at))
    });
}

fn over_iterator(method: &Method, idioms: &mut Idioms, null_test: Label) -> Option<()> {
    let parking = null_test.checked_sub(2)?;
    let mut code = Cursor::new(method, parking);
    let iterator = code.temporary(ASTORE)?;
    code.access(ALOAD, iterator)?;
    code.op(IFNULL)?;
    code.access(ALOAD, iterator)?;
    code.call("hasNext")?;
    idioms.hide_opaquely(parking);
    idioms.ignore(parking + 1..null_test + 1);
    let declaration = ignore_first_value(method, idioms, parking)?;

    // With static types, the iterator comes from a safe call.
    let start = declaration.checked_sub(7)?;
    let mut code = Cursor::new(method, start);
    code.ops(&[DUP, ASTORE, IFNULL, ALOAD])?;
    code.call("iterator")?;
    code.ops(&[GOTO, ACONST_NULL])?;
    idioms.ignore(start..code.at);
    Some(())
}

/// With static types, an array or an enumeration has a loop of its own kind.
fn over_typed_values(method: &Method, idioms: &mut Idioms, null_test: Label) -> Option<()> {
    // An array stays on the stack as it is parked, and an enumeration is loaded again.
    let is_reloaded = method.instructions()[null_test.checked_sub(1)?].is_load();
    let parking = null_test.checked_sub(if is_reloaded { 2 } else { 1 })?;
    let mut code = Cursor::new(method, parking);
    let values = code.temporary(ASTORE)?;
    code.access(ALOAD, values);
    let end = code.jump(IFNULL)?;
    code.access(ALOAD, values)?;
    let exit = code.attempt(|code| {
        code.ops(&[ARRAYLENGTH, ISTORE, ICONST_0, ISTORE, ILOAD, ILOAD])?;
        code.jump(IF_ICMPGE)
    });
    let exit = exit.or_else(|| {
        code.call("hasMoreElements")?;
        code.jump(IFEQ)
    });
    require(exit? == end)?;
    idioms.hide_opaquely(parking);
    idioms.ignore(null_test..null_test + 1);

    // The variable is declared before the values are computed.
    let element = code.at + method.instructions()[code.at..].iter().position(Instruction::is_store)?;
    let variable = method.instructions()[element].slot();
    let declaration = method.instructions()[..parking].iter().rposition(|store| store.slot() == variable)?;
    ignore_first_value(method, idioms, declaration + 1).map(drop)
}

/// Ignores the store of a constant that ends at `end`. Returns its start.
fn ignore_first_value(method: &Method, idioms: &mut Idioms, end: Label) -> Option<Label> {
    let start = end.checked_sub(2)?;
    let mut code = Cursor::new(method, start);
    code.next_if(|constant| (ACONST_NULL..=LDC2_W).contains(&constant.opcode))?;
    code.next_if(Instruction::is_store)?;
    idioms.ignore(start..end);
    Some(start)
}

//! `for` over a range or an array. The counting is the compiler's, even where the counter has a name.

use ducat_classfile::Label;
use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each, require};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each(method, IINC, |mut code| {
        let step = code.at;
        let counter = code.slot(IINC)?;
        let head = code.jump(GOTO).filter(|&head| head < step)?;
        let Some(variable) = method.variable_at(counter, step) else {
            return over_array(method, idioms, head, counter);
        };
        let first_value = variable.range.start.checked_sub(1)?;
        Cursor::new(method, first_value).access(ISTORE, counter)?;
        require(variable.range.end <= code.at && method.lines[first_value] == method.lines[step])?;
        idioms.merge(first_value, step, 1);
        idioms.hide(step);
        let is_test = |&test: &Label| {
            let mut code = Cursor::new(method, test);
            code.access(ILOAD, counter).is_some()
                && code.next_if(|limit| limit.is_load() || limit.opcode <= LDC).is_some()
                && code.next_if(|jump| jump.jump_target().is_some_and(|target| target > step)).is_some()
        };
        let tests = [Some(first_value + 1), step.checked_sub(3)].map(|test| test.filter(is_test));
        for test in tests.into_iter().flatten() {
            idioms.hide(test);
        }
        // A closed range is tested before the loop and before each step.
        if let [Some(first), Some(later)] = tests {
            idioms.merge(first, later, 3);
        }
        Some(())
    });
}

/// The array is loaded again for each element.
fn over_array(method: &Method, idioms: &mut Idioms, head: Label, index: u16) -> Option<()> {
    let mut code = Cursor::new(method, head);
    code.access(ILOAD, index)?;
    code.ops(&[ILOAD, IF_ICMPGE, ALOAD])?;
    code.access(ILOAD, index)?;
    code.next_if(|element| matches!(element.opcode, IALOAD..=SALOAD))?;
    idioms.hide(head + 3);
    Some(())
}

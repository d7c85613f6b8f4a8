//! Kotlin and Groovy may turn a condition into 1 or 0, only to test that at once.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each, require};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    let mut arrivals = vec![0u32; method.instructions().len()];
    for target in method.instructions().iter().flat_map(|instruction| instruction.targets()) {
        arrivals[target] += 1;
    }
    let mut retests = Vec::new();
    at_each(method, ICONST_1, |mut code| {
        let start = code.at;
        let first_test = start.checked_sub(1)?;
        Cursor::new(method, first_test).next_if(|instruction| instruction.is_conditional_jump())?;
        code.op(ICONST_1)?;
        let retest = code.jump(GOTO)?;
        code.op(ICONST_0)?;
        require(code.at == retest && arrivals[retest] == 1)?;
        code.next_if(|instruction| matches!(instruction.opcode, IFEQ | IFNE))?;
        let same_source = method.inlined.owner(first_test) == method.inlined.owner(retest);
        // Groovy tests the result of `!b` again, and then that of `a && !b`.
        require(same_source && (!idioms.is_ignored(first_test) || retests.contains(&first_test)))?;
        retests.push(retest);
        idioms.ignore(start..code.at);
        Some(())
    });
}

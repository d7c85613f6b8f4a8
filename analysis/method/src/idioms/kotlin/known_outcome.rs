//! A test of a value that the tests just before it have set to 1 or 0, as in `x in 1..5`, `s?.isEmpty() == true` and
//! `assert(x > 0)`. It decides nothing.

use ducat_classfile::Label;
use ducat_classfile::opcode::*;
use rustc_hash::FxHashMap;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, require};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    let mut arrivals = FxHashMap::<Label, Vec<Label>>::default();
    for (from, instruction) in method.instructions().iter().enumerate() {
        for to in instruction.targets() {
            arrivals.entry(to).or_default().push(from);
        }
    }
    let mut joins: Vec<_> = arrivals.keys().copied().collect();
    joins.sort_unstable();
    let mut retests = Vec::new();
    for join in joins {
        let Some(retest) = retest_at(method, join) else { continue };
        // A jump passes on the constant before it, and the instruction before the join is one.
        let is_constant = |end: Label| {
            let is_shared =
                end != join && (method.instructions()[end].opcode != GOTO || arrivals.contains_key(&end));
            !is_shared && end > 0 && is_constant_for(method, end - 1, retest)
        };
        let is_decided = (0..join).rev().find(|&at| method.instructions()[at].is_conditional_jump());
        let is_decided = is_decided.is_some_and(|test| !idioms.is_ignored(test) || retests.contains(&test));
        if is_decided && is_constant(join) && arrivals[&join].iter().copied().all(is_constant) {
            retests.push(retest);
        }
    }
    for retest in retests {
        idioms.ignore(retest..retest + 1);
    }
}

/// The jump that tests the value which is on the stack at `join`.
fn retest_at(method: &Method, join: Label) -> Option<Label> {
    let mut code = Cursor::new(method, join);
    code.attempt(|code| {
        let condition = code.temporary(ISTORE)?;
        code.field(GETSTATIC).filter(|flag| flag.owner == b"kotlin/_Assertions")?;
        code.op(IFEQ)?;
        code.access(ILOAD, condition)
    });
    let opcodes = if code.op(ICONST_1).is_some() { [IF_ICMPEQ, IF_ICMPNE] } else { [IFEQ, IFNE] };
    require(opcodes.contains(&method.instructions().get(code.at)?.opcode))?;
    Some(code.at)
}

/// A `true` or `false` on another line was written there, and so was the test of it.
fn is_constant_for(method: &Method, constant: Label, retest: Label) -> bool {
    matches!(method.instructions()[constant].opcode, ICONST_0 | ICONST_1)
        && method.compiled_line(constant) == method.compiled_line(retest)
}

//! A `var` that an inlined lambda shares is first set to zero, and then to what the source says.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    let instructions = method.instructions();
    for variable in &method.names {
        let Some([zero, store]) =
            variable.range.start.checked_sub(2).and_then(|at| instructions.get(at..at + 2))
        else {
            continue;
        };
        let start = variable.range.start;
        let is_zero = matches!(zero.opcode, ACONST_NULL | ICONST_0 | LCONST_0 | FCONST_0 | DCONST_0);
        let mut rest_of_line =
            variable.range.clone().take(64).take_while(|&at| method.lines[at] == method.lines[start - 1]);
        let next_access = rest_of_line.find(|&at| instructions[at].slot() == Some(variable.slot));
        if is_zero && store.is_store() && next_access.is_some_and(|at| instructions[at].is_store()) {
            idioms.ignore(start - 2..start);
        }
    }
}

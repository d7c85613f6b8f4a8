//! The jump from the end of a `try` to its `finally`, which has the line of that keyword.

use ducat_classfile::opcode::GOTO;

use crate::Method;
use crate::idioms::Idioms;

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    for handler in method
        .code
        .handlers
        .iter()
        .filter(|handler| handler.catch_type == 0 && handler.range.end == handler.target)
    {
        let Some(jump) = handler.range.clone().next_back() else { continue };
        if method.instructions()[jump].opcode == GOTO && method.lines[jump] == method.lines[handler.target] {
            idioms.ignore(jump..jump + 1);
        }
    }
}

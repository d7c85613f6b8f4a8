//! Lines that ajc and the weaver leave wrong.

use ducat_classfile::opcode::{DUP, NEW};

use super::roles::rest_of_constructor;
use super::{Introduced, Role, attributes, role};
use crate::Method;

pub(crate) fn correct_lines(method: &mut Method) {
    if method.class.weaving.is_empty() || !method.class.keeps_lines {
        return;
    }
    if let Some(line) = declared_line(method) {
        method.lines.iter_mut().filter(|it| **it <= 1).for_each(|it| *it = line);
    }
    // What the weaver puts ahead of an instruction may have the line of the code before it.
    for label in (1..method.lines.len()).rev() {
        let opcode = |at: usize| method.instructions().get(at).map(|it| it.opcode);
        let is_renewed = |new: usize| {
            (opcode(new), opcode(new + 1)) == (Some(NEW), Some(DUP))
                && method.member_at(new + 2).is_some_and(|callee| callee.name == b"<init>")
        };
        if method.is_woven_in(label - 1)
            || is_renewed(label - 1)
            || label.checked_sub(2).is_some_and(is_renewed)
        {
            method.lines[label - 1] = method.lines[label];
        }
    }
}

/// That of code which ajc puts on line 1.
fn declared_line(method: &Method) -> Option<u16> {
    let file = &method.class.file;
    match role(method.class, method.index) {
        Role::Condition => attributes::condition_line(file, method.member),
        Role::InterType { kind: Introduced::ConstructorPrologue, .. } => {
            attributes::declaration_line(rest_of_constructor(file, method.member)?)
        }
        _ => None,
    }
}

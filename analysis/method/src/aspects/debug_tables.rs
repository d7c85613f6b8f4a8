//! Lines and ranges of variables that ajc and the weaver leave wrong.

use ducat_classfile::opcode::{DUP, NEW};
use ducat_classfile::{Label, LocalVariable};

use super::attributes;
use super::declarations::role;
use super::roles::{Introduced, Role};
use super::weave::ConstructorCopy;
use super::weaving::rest_of_constructor;
use crate::Method;

pub(crate) fn correct_debug_tables(method: &mut Method) {
    if method.class.weaving.is_empty() {
        return;
    }
    if !method.class.keeps_names && !matches!(role(method.class, method.index), Role::InlinedAdvice { .. }) {
        method.names.clear();
    }
    correct_ranges(method);
    name_copied_parameters(method);
    if method.class.keeps_lines {
        correct_lines(method);
    }
}

/// The weaver's ranges have only what it has left of the source's instructions, and a range of one is empty.
fn correct_ranges(method: &mut Method) {
    let weave = &method.weave;
    let count = method.lines.len();
    for range in method.names.iter_mut().map(|variable| &mut variable.range) {
        range.end = range.end.max(range.start + 1).min(count);
        let is_weavers = |&label: &Label| weave.is_added(label) || weave.stand_in(label).is_some();
        range.start -= (0..range.start).rev().take_while(is_weavers).count();
    }
}

/// The parameters of a copied constructor have names for a few instructions, and its `this` has a wrong one.
fn name_copied_parameters(method: &mut Method) {
    for ConstructorCopy { stores, end } in method.weave.constructor_copies.clone() {
        for store in stores.clone() {
            let Some(slot) = method.instructions()[store].slot() else { continue };
            method.names.retain(|variable| variable.slot != slot);
            let parameter = LocalVariable { range: store..end, slot, name: b"parameter", descriptor: b"" };
            if store + 1 < stores.end {
                method.names.push(parameter);
            }
        }
        method.names.sort_by_key(|variable| variable.slot);
    }
}

fn correct_lines(method: &mut Method) {
    for &(label, line) in method.weave.moved_lines.iter().filter(|&&(_, line)| line != 0) {
        method.lines[label] = line;
    }
    if let Some(line) = declared_line(method) {
        for wrong in method.lines.iter_mut().filter(|known| **known <= 1) {
            *wrong = line;
        }
    }
    // What the weaver puts ahead of an instruction may have the line of the code before it.
    for label in (1..method.lines.len()).rev() {
        let opcode = |at: Label| method.instructions().get(at).map(|instruction| instruction.opcode);
        let is_renewed = |new: Label| {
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

/// The true line of code that ajc puts on line 1.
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

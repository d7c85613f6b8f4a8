//! A switch that names every constant of an enum. It has a default edge all the same, which nothing takes.

use ducat_classfile::opcode::IALOAD;
use ducat_classfile::{ClassName, Label};

use crate::Method;

/// The target that only the default of the switch at `at` leads to, if no constant is left for it.
pub(crate) fn impossible_default(
    method: &Method,
    at: Label,
    constants_of: impl Fn(&ClassName) -> Option<usize>,
) -> Option<Label> {
    let switch = method.instructions()[at].switch()?;
    // The ordinal goes through a table, unless the enum is compiled together with the switch.
    let mut before = (0..at).rev().filter_map(|label| method.source_instruction(label));
    let call = before
        .next()
        .filter(|last| last.opcode != IALOAD)
        .or_else(|| before.next())
        .filter(|call| call.is_call())?;
    let ordinal = method
        .class
        .file
        .pool
        .member(call.constant_index()?)
        .ok()
        .filter(|callee| callee.name == b"ordinal")?;
    let named = switch.cases.iter().filter(|&&(_, target)| target != switch.default).count();
    (constants_of(ordinal.owner)? == named).then_some(switch.default)
}

//! A switch that names every constant of an enum. It has a default edge all the same, which nothing takes.

use ducat_classfile::Label;
use ducat_classfile::opcode::IALOAD;

use crate::Method;
use crate::idioms::cursor::Cursor;

/// The target that only the default of the switch at `at` leads to, if no constant is left for it.
pub(crate) fn impossible_default(
    method: &Method,
    at: Label,
    constants_of: impl Fn(&[u8]) -> Option<usize>,
) -> Option<Label> {
    let switch = method.instructions()[at].switch()?;
    // The ordinal goes through a table, unless the enum is compiled together with the switch.
    let through_table = method.instructions()[at.checked_sub(1)?].opcode == IALOAD;
    let ordinal = Cursor::new(method, at.checked_sub(1 + usize::from(through_table))?).call("ordinal")?;
    let named = switch.cases.iter().filter(|&&(_, target)| target != switch.default).count();
    (constants_of(ordinal.owner)? == named).then_some(switch.default)
}

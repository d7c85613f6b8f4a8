//! The default that javac adds to an exhaustive switch, in case its enum or sealed type grows.

use ducat_classfile::Label;
use ducat_classfile::opcode::*;

use crate::Method;
use crate::edge::{Arm, Edge};
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    for opcode in [TABLESWITCH, LOOKUPSWITCH] {
        at_each(method, opcode, |mut code| {
            let from = code.at;
            let switch = code.switch()?;
            let end = generated_throw(method, from, switch.default)?;
            idioms.ignore(switch.default..end);
            let mut cases = Edge::jumps_of(from, &method.instructions()[from]);
            cases.retain(|edge| edge.to != switch.default);
            idioms.replace_arms(from, cases.into_iter().map(Arm::from).collect());
            Some(())
        });
    }
}

/// Returns the end of the throw. One that a person wrote has a line of its own.
pub(super) fn generated_throw(method: &Method, switch: Label, default: Label) -> Option<Label> {
    let mut code = Cursor::new(method, default);
    match code.class(NEW)?.as_bytes() {
        b"java/lang/MatchException" => code.ops(&[DUP, ACONST_NULL, ACONST_NULL])?,
        b"java/lang/IncompatibleClassChangeError" => code.ops(&[DUP])?,
        _ => return None,
    }
    code.ops(&[INVOKESPECIAL, ATHROW])?;
    let lines = &method.lines;
    (lines[default] == lines[switch] || lines[default] == lines[default.checked_sub(1)?]).then_some(code.at)
}

//! The default that javac adds to an exhaustive switch, in case its enum or sealed type grows.

use ducat_classfile::Label;
use ducat_classfile::opcode::*;

use crate::Method;
use crate::flow::{Arm, Edge};
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    for opcode in [TABLESWITCH, LOOKUPSWITCH] {
        at_each(method, opcode, |mut code| {
            let from = code.at;
            let switch = code.switch()?;
            let end = generated_throw(method, from, switch.default)?;
            idioms.ignore(switch.default..end);
            let mut targets: Vec<Label> = switch.cases.iter().map(|&(_, target)| target).collect();
            targets.retain(|&target| target != switch.default);
            targets.sort_unstable();
            targets.dedup();
            let arm = |to| Arm { target: to, edges: vec![Edge { from, to, jumps: true }] };
            idioms.replace_arms(from, targets.into_iter().map(arm).collect());
            Some(())
        });
    }
}

/// Returns the end of the throw. One that a person wrote has a line of its own.
fn generated_throw(method: &Method, switch: Label, default: Label) -> Option<Label> {
    let mut code = Cursor::new(method, default);
    match code.class(NEW)? {
        b"java/lang/MatchException" => code.ops(&[DUP, ACONST_NULL, ACONST_NULL])?,
        b"java/lang/IncompatibleClassChangeError" => code.ops(&[DUP])?,
        _ => return None,
    }
    code.ops(&[INVOKESPECIAL, ATHROW])?;
    let lines = &method.lines;
    (lines[default] == lines[switch] || lines[default] == lines[default.checked_sub(1)?]).then_some(code.at)
}

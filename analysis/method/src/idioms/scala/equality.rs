//! `a == b` on references, which Scala 2 spells out as `if (a eq null) b eq null else a.equals(b)`.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::edge::{Arm, Edge};
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each, destination, require};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each(method, ASTORE, |mut code| {
        let right = code.temporary(ASTORE)?;
        let start = code.at;
        code.op(DUP)?;
        let call = code.jump(IFNONNULL)?;
        code.op(POP)?;
        code.access(ALOAD, right)?;
        let on_null = outcomes(&mut code)?;
        code.op(GOTO);
        require(code.at == call)?;
        code.access(ALOAD, right)?;
        code.call("equals")?;
        let decision = code.at;
        let mut arms = outcomes(&mut code)?.map(Arm::from);
        for (arm, edge) in arms.iter_mut().zip(on_null) {
            require(destination(method, arm.target) == destination(method, edge.to))?;
            arm.edges.push(edge);
        }
        arms.sort_by_key(|arm| arm.edges[0].jumps);
        idioms.detour(start..call);
        idioms.replace_arms(decision, arms.into());
        Some(())
    });
}

/// The edges that a test takes if the two values are equal, and if they are not.
fn outcomes(code: &mut Cursor) -> Option<[Edge; 2]> {
    let from = code.at;
    let test = code.next_if(|instruction| instruction.is_conditional_jump())?;
    let jump = Edge::jump(from, test.jump_target()?);
    match test.opcode {
        IFNULL | IFNE => Some([jump, Edge::fall_through(from)]),
        IFNONNULL | IFEQ => Some([Edge::fall_through(from), jump]),
        _ => None,
    }
}

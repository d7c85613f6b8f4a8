//! `==` between an `Int?` and an `Int`, or the like. The test for `null` is one more way for them to differ.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::edge::{Arm, Edge};
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each, destination, require};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each(method, DUP, |mut code| {
        let start = code.at;
        code.op(DUP)?;
        let unboxing = code.jump(IFNONNULL)?;
        code.op(POP)?;
        let on_null = destination(method, code.jump(GOTO)?);
        require(code.at == unboxing)?;
        code.field(INVOKEVIRTUAL)
            .filter(|call| call.owner.starts_with(b"java/lang/") && call.name.ends_with(b"Value"))?;
        code.next_if(|other| other.is_load() || other.opcode <= LDC2_W);
        code.op(LCMP);
        let test = code.at;
        let jump = code.next_if(|jump| matches!(jump.opcode, IFEQ | IFNE | IF_ICMPEQ | IF_ICMPNE))?;
        Cursor::new(method, code.at).next_if(|_| true)?;
        let mut arms = [Edge::fall_through(test), Edge::jump(test, jump.jump_target()?)].map(Arm::from);
        let different = &mut arms[usize::from(matches!(jump.opcode, IFNE | IF_ICMPNE))];
        require(destination(method, different.target) == on_null)?;
        different.edges.push(Edge::fall_through(start + 1));
        idioms.detour(start..unboxing);
        idioms.replace_arms(test, arms.into());
        Some(())
    });
}

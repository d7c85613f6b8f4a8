//! A pattern such as `(a, b)` tests its subject for `null` before it takes it apart.
//!
//! The test is hidden if other tests lead to the same case. If only `null` gets there, it stays a branch.

use ducat_classfile::opcode::*;
use ducat_classfile::{Instruction, Label};

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each, destination, require};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each(method, IFNULL, |mut code| {
        let test = code.at;
        let subject = tested_subject(method, test)?;
        let failure = code.jump(IFNULL)?;
        take_apart(method, &mut code, subject)?;
        let next_case = destination(method, failure);
        let mut other_tests = method.labels().filter(|&label| tested_subject(method, label).is_none());
        require(other_tests.any(|label| can_lead_to(method, label, next_case)))?;
        idioms.ignore(test - 1..test + 1);
        // Scala 2 gives each failure a jump of its own.
        if failure != next_case {
            idioms.ignore(failure..failure + 1);
        }
        Some(())
    });
}

/// The slot of the value, if the instruction tests one for `null` that has no name in the source.
pub(super) fn tested_subject(method: &Method, test: Label) -> Option<u16> {
    let mut code = Cursor::new(method, test.checked_sub(1)?);
    let subject = code.temporary_load().filter(|_| method.class.keeps_names)?;
    code.op(IFNULL)?;
    Some(subject)
}

/// A guard such as `case x if x != null && x.isEmpty` calls no extractor, selects from no tuple and parks no part.
fn take_apart(method: &Method, code: &mut Cursor, subject: u16) -> Option<()> {
    // The extractor, or what a part is compared with.
    code.next_if(|constant| {
        constant.opcode == GETSTATIC || (ACONST_NULL..=LDC2_W).contains(&constant.opcode)
    });
    code.access(ALOAD, subject)?;
    if code.next_if(Instruction::is_call).is_some() {
        let callee = method.member_at(code.at - 1)?;
        let is_selector = callee.owner.starts_with(b"scala/Tuple") && callee.name.starts_with(b"_");
        if is_selector || callee.name.starts_with(b"unapply") {
            return Some(());
        }
    }
    code.next_if(|conversion| matches!(conversion.opcode, CHECKCAST | INVOKESTATIC));
    code.next_if(Instruction::is_store).map(drop)
}

fn can_lead_to(method: &Method, test: Label, place: Label) -> bool {
    let instruction = &method.instructions()[test];
    instruction.is_conditional_jump()
        && instruction.targets().chain([test + 1]).any(|target| destination(method, target) == place)
}

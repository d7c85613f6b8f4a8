//! For advice on initialisation, the weaver replaces `this(...)` with a copy of the constructor that it calls.
//!
//! The copy starts with stores of the arguments and the object. Each of its returns jumps to a final `nop`.

use std::ops::Range;

use ducat_classfile::opcode::*;
use ducat_classfile::{Instruction, Label, Operand};

use super::Search;

#[derive(Debug, Clone)]
pub(crate) struct ConstructorCopy {
    /// Those of the arguments, from the last to the first, and then that of the object.
    pub stores: Range<Label>,
    pub end: Label,
}

impl Search<'_, '_> {
    /// Finds the outermost first. One may have another inside it.
    pub(super) fn find_constructor_copies(&mut self) {
        let code = self.code;
        let is_end = |&at: &Label| code[at].opcode == NOP && code[at - 1].jump_target() == Some(at);
        let mut ends = (1..code.len()).rev().filter(|&at| code[at - 1].opcode == GOTO).filter(is_end);
        let mut object = 0;
        for label in (0..code.len()).filter(|_| self.method.member.name == b"<init>") {
            let operand = self.expressions.first_operand(label).map(|at| &code[at]);
            if !operand.is_some_and(|it| it.opcode == ALOAD && it.slot() == Some(object)) {
                continue;
            } else if self.constructs(&code[label]) {
                break;
            } else if code[label].opcode == ASTORE {
                let Some(end) = ends.next().filter(|&end| end > label) else { break };
                let start = (0..=label).rev().take_while(|&at| code[at].is_store()).last().unwrap_or(label);
                object = code[label].slot().unwrap_or(object);
                self.weave.constructor_copies.push(ConstructorCopy { stores: start..label + 1, end });
            }
        }
        for ConstructorCopy { stores, end } in self.weave.constructor_copies.clone() {
            for label in
                (stores.end..end).filter(|&at| code[at].opcode == GOTO && code[at].jump_target() == Some(end))
            {
                self.stand_in(label, Instruction { opcode: RETURN, operand: Operand::None, ..code[label] });
            }
        }
    }

    pub(super) fn is_parameter(&self, slot: u16) -> bool {
        let mut stores = self.weave.constructor_copies.iter().flat_map(|copy| copy.stores.clone());
        slot < self.expressions.parameter_slots || stores.any(|at| self.code[at].slot() == Some(slot))
    }
}

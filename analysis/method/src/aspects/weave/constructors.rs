//! For advice on initialisation, the weaver replaces `this(...)` with a copy of the constructor that it calls.
//!
//! The copy starts with stores of the arguments and the object. Each of its returns jumps to a final `nop`.

use ducat_classfile::opcode::*;
use ducat_classfile::{Instruction, Label, Operand};

use super::findings::ConstructorCopy;
use super::search::Search;

impl Search<'_, '_> {
    /// Finds the outermost first. One may have another inside it.
    pub(super) fn find_constructor_copies(&mut self) {
        if self.method.member.name != b"<init>" {
            return;
        }
        let code = self.code;
        let is_end = |&at: &Label| code[at].opcode == NOP && code[at - 1].jump_target() == Some(at);
        let mut ends = (1..code.len()).rev().filter(|&at| code[at - 1].opcode == GOTO).filter(is_end);
        let mut object = 0;
        for label in 0..code.len() {
            let operand = self.expressions.first_operand(label).map(|at| &code[at]);
            if !operand.is_some_and(|load| load.opcode == ALOAD && load.slot() == Some(object)) {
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
}

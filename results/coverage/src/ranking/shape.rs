//! The *shape* of some code: its operations and all that they name, but not its locals. Copies of it share that.

use std::hash::{Hash, Hasher};

use ducat_classfile::opcode::*;
use ducat_classfile::{ClassFile, Constant, Instruction, Label};
use rustc_hash::FxHasher;

use super::callers::{Callers, MethodId};
use super::influence::Influence;

/// `None` for code that names no member, class or text, since that is alike by chance.
fn shape_of<'i>(file: &ClassFile, code: impl IntoIterator<Item = &'i Instruction>) -> Option<u64> {
    let mut hasher = FxHasher::default();
    let mut has_name = false;
    let is_operation = |instruction: &&Instruction| {
        !(instruction.is_load() || instruction.is_store() || matches!(instruction.opcode, GOTO | NOP))
    };
    for instruction in code.into_iter().filter(is_operation) {
        let opcode = if instruction.opcode == LDC_W { LDC } else { instruction.opcode };
        (opcode, instruction.small_int()).hash(&mut hasher);
        let Some(index) = instruction.constant_index() else { continue };
        has_name = true;
        match file.pool.get(index) {
            Constant::Integer(number) => number.hash(&mut hasher),
            Constant::Float(bits) => bits.hash(&mut hasher),
            Constant::Long(bits) | Constant::Double(bits) => bits.hash(&mut hasher),
            Constant::Class(name) | Constant::String(name) => file.pool.utf8(name).ok().hash(&mut hasher),
            // Siblings call members of their own.
            _ => file.pool.member(index).ok().map(|member| member.name).hash(&mut hasher),
        }
    }
    has_name.then(|| hasher.finish())
}

impl Callers<'_> {
    /// The methods of other classes that have the name and the shape of one, and have run.
    pub fn running_copies_of(&self, id: MethodId) -> impl Iterator<Item = MethodId> {
        let shape = |id: MethodId| shape_of(&self.classes.get(&id.0)?.file, &self.code(id)?.instructions);
        let own = shape(id);
        self.running_namesakes_of(id)
            .filter(move |&other| other != id && own.is_some() && shape(other) == own)
    }
}

impl Influence<'_> {
    pub fn shape_at(&self, labels: &[Label]) -> Option<u64> {
        let method = &self.flow.method;
        shape_of(&method.class.file, labels.iter().map(|&at| &method.instructions()[at]))
    }

    /// The instructions that tell what a decision asks: the makers of its operands, and the literals that those take.
    pub fn asked_at(&self, decision: Label) -> Vec<Label> {
        let makers = self.makers(decision);
        let operands = makers.iter().flat_map(|&maker| self.operands(maker)).flatten();
        let mut labels = Vec::from_iter(operands.copied().filter(|&at| self.is_literal(at)));
        labels.extend(makers);
        labels.sort_unstable();
        labels
    }
}

//! Which instructions compute the operands of each. It reads straight on, as the weaver's code is laid out.

use ducat_classfile::stack::{Effect, OperandStack};
use ducat_classfile::{Label, descriptor};
use rustc_hash::FxHashMap;

use crate::Method;

pub(super) struct Expressions {
    starts: Vec<Label>,
    first_operands: Vec<Option<Label>>,
    pub parameter_slots: u16,
}

impl Expressions {
    /// `None` if the code is malformed.
    pub fn of(method: &Method) -> Option<Self> {
        let mut starts = Vec::<Label>::new();
        let mut first_operands = Vec::new();
        let mut stack = OperandStack::<Option<Label>>::default();
        let mut at_targets = FxHashMap::default();
        for (label, instruction) in method.instructions().iter().enumerate() {
            let effect = Effect::of(instruction, &method.class.file.pool).ok()?;
            let operands = stack.operands_or(effect.needs(), None);
            let consumed = if let Effect::Compute { .. } = effect { operands } else { &[] };
            starts.push(consumed.iter().flatten().map(|&producer| starts[producer]).fold(label, Label::min));
            first_operands.push(consumed.first().copied().flatten());
            stack.apply(effect, Some(label));
            if let Effect::Copy { count, .. } = effect {
                // The weaver may copy a value of the source for advice, which does not make the value its own.
                let depth = stack.len();
                stack[depth - count..].fill(Some(label));
            }
            if let Some(target) = instruction.jump_target()
                && !stack.is_empty()
            {
                at_targets.insert(target, stack.clone());
            }
            if !instruction.falls_through() {
                stack = at_targets.remove(&(label + 1)).unwrap_or_default();
            }
        }
        let (arguments, _) = descriptor::method_slots(method.member.descriptor).ok()?;
        Some(Self { starts, first_operands, parameter_slots: arguments + u16::from(!method.is_static()) })
    }

    /// The first instruction of those that compute the operands, or `label` itself.
    pub fn start(&self, label: Label) -> Label {
        self.starts[label]
    }

    pub fn first_operand(&self, label: Label) -> Option<Label> {
        self.first_operands[label]
    }
}

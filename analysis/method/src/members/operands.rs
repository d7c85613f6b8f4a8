//! Finds where the operands of field accesses, calls and stores come from.

use ducat_classfile::Label;
use ducat_classfile::interpreter::{Domain, Locals};
use ducat_classfile::opcode::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::aspects::{self, Role};
use crate::flow::frames::{self, View};
use crate::{Flow, Method, Result};

/// What made the value of an operand.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Producer {
    This,
    /// In a copy of advice, what its source calls `this`.
    Aspect,
    /// The result of this instruction, perhaps cast, copied or parked in a temporary since.
    Instruction(Label),
    /// It depends on the way that was taken.
    Mixed,
}

/// For each instruction of interest, the producer of each slot that it takes off the stack.
pub(super) struct Operands(FxHashMap<Label, SmallVec<[Producer; 3]>>);

impl Operands {
    pub fn of(flow: &Flow) -> Result<Self> {
        let method = &flow.method;
        let mut parameters = Locals::default();
        if has_this(method) {
            parameters.set(0, Some(Producer::This));
        }
        if is_copy_of_advice(method)
            && let Some(slot) = method.this_slot()
        {
            parameters.set(slot, Some(Producer::Aspect));
        }
        let mut domain = Producers { flow, operands: Self(FxHashMap::default()) };
        frames::interpret(method, &flow.graph, View::Woven, parameters, &mut domain)?;
        Ok(domain.operands)
    }

    pub fn at(&self, label: Label) -> &[Producer] {
        self.0.get(&label).map_or(&[], SmallVec::as_slice)
    }
}

struct Producers<'f, 'a> {
    flow: &'f Flow<'a>,
    operands: Operands,
}

impl Domain for Producers<'_, '_> {
    /// `None` where paths disagree, and in a variable of the source. A load of such a local is a producer itself.
    type Value = Option<Producer>;

    fn join(&mut self, one: Self::Value, other: Self::Value) -> Self::Value {
        if one == other { one } else { None }
    }

    fn step(&mut self, at: Label, operands: &[Self::Value], _: &mut [Self::Value]) -> Self::Value {
        let instruction = &self.flow.method.instructions()[at];
        if matches!(instruction.opcode, ASTORE | GETSTATIC..=INVOKEDYNAMIC) || instruction.is_decision() {
            let producers = operands.iter().map(|operand| operand.unwrap_or(Producer::Mixed));
            self.operands.0.insert(at, producers.collect());
        }
        match instruction.opcode {
            CHECKCAST => operands[0],
            ILOAD..=ALOAD => operands[0].or(Some(Producer::Instruction(at))),
            _ => Some(Producer::Instruction(at)),
        }
    }

    fn store(&mut self, at: Label, old: Self::Value, value: Option<Self::Value>) -> Self::Value {
        let is_temporary =
            || self.flow.definitions_at(at).iter().all(|definition| definition.variable.is_none());
        match value {
            _ if self.flow.idioms.is_reload(at) => old,
            Some(producer) if is_temporary() => Some(producer.unwrap_or(Producer::Mixed)),
            _ => None,
        }
    }
}

/// Whether slot 0 is `this`, also to the source of a method that a compiler or weaver has made static.
pub(super) fn has_this(method: &Method) -> bool {
    let member = method.member;
    let takes_own =
        || member.descriptor.starts_with(&[b"(L", method.class.file.name.as_bytes(), b";"].concat());
    let is_moved = || member.is_synthetic() && !member.name.starts_with(b"lambda$") && takes_own();
    (method.this_slot() == Some(0) && !is_copy_of_advice(method)) || is_moved()
}

fn is_copy_of_advice(method: &Method) -> bool {
    matches!(aspects::role(method.class, method.index), Role::InlinedAdvice { .. })
}

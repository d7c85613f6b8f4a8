//! The transfer function: what one instruction does to the objects that it takes.

use ducat_classfile::opcode::*;
use ducat_classfile::{ClassFile, Constant, Instruction, MemberRef, descriptor};
use smallvec::SmallVec;

use super::contracts::{is_stateless, is_stateless_class};
use super::sets::Fields;
use super::summary::{Aliasing, Summary};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Call<'a> {
    pub method: MemberRef<'a>,
    pub dispatch: Dispatch,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Dispatch {
    /// The call runs the method that it names.
    Direct,
    /// It may also run those that override it.
    Virtual,
}

/// The transfer function for the instructions of one class.
pub(crate) struct Transfer<'a> {
    class: &'a ClassFile<'a>,
}

impl<'a> Transfer<'a> {
    pub fn of(class: &'a ClassFile<'a>) -> Self {
        Self { class }
    }

    /// The field or the method that an instruction names.
    pub fn member(&self, instruction: &Instruction) -> Option<MemberRef<'a>> {
        self.class.pool.member(instruction.constant_index()?).ok()
    }

    pub fn calls_constructor(&self, instruction: &Instruction) -> bool {
        instruction.opcode == INVOKESPECIAL
            && self.member(instruction).is_some_and(|method| method.name == b"<init>")
    }

    /// Adds an instruction's reads and writes to `summary`, and returns its result. That of a constructor's call is
    /// the new object.
    pub fn apply(
        &self,
        instruction: &Instruction,
        operands: &[Aliasing],
        summary: &mut Summary,
        summary_of: &mut dyn FnMut(Call<'a>) -> Summary,
    ) -> Aliasing {
        let first = operands.first().copied().unwrap_or_default();
        match (instruction.opcode, self.member(instruction)) {
            (ALOAD, _) => first,
            (CHECKCAST, _) => {
                let class =
                    instruction.constant_index().and_then(|index| self.class.pool.class_name(index).ok());
                if class.is_some_and(is_stateless_class) { Aliasing::NONE } else { first }
            }
            (GETFIELD, Some(field)) => {
                summary.add_read(first);
                unless_stateless(field.descriptor, first.load(Fields::named(field.name)))
            }
            (AALOAD, _) => {
                summary.add_read(first);
                first.load(Fields::ALL)
            }
            (IALOAD..=SALOAD | ARRAYLENGTH, _) => {
                summary.add_read(first);
                Aliasing::NONE
            }
            (IASTORE..=SASTORE | PUTFIELD, _) => {
                summary.add_write(first);
                Aliasing::NONE
            }
            (INVOKEVIRTUAL..=INVOKEDYNAMIC, Some(method)) => {
                self.apply_call(instruction, method, operands, summary, summary_of)
            }
            _ => Aliasing::NONE,
        }
    }

    fn apply_call(
        &self,
        instruction: &Instruction,
        method: MemberRef<'a>,
        operands: &[Aliasing],
        summary: &mut Summary,
        summary_of: &mut dyn FnMut(Call<'a>) -> Summary,
    ) -> Aliasing {
        let arguments = arguments(instruction.opcode, method.descriptor, operands);
        // A callee that gets nothing of interest need not be summarised.
        if arguments.iter().all(|argument| argument.is_none()) {
            return Aliasing::NONE;
        }
        let callee = self.call(instruction, method).map_or(Summary::READS, summary_of);
        let result = summary.add_call(callee, &arguments);
        if instruction.opcode == INVOKEDYNAMIC {
            Aliasing::NONE
        } else if method.name == b"<init>" {
            result
        } else {
            unless_stateless(descriptor::visit_parameters(method.descriptor, drop).unwrap_or(b"V"), result)
        }
    }

    /// The call that an instruction makes. Creating a lambda counts as calling it, with what it captures.
    pub fn call(&self, instruction: &Instruction, method: MemberRef<'a>) -> Option<Call<'a>> {
        match (instruction.opcode, self.class.pool.get(instruction.constant_index()?)) {
            (INVOKEDYNAMIC, Constant::InvokeDynamic { bootstrap, .. }) => {
                let target = *self.class.bootstrap_handles().get(usize::from(bootstrap))?.first()?;
                let is_lambda_body = target.is_method() && target.name != b"<init>";
                is_lambda_body.then_some(Call { method: target, dispatch: Dispatch::Virtual })
            }
            (INVOKESTATIC | INVOKESPECIAL, _) => Some(Call { method, dispatch: Dispatch::Direct }),
            _ => Some(Call { method, dispatch: Dispatch::Virtual }),
        }
    }
}

/// A value that cannot be changed need not be followed.
pub(super) fn unless_stateless(descriptor: &[u8], value: Aliasing) -> Aliasing {
    if is_stateless(descriptor) { Aliasing::NONE } else { value }
}

/// One value for each parameter, where the operands have one for each slot.
fn arguments(opcode: u8, descriptor: &[u8], operands: &[Aliasing]) -> SmallVec<[Aliasing; 8]> {
    let mut slot = if matches!(opcode, INVOKESTATIC | INVOKEDYNAMIC) { 0 } else { 1 };
    let mut arguments = SmallVec::from_slice(&operands[..slot]);
    // The operands were counted from this descriptor, so it is well formed.
    let _ = descriptor::visit_parameters(descriptor, |parameter| {
        arguments.push(unless_stateless(parameter, operands[slot]));
        slot += usize::from(descriptor::slots(parameter));
    });
    arguments
}

//! What one instruction does to the objects that it takes.

use ducat_classfile::opcode::*;
use ducat_classfile::{ClassFile, Constant, Instruction, MemberRef, descriptor};
use smallvec::SmallVec;

use super::contracts::{is_stateless, is_stateless_class};
use super::summary::{ALL_FIELDS, Link, Summary, field};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Call<'a> {
    pub method: MemberRef<'a>,
    pub dispatch: Dispatch,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Dispatch {
    /// To the method that the name leads to.
    Direct,
    /// Also to those that override it.
    Virtual,
}

pub(crate) struct Transfer<'a> {
    class: &'a ClassFile<'a>,
}

impl<'a> Transfer<'a> {
    pub fn of(class: &'a ClassFile<'a>) -> Self {
        Self { class }
    }

    /// Whether its first operand is an object that it may change without reading.
    pub fn works_on(instruction: &Instruction) -> bool {
        matches!(
            instruction.opcode,
            IASTORE..=SASTORE | PUTFIELD | INVOKEVIRTUAL | INVOKESPECIAL | INVOKEINTERFACE | CHECKCAST
        )
    }

    /// Whether it only moves its operands about.
    pub fn copies(instruction: &Instruction) -> bool {
        matches!(instruction.opcode, DUP..=SWAP)
    }

    pub fn constructs(&self, instruction: &Instruction) -> bool {
        instruction.opcode == INVOKESPECIAL && self.member(instruction).is_some_and(|it| it.name == b"<init>")
    }

    fn member(&self, instruction: &Instruction) -> Option<MemberRef<'a>> {
        self.class.pool.member(instruction.constant_index()?).ok()
    }

    /// Adds its deeds to `summary`, and gives its result. That of a constructor's call is the new object.
    pub fn apply(
        &self,
        instruction: &Instruction,
        operands: &[Link],
        summary: &mut Summary,
        summary_of: &mut dyn FnMut(Call<'a>) -> Summary,
    ) -> Link {
        let first = operands.first().copied().unwrap_or_default();
        let with_state = |descriptor, link| if is_stateless(descriptor) { Link::default() } else { link };
        match (instruction.opcode, self.member(instruction)) {
            (ALOAD, _) => return first,
            (CHECKCAST, _) => {
                let class =
                    instruction.constant_index().and_then(|index| self.class.pool.class_name(index).ok());
                return if class.is_some_and(is_stateless_class) { Link::default() } else { first };
            }
            (GETFIELD, Some(member)) => {
                summary.reads |= first.parameters();
                return with_state(member.descriptor, first.through(field(member.name)));
            }
            (IALOAD..=SALOAD, _) => {
                summary.reads |= first.parameters();
                return if instruction.opcode == AALOAD {
                    first.through(ALL_FIELDS)
                } else {
                    Link::default()
                };
            }
            (ARRAYLENGTH, _) => summary.reads |= first.parameters(),
            (IASTORE..=SASTORE | PUTFIELD, _) => summary.write_to(first),
            (INVOKEVIRTUAL..=INVOKEDYNAMIC, Some(method)) => {
                let arguments = arguments(instruction.opcode, method.descriptor, operands);
                if arguments.iter().any(|argument| !argument.is_none())
                    && let Some(call) = self.call(instruction, method)
                {
                    let result = summary.call(summary_of(call), &arguments);
                    let returned = descriptor::visit_parameters(method.descriptor, drop).unwrap_or(b"V");
                    return match instruction.opcode {
                        INVOKEDYNAMIC => Link::default(),
                        _ if method.name == b"<init>" => result,
                        _ => with_state(returned, result),
                    };
                }
                summary.reads |= arguments.iter().fold(0, |all, argument| all | argument.parameters());
            }
            _ => {}
        }
        Link::default()
    }

    /// Making a lambda counts as calling it, with what it captures.
    pub fn call(&self, instruction: &Instruction, method: MemberRef<'a>) -> Option<Call<'a>> {
        match (instruction.opcode, self.class.pool.get(instruction.constant_index()?)) {
            (INVOKEDYNAMIC, Constant::InvokeDynamic { bootstrap, .. }) => {
                let body = self.class.bootstrap_handles().get(usize::from(bootstrap))?.first().copied();
                let method = body.filter(|it| it.descriptor.starts_with(b"(") && it.name != b"<init>")?;
                Some(Call { method, dispatch: Dispatch::Virtual })
            }
            (INVOKESTATIC | INVOKESPECIAL, _) => Some(Call { method, dispatch: Dispatch::Direct }),
            _ => Some(Call { method, dispatch: Dispatch::Virtual }),
        }
    }
}

/// One for each parameter, where the operands have one for each slot.
fn arguments(opcode: u8, method: &[u8], operands: &[Link]) -> SmallVec<[Link; 8]> {
    let mut slot = usize::from(!matches!(opcode, INVOKESTATIC | INVOKEDYNAMIC));
    let mut arguments = SmallVec::from_slice(&operands[..slot]);
    // The operands were counted from this descriptor, so it is well formed.
    let _ = descriptor::visit_parameters(method, |parameter| {
        arguments.push(if is_stateless(parameter) { Link::default() } else { operands[slot] });
        slot += usize::from(descriptor::slots(parameter));
    });
    arguments
}

//! Writes of a constant, and tests that such a value decides by itself.

use ducat_classfile::opcode::*;
use ducat_classfile::{Constant, Label};

use super::accesses::{Access, Accesses};
use super::operands::{Operands, Producer};
use crate::Flow;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Value {
    Int(i32),
    Null,
    NotNull,
}

/// A decision on nothing but a field's value and a constant.
#[derive(Debug, Clone)]
pub(super) enum Test {
    /// One of the jumps that compare an `int` with 0, as if it compared with `with`.
    Int {
        opcode: u8,
        with: i32,
    },
    Null {
        jumps_if_null: bool,
    },
}

impl Value {
    pub fn default_of(descriptor: &str) -> Option<Self> {
        match descriptor {
            "J" | "F" | "D" => None,
            _ if descriptor.starts_with(['L', '[']) => Some(Self::Null),
            _ => Some(Self::Int(0)),
        }
    }

    /// What an access writes, if that is known.
    pub(super) fn written_by(flow: &Flow, accesses: &Accesses, access: &Access) -> Option<Self> {
        if access.above != 1 || access.reads {
            return None;
        }
        Self::of(flow, *accesses.operands.at(access.at).last()?)
    }

    fn of(flow: &Flow, producer: Producer) -> Option<Self> {
        let Producer::Instruction(made) = producer else {
            return (producer == Producer::This).then_some(Self::NotNull);
        };
        let instruction = &flow.method.instructions()[made];
        let constant = instruction.constant_index().map(|index| flow.method.class.file.pool.get(index));
        match (instruction.opcode, constant) {
            (ACONST_NULL, _) => Some(Self::Null),
            (NEW | NEWARRAY | ANEWARRAY, _) | (LDC, Some(Constant::String(_))) => Some(Self::NotNull),
            (LDC, Some(Constant::Integer(value))) => Some(Self::Int(value)),
            _ => instruction.small_int().map(Self::Int),
        }
    }

    /// Words the value of a field of this type, as the end of "it is 0".
    pub fn describe(self, descriptor: &str) -> String {
        match self {
            Self::Int(value) if descriptor == "Z" => (value != 0).to_string(),
            Self::Int(value) => value.to_string(),
            Self::Null => "null".into(),
            Self::NotNull => "not null".into(),
        }
    }
}

impl Test {
    pub fn of(flow: &Flow, operands: &Operands, read: Label, decision: Label) -> Option<Self> {
        let (&first, rest) = operands.at(decision).split_first()?;
        if first != Producer::Instruction(read) {
            return None;
        }
        match (
            flow.method.instructions()[decision].opcode,
            rest.first().map(|&second| Value::of(flow, second)),
        ) {
            (opcode @ IFEQ..=IFLE, _) => Some(Self::Int { opcode, with: 0 }),
            (opcode @ IF_ICMPEQ..=IF_ICMPLE, Some(Some(Value::Int(with)))) => {
                Some(Self::Int { opcode: opcode - IF_ICMPEQ + IFEQ, with })
            }
            (opcode @ (IFNULL | IFNONNULL), _) => Some(Self::Null { jumps_if_null: opcode == IFNULL }),
            _ => None,
        }
    }

    pub fn jumps(&self, value: Value) -> Option<bool> {
        match (self, value) {
            (&Self::Int { opcode, with }, Value::Int(value)) => Some(match opcode {
                IFEQ => value == with,
                IFNE => value != with,
                IFLT => value < with,
                IFGE => value >= with,
                IFGT => value > with,
                _ => value <= with,
            }),
            (&Self::Null { jumps_if_null }, Value::Null | Value::NotNull) => {
                Some(jumps_if_null == (value == Value::Null))
            }
            _ => None,
        }
    }
}

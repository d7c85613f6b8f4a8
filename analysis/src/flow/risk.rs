//! Which instructions can throw.

use ducat_classfile::Label;
use ducat_classfile::opcode::*;
use ducat_classfile::stack::needs_linking;
use fixedbitset::FixedBitSet;

use crate::Method;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Risk {
    None,
    /// It throws only when a class is missing or memory runs out. No pair is expected of that, but what
    /// follows it has not run.
    Remote,
    /// It has edges to the handlers that cover it.
    Throws,
}

pub(super) fn of_each_instruction(method: &Method, on_this: &FixedBitSet) -> Vec<Risk> {
    (0..method.instructions().len()).map(|label| risk(method, label, on_this)).collect()
}

fn risk(method: &Method, label: Label, on_this: &FixedBitSet) -> Risk {
    let (class, instruction) = (method.class, &method.instructions()[label]);
    match instruction.opcode {
        GETFIELD | PUTFIELD if on_this.contains(label) => Risk::None,
        GETSTATIC | PUTSTATIC => match method.member_at(label) {
            Some(field) if field.owner == class.file.name => {
                // An inherited field may belong to an interface that is not initialised yet.
                class.declared_field(field.name, field.descriptor).map_or(Risk::Remote, |_| Risk::None)
            }
            _ => Risk::Throws,
        },
        NEW if method.class_at(label) == Some(class.file.name) => Risk::Remote,
        INSTANCEOF => Risk::Remote,
        LDC | LDC2_W if needs_linking(class.file.pool.get(instruction.constant_index().unwrap_or(0))) => {
            Risk::Remote
        }
        IALOAD..=SALOAD | IASTORE..=SASTORE | IDIV | LDIV | IREM | LREM => Risk::Throws,
        GETFIELD..=CHECKCAST | MONITORENTER | MULTIANEWARRAY => Risk::Throws,
        _ => Risk::None,
    }
}

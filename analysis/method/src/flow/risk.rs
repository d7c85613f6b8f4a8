//! Which instructions can throw.

use ducat_classfile::opcode::*;
use ducat_classfile::stack::needs_linking;
use ducat_classfile::{Instruction, Label};
use fixedbitset::FixedBitSet;

use crate::Method;
use crate::aspects::FieldAccess;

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
    let of_label = |label| {
        // The `this` of an inlined function may be `null`, if it came from Java.
        let is_on_this = on_this.contains(label) && method.inlined.opened_copy(label).is_none();
        let real = risk(method, &method.instructions()[label], is_on_this);
        if method.class.weaving.is_empty() { real } else { as_unwoven(method, label, on_this, real) }
    };
    method.labels().map(of_label).collect()
}

/// Advice may throw, but no pair is expected of that: the method has those of its own source.
fn as_unwoven(method: &Method, label: Label, on_this: &FixedBitSet, real: Risk) -> Risk {
    let is_variable = |access: FieldAccess| on_this.contains(label) || access.is_static_variable(method);
    let expected = match method.source_instruction(label) {
        None if method.instructions()[label].opcode == ATHROW => Risk::Throws,
        Some(_) if method.field_access(label).is_some_and(is_variable) => Risk::None,
        Some(instruction) => risk(method, instruction, false),
        None => Risk::None,
    };
    expected.max(real.min(Risk::Remote))
}

fn risk(method: &Method, instruction: &Instruction, is_on_this: bool) -> Risk {
    let class = method.class;
    let constant = || instruction.constant_index().unwrap_or(0);
    match instruction.opcode {
        GETFIELD | PUTFIELD if is_on_this => Risk::None,
        GETSTATIC | PUTSTATIC => match class.file.pool.member(constant()).ok() {
            Some(field) if field.owner == class.file.name => {
                // An inherited field may belong to an interface that is not initialised yet.
                class.file.field(field.name, field.descriptor).map_or(Risk::Remote, |_| Risk::None)
            }
            _ => Risk::Throws,
        },
        NEW if class.file.pool.class_name(constant()) == Ok(class.file.name) => Risk::Remote,
        INSTANCEOF => Risk::Remote,
        LDC | LDC2_W if needs_linking(class.file.pool.get(constant())) => Risk::Remote,
        IALOAD..=SALOAD | IASTORE..=SASTORE | IDIV | LDIV | IREM | LREM => Risk::Throws,
        GETFIELD..=CHECKCAST | MONITORENTER | MULTIANEWARRAY => Risk::Throws,
        _ => Risk::None,
    }
}

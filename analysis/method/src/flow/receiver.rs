//! Finds the field accesses and calls whose object is certainly `this`.
//!
//! `this` is followed over the operand stack and through the compiler's temporaries. A named local that
//! holds it is another variable to the reader of the source, and so it is here.

use ducat_classfile::Label;
use ducat_classfile::interpreter::{Domain, Locals};
use ducat_classfile::opcode::{ALOAD, GETFIELD, PUTFIELD};
use fixedbitset::FixedBitSet;

use super::frames::{self, View};
use super::graph::Graph;
use crate::idioms::Idioms;
use crate::{Method, Result};

/// The instructions that get or put a field of `this`.
pub(super) fn accesses_on_this(method: &Method, graph: &Graph, idioms: &Idioms) -> Result<FixedBitSet> {
    let has_object = |&label: &Label| {
        method.field_access(label).is_some_and(|access| matches!(access.opcode, GETFIELD | PUTFIELD))
    };
    let mut accesses = FixedBitSet::with_capacity(method.labels().len());
    accesses.extend(method.labels().filter(has_object));
    if !accesses.is_clear() {
        accesses.intersect_with(&taking_this(method, graph, idioms)?);
    }
    Ok(accesses)
}

/// The instructions whose first operand is `this`.
pub(crate) fn taking_this(method: &Method, graph: &Graph, idioms: &Idioms) -> Result<FixedBitSet> {
    let mut domain = IsThis { method, idioms, takers: FixedBitSet::with_capacity(method.labels().len()) };
    if let Some(slot) = method.this_slot() {
        let mut parameters = Locals::default();
        parameters.set(slot, true);
        frames::interpret(method, graph, View::Unwoven, parameters, &mut domain)?;
    }
    Ok(domain.takers)
}

struct IsThis<'d, 'a> {
    method: &'d Method<'a>,
    idioms: &'d Idioms,
    takers: FixedBitSet,
}

impl Domain for IsThis<'_, '_> {
    type Value = bool;

    fn join(&mut self, one: bool, other: bool) -> bool {
        one && other
    }

    fn step(&mut self, at: Label, operands: &[bool], _: &mut [bool]) -> bool {
        let takes_this = operands.first() == Some(&true);
        self.takers.set(at, takes_this);
        takes_this
            && self.method.source_instruction(at).is_some_and(|instruction| instruction.opcode == ALOAD)
    }

    fn store(&mut self, at: Label, old: bool, value: Option<bool>) -> bool {
        match value {
            Some(is_this) if !self.idioms.is_reload(at) => is_this && self.method.name_stored(at).is_none(),
            _ => old,
        }
    }
}

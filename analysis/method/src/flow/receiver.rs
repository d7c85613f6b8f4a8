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
use super::properties::PropertyAccess;
use crate::idioms::Idioms;
use crate::{Method, Result};

/// The instructions that get or put a field or a property of `this`. In a copy of an inline function, that is the
/// function's own.
pub(super) fn accesses_on_this(method: &Method, graph: &Graph, idioms: &Idioms) -> Result<FixedBitSet> {
    let has_object = |&label: &Label| {
        method.field_access(label).is_some_and(|access| matches!(access.opcode, GETFIELD | PUTFIELD))
            || PropertyAccess::at(method, label).is_some_and(|access| access.has_object)
    };
    let mut accesses = FixedBitSet::with_capacity(method.labels().len());
    accesses.extend(method.labels().filter(has_object));
    if !accesses.is_clear() {
        let mut takers = taking_this(method, graph, idioms)?;
        if method.names.iter().any(|variable| is_inlined_this(variable.name)) {
            let inlined = takers_of(Receiver::OfCopy, method, graph, idioms)?;
            takers.extend(inlined.ones().filter(|&label| method.inlined.opened_copy(label).is_some()));
        }
        accesses.intersect_with(&takers);
    }
    Ok(accesses)
}

/// The instructions whose first operand is `this`.
pub(crate) fn taking_this(method: &Method, graph: &Graph, idioms: &Idioms) -> Result<FixedBitSet> {
    takers_of(Receiver::OfMethod, method, graph, idioms)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Receiver {
    OfMethod,
    /// That of any inline function that was copied into the method.
    OfCopy,
}

fn takers_of(receiver: Receiver, method: &Method, graph: &Graph, idioms: &Idioms) -> Result<FixedBitSet> {
    let takers = FixedBitSet::with_capacity(method.labels().len());
    let mut parameters = Locals::default();
    match (receiver, method.this_slot()) {
        (Receiver::OfMethod, Some(slot)) => parameters.set(slot, true),
        (Receiver::OfMethod, None) => return Ok(takers),
        (Receiver::OfCopy, _) => {}
    }
    let mut domain = IsThis { receiver, method, idioms, takers };
    frames::interpret(method, graph, View::Unwoven, parameters, &mut domain)?;
    Ok(domain.takers)
}

fn is_inlined_this(name: &[u8]) -> bool {
    name.starts_with(b"this_") && crate::idioms::is_inlined(name)
}

struct IsThis<'d, 'a> {
    receiver: Receiver,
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
        let load = self.method.source_instruction(at).filter(|instruction| instruction.opcode == ALOAD);
        let Some(slot) = load.and_then(|load| load.slot()) else { return false };
        takes_this
            || (self.receiver == Receiver::OfCopy
                && self.method.name_of(slot, at).is_some_and(is_inlined_this))
    }

    fn store(&mut self, at: Label, old: bool, value: Option<bool>) -> bool {
        match value {
            Some(is_this) if !self.idioms.is_reload(at) => is_this && self.method.name_stored(at).is_none(),
            _ => old,
        }
    }
}

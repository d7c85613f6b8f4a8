//! Finds the elements that come out of a collection whose type excludes `null`, as `first()` of a `List<Order>` does.
//!
//! Class files have the type arguments of parameters, properties and results, but none of an expression.

use std::collections::BTreeSet;

use ducat_classfile::interpreter::{Domain, Locals};
use ducat_classfile::opcode::*;
use ducat_classfile::{Label, MemberRef};
use fixedbitset::FixedBitSet;

use crate::flow::frames::{self, View};
use crate::idioms::kotlin_signature;
use crate::{Flow, Method};

/// The instructions that give such an element. `members` are the constants that name a method or field with such a
/// collection.
pub(super) fn never_null_elements(flow: &Flow, members: &BTreeSet<u16>) -> FixedBitSet {
    let method = &flow.method;
    let mut parameters = Locals::default();
    for (slot, declared, _) in kotlin_signature::declared_parameters(method) {
        parameters.set(slot, declared.holds_no_null);
    }
    let mut domain =
        HoldsNoNull { method, members, elements: FixedBitSet::with_capacity(method.labels().len()) };
    match frames::interpret(method, &flow.graph, View::Woven, parameters, &mut domain) {
        Ok(()) => domain.elements,
        Err(_) => FixedBitSet::new(),
    }
}

struct HoldsNoNull<'h, 'a> {
    method: &'h Method<'a>,
    members: &'h BTreeSet<u16>,
    elements: FixedBitSet,
}

impl Domain for HoldsNoNull<'_, '_> {
    type Value = bool;

    fn join(&mut self, one: bool, other: bool) -> bool {
        one && other
    }

    fn step(&mut self, at: Label, operands: &[bool], _: &mut [bool]) -> bool {
        let instruction = &self.method.instructions()[at];
        let takes_one = operands.first() == Some(&true);
        let callee = if instruction.is_call() { self.method.member_at(at) } else { None };
        self.elements
            .set(at, takes_one && (instruction.opcode == AALOAD || callee.is_some_and(gives_element)));
        match instruction.opcode {
            ALOAD | CHECKCAST => takes_one,
            _ if callee.is_some_and(|callee| callee.name == b"iterator") => takes_one,
            _ => instruction.constant_index().is_some_and(|constant| self.members.contains(&constant)),
        }
    }
}

/// Whether a method returns an element of its first operand, or throws.
fn gives_element(callee: MemberRef) -> bool {
    match callee.owner.as_bytes() {
        b"java/util/List" => matches!(callee.name, b"get" | b"getFirst" | b"getLast"),
        b"java/util/Iterator" => callee.name == b"next",
        b"kotlin/collections/MapsKt" => callee.name == b"getValue",
        b"kotlin/collections/CollectionsKt" | b"kotlin/collections/ArraysKt" => {
            matches!(callee.name, b"first" | b"last" | b"single" | b"elementAt" | b"random")
        }
        _ => false,
    }
}

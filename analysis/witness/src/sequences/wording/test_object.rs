//! Chooses the object that a test makes before its calls: its class, and the constructor.

use ducat_classfile::access;
use ducat_method::members::Base;
use ducat_program::units::{MemberId, Program, Unit};

use super::names::{Declaration, is_static};
use crate::sequences::unit_search::Witness;

/// Where the object with the followed field comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Provenance {
    /// The test makes it.
    Test,
    /// The first call gets at it in a way of its own, as through a field. The test makes only that call's receiver.
    FirstCall,
}

/// The class of the object that the test makes, if it needs one. `field` is `None` for an argument.
pub(super) fn class_to_instantiate(
    unit: &Unit,
    field: Option<MemberId>,
    witness: &Witness,
    provenance: Provenance,
) -> Option<usize> {
    let program = unit.program;
    let required = required_classes(program, field, witness, provenance);
    let extends_all = |&&class: &&usize| required.iter().all(|&other| program.inherits(class, other));
    let most_derived = *required.iter().find(extends_all).or(required.first())?;
    if program.classes[most_derived].is_aspect {
        return None;
    }
    let fits = |&class: &usize| program.inherits(class, most_derived) && !program.classes[class].is_abstract;
    if unit.subjects.contains(&most_derived) && fits(&most_derived) {
        return Some(most_derived);
    }
    // The unit's own class comes before the one that it inherits from, whose methods it may override.
    let likeliest = unit.subjects.iter().copied().chain([most_derived]).find(fits);
    let is_nested = |&class: &usize| program.classes[class].name.contains('$');
    let any_subclass = || (0..program.classes.len()).filter(fits).min_by_key(is_nested);
    Some(likeliest.or_else(any_subclass).unwrap_or(most_derived))
}

/// The classes that the test's object must be of: those of the methods that are called on it, and that of the field.
fn required_classes(
    program: &Program,
    field: Option<MemberId>,
    witness: &Witness,
    provenance: Provenance,
) -> Vec<usize> {
    let instance_calls = witness.calls().filter(|call| !is_static(program, call.method));
    if provenance == Provenance::FirstCall {
        return instance_calls.filter(|call| call.base != Base::This).map(|call| call.method.class).collect();
    }
    let receivers =
        instance_calls.clone().filter(|call| call.base == Base::This).map(|call| call.method.class);
    let Some(field) = field else { return receivers.collect() };
    if witness.second.is_none() {
        // The only call gets at the field by itself.
        receivers.collect()
    } else if program.field(field).is_static {
        Vec::new()
    } else if program.classes[field.class].is_aspect {
        // There is one aspect for all objects, so any receivers of the advised methods will do.
        instance_calls.map(|call| call.method.class).filter(|&class| class != field.class).collect()
    } else {
        [field.class].into_iter().chain(receivers).collect()
    }
}

/// The constructor of a class that is the easiest to call.
pub(super) fn easiest_constructor(program: &Program, class: usize) -> Option<MemberId> {
    let methods = program.classes[class].methods.iter().enumerate();
    let (index, _) = methods.filter(|(_, body)| body.name == "<init>").min_by_key(|(_, body)| {
        let is_hidden = body.access & (access::PRIVATE | access::SYNTHETIC) != 0;
        let is_public = body.access & access::PUBLIC != 0;
        let is_generated = Declaration::of(body).is_none();
        (is_hidden, !is_public, is_generated, body.descriptor.len())
    })?;
    Some(MemberId { class, index })
}

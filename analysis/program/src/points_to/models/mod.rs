//! Bodies for the code that is not read.

mod calls;
mod contents;
mod flows;
mod lambdas;
mod outside;
mod reflection;
mod slots;
mod summaries;

pub(super) use calls::{access_field, replace_call};
pub(super) use contents::ObjectMethod;
pub(super) use lambdas::REFERENCE_RECEIVER;
pub(super) use reflection::{Query, is_guess, text_constant};
pub(super) use slots::slots_of;
pub(super) use summaries::{has_effect, passes_objects_on};

use ducat_classfile::access;

use super::body::Builder;
use super::program::MethodKind;
use super::types::TypeId;

pub(super) fn write<'a>(out: &mut Builder<'_, 'a>, kind: MethodKind<'a>) {
    match kind {
        MethodKind::Code(_) => unreachable!("code is translated"),
        MethodKind::Initialiser(class) => initialiser(out, class),
        MethodKind::Lambda(class) => lambdas::write(out, class),
        MethodKind::Summary { of, is_inherited } => summaries::summary(out, of, is_inherited),
        MethodKind::Callbacks { object, given_as } => summaries::callbacks(out, object, given_as),
        MethodKind::Contents(container, method) => contents::write(out, container, method),
        MethodKind::Reflection(subject, query) => reflection::write(out, subject, query),
        MethodKind::Unseen { descriptor, has_receiver } => outside::unseen(out, descriptor, has_receiver),
        MethodKind::HeldCall(bound, selector) => outside::held_call(out, bound, selector),
        MethodKind::HeldField(bound, field) => outside::held_field(out, bound, field),
        MethodKind::Callers => outside::callers(out),
        MethodKind::Use(class) => outside::use_object(out, class),
        MethodKind::Entry(class, role) => outside::enter(out, class, role),
    }
}

/// A class comes after its superclasses, and after those of its interfaces that have default methods (JVMS 5.5).
fn initialiser(out: &mut Builder, class: TypeId) {
    let program = &*out.program;
    let has_defaults = |it| program.declarations(it).any(|(_, it)| !it.is(access::ABSTRACT | access::STATIC));
    let goes_before = |it| !program.types[it].is(access::INTERFACE) || has_defaults(it);
    let is_interface = program.types[class].is(access::INTERFACE);
    let supertypes =
        program.types[class].supertypes.iter().copied().filter(|&it| program.types[it].is_analysed());
    let initialised = supertypes.filter(|&it| it == class || !is_interface && goes_before(it));
    let methods =
        initialised.flat_map(|it| program.declarations(it)).filter(|(_, it)| it.name == b"<clinit>");
    for (declaration, _) in methods.collect::<Vec<_>>() {
        out.call(MethodKind::Code(declaration), &[], None);
    }
}

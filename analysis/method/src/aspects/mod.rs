//! Reads what the AspectJ weaver has made of a class in the terms of its source.
//!
//! A [`Role`] says what a whole method stands for. Within a method, [`Method::is_woven_in`] marks the
//! weaver's instructions, and [`Method::field_access`] sees through those that replace a field access.
//! Methods go by their positions in the class file.
//!
//! [`Method::is_woven_in`]: crate::Method::is_woven_in
//! [`Method::field_access`]: crate::Method::field_access

mod attributes;
mod bodies;
mod debug_tables;
mod fields;
mod inlined;
mod roles;
mod signature;
mod unwoven;
mod weave;

pub(crate) use debug_tables::{correct_debug_tables, has_only_made_up_names};
pub use fields::FieldAccess;
pub(crate) use fields::{field_access, static_name};
pub(crate) use inlined::copied_constructors;
pub use inlined::{AdviceCopy, inlined_aspects};
pub use roles::{AdviceKind, Introduced, Role, Weaving};
pub(crate) use signature::is_added_parameter;
pub use signature::{source_signature, this_slot};
pub(crate) use unwoven::Unwoven;
pub(crate) use weave::Weave;

use crate::Class;

/// In either style, and whether or not a weaver has seen it yet.
pub fn is_aspect(class: &Class) -> bool {
    attributes::is_aspect(&class.file)
}

pub fn role<'a>(class: &Class<'a>, method: usize) -> Role<'a> {
    class.weaving.role(method)
}

/// The method that the source declares, for a body that was moved out of it. Otherwise `method` itself.
pub fn declaration(class: &Class, method: usize) -> usize {
    match role(class, method) {
        Role::MovedBody { original } => original,
        _ => method,
    }
}

/// The method that has the code of `method`: the body that was moved out of it, or else itself.
pub fn body(class: &Class, method: usize) -> usize {
    match role(class, method) {
        Role::Shell { body } => body,
        _ => method,
    }
}

/// What the source declares `method` as, wherever its code is. It is never a shell or a moved body.
pub fn declared_role<'a>(class: &Class<'a>, method: usize) -> Role<'a> {
    class.weaving.declared_role(declaration(class, method))
}

/// If all that the source has in `method` is a constructor's `this(...)` or `super(...)`: where the rest is.
pub fn after_prologue(class: &Class, method: usize) -> Option<usize> {
    let file = &class.file;
    let member = class.file.methods.get(method)?;
    match role(class, method) {
        Role::Shell { body } => (member.name == b"<init>").then_some(body),
        Role::InterType { kind: Introduced::ConstructorPrologue, .. } => {
            Some(body(class, file.methods.element_offset(roles::rest_of_constructor(file, member)?)?))
        }
        _ => None,
    }
}

/// Whether `method` is such a rest, and so shares its parameters with another method.
pub(crate) fn follows_prologue(class: &Class, method: usize) -> bool {
    let original = declaration(class, method);
    (original != method && class.file.methods[original].name == b"<init>")
        || matches!(declared_role(class, method), Role::InterType { kind: Introduced::Constructor, .. })
}

/// Whether the `this` of `method` is an object of another class.
pub(crate) fn has_foreign_this(class: &Class, method: usize) -> bool {
    matches!(role(class, method), Role::InlinedAdvice { .. })
        || matches!(declared_role(class, method), Role::InterType { .. })
}

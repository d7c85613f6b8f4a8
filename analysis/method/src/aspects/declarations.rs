//! Relates each method of a woven class to the one that its source declares.

use super::attributes;
use super::roles::{Introduced, Role};
use super::weaving::rest_of_constructor;
use crate::Class;

/// Whether a class is an aspect, in either style, and whether or not a weaver has seen it yet.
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
            Some(body(class, file.methods.element_offset(rest_of_constructor(file, member)?)?))
        }
        _ => None,
    }
}

/// Whether `method` is what follows a constructor's `this(...)` or `super(...)`, and so
/// shares its parameters with another method.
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

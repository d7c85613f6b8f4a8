//! The name, parameters and line that the source gives a method.

use ducat_classfile::{access, descriptor, display};

use super::declarations::{declaration, declared_role, role};
use super::roles::{Introduced, Role};
use crate::idioms::kotlin_signature;
use crate::{Class, Language, Method};

impl<'a> Method<'a> {
    /// The slot that holds what the source calls `this`, also where AspectJ or Kotlin has made the method static.
    pub fn this_slot(&self) -> Option<u16> {
        this_slot(self.class, self.index)
    }

    /// Its name before AspectJ moved its code.
    pub(crate) fn declared_name(&self) -> &'a [u8] {
        self.class.file.methods[declaration(self.class, self.index)].name
    }
}

/// A name and a descriptor, as in `after returning` and `(I)V`, or `Point.move` and `(II)V`.
pub fn source_signature(class: &Class, method: usize) -> (String, String) {
    let member = &class.file.methods[declaration(class, method)];
    let role = declared_role(class, method);
    let name = match role {
        Role::InterType { target, name, .. } => {
            format!(
                "{}.{}",
                simple_name(target),
                if name == b"<init>" { "new".into() } else { display(name) }
            )
        }
        _ if !member.name.starts_with(b"ajc$") => display(member.name).into(),
        Role::Advice(kind) => kind.name().into(),
        Role::Condition => "if".into(),
        _ => display(member.name).into(),
    };
    if !member.name.starts_with(b"ajc$") {
        return (name, display(member.descriptor).into());
    }
    let result = match role {
        Role::InterType { kind: Introduced::ConstructorPrologue, .. } => b"V",
        _ => descriptor::result(member.descriptor).unwrap_or_default(),
    };
    let written = written_parameters(class, method).concat();
    (name, display(&[b"(", &written[..], b")", result].concat()).into())
}

pub(super) fn simple_name(class: &[u8]) -> String {
    display(class.rsplit(|byte| b"/$".contains(byte)).next().unwrap_or(class)).into()
}

/// The slot that holds what the source calls `this`. In a copy of advice, that is the aspect.
pub fn this_slot(class: &Class, method: usize) -> Option<u16> {
    let is_static = match (role(class, method), declared_role(class, method)) {
        (Role::InlinedAdvice { body, .. }, _) => {
            let (slots_of_body, _) = descriptor::method_slots(class.file.methods[body].descriptor).ok()?;
            return Some(slots_of_body);
        }
        (_, Role::InterType { kind: Introduced::ConstructorPrologue, .. }) => true,
        (_, Role::InterType { is_static, .. }) => is_static,
        _ => {
            let member = class.file.methods.get(declaration(class, method))?;
            member.is(access::STATIC)
                && !(class.language == Language::Kotlin && kotlin_signature::takes_this(class, member))
        }
    };
    (!is_static).then_some(0)
}

fn written_parameters<'a>(class: &Class<'a>, method: usize) -> Vec<&'a [u8]> {
    let member = &class.file.methods[declaration(class, method)];
    let mut written = descriptor::parameters(member.descriptor);
    match declared_role(class, method) {
        Role::InterType { .. } if this_slot(class, method).is_some() && !written.is_empty() => {
            written.remove(0);
        }
        // Code style has join points and the closure as parameters that nobody declared.
        Role::Advice(_) | Role::Condition if member.name.starts_with(b"ajc$") => {
            while written.pop_if(|last| last.starts_with(b"Lorg/aspectj/")).is_some() {}
        }
        _ => {}
    }
    written
}

/// Whether the parameter in `slot` is one that the source does not declare.
pub(crate) fn is_added_parameter(method: &Method, slot: u16) -> bool {
    let class = method.class;
    let index = method.index;
    if class.weaving.is_empty() || matches!(role(class, index), Role::InlinedAdvice { .. }) {
        return false;
    }
    let written = written_parameters(class, index).into_iter().map(descriptor::slots);
    slot >= written.fold(u16::from(method.this_slot().is_some()), u16::saturating_add)
}

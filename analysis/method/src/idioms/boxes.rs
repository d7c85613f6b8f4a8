//! A local that a closure shares is moved into a box. Any call may then define it, so only flow scope measures it.

use ducat_classfile::{LocalVariable, display};

use crate::{Language, Method};

pub(crate) fn is_box(language: Language, descriptor: &[u8]) -> bool {
    match language {
        Language::Java => false,
        Language::Kotlin => descriptor.starts_with(b"Lkotlin/jvm/internal/Ref$"),
        Language::Scala => descriptor.starts_with(b"Lscala/runtime/") && descriptor.ends_with(b"Ref;"),
        Language::Groovy => descriptor == b"Lgroovy/lang/Reference;",
    }
}

/// Moves the names of boxes from the method's variables to [`Method::boxed`].
pub(super) fn set_aside(method: &mut Method) {
    let class = method.class;
    let boxes: Vec<LocalVariable> =
        method.names.extract_if(.., |variable| is_box(class.language, variable.descriptor)).collect();
    let mut names: Vec<_> = boxes.iter().map(|variable| variable.name).collect();
    names.sort_unstable();
    names.dedup();
    if class.language == Language::Groovy {
        // A parameter keeps its name until it is boxed.
        method
            .names
            .retain(|variable| variable.range.start > 0 || names.binary_search(&variable.name).is_err());
    }
    // A closure's own parameter is counted where it is declared.
    let declared = boxes.iter().filter(|variable| variable.range.start > 0 && !variable.name.contains(&b'$'));
    method.boxed = declared.map(|variable| display(variable.name).into()).collect();
    method.boxed.sort_unstable();
    method.boxed.dedup();
}

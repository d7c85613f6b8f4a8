//! The classes, methods and variables that nobody wrote.

use ducat_classfile::Member;

use crate::{Class, Language};

/// The initialisers of a trait's fields are in synthetic methods.
pub(crate) fn is_generated_method(class: &Class, member: &Member) -> bool {
    member.is_synthetic() && !(is_trait_helper(class) && matches!(member.name, b"$init$" | b"$static$init$"))
}

/// What stands for `this` in a trait, and the variables of try-with-resources.
pub(crate) fn is_generated_local(name: &str) -> bool {
    matches!(name, "$self" | "$static$self") || name.starts_with("__$$")
}

/// The class that has the code of a trait, as static methods. It is synthetic and marked as generated all the same.
pub(crate) fn is_trait_helper(class: &Class) -> bool {
    class.language == Language::Groovy && class.file.name.ends_with(b"$Trait$Helper")
}

//! The class that a partial function becomes.

use crate::idioms::cursor::contains;
use crate::{Class, Method};

/// A partial function's class is synthetic, and has its cases.
pub(crate) fn is_function_class(class: &Class) -> bool {
    contains(class.file.name, "$anonfun$")
}

/// `isDefinedAt` repeats the tests of `applyOrElse`.
pub(super) fn is_support(method: &Method) -> bool {
    is_partial_function(method.class) && matches!(method.member.name, b"isDefinedAt" | b"<init>")
}

/// The source names neither the subject of a partial function nor its fallback.
pub(crate) fn drop_parameters(method: &mut Method) {
    if is_partial_function(method.class) && method.member.name == b"applyOrElse" {
        method.names.retain(|variable| variable.range.start > 0);
    }
}

fn is_partial_function(class: &Class) -> bool {
    class.file.super_name.starts_with(b"scala/runtime/AbstractPartialFunction")
        && contains(class.file.name, "$anon")
}

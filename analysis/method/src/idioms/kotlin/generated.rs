//! The classes and methods that nobody wrote. Most have no lines, and many synthetic ones are the user's.

use super::{accessors, compose, serialization, value_class};
use crate::idioms::cursor::{Cursor, contains};
use crate::idioms::forwarders;
use crate::{Class, Method};

pub(crate) fn is_generated_class(class: &Class) -> bool {
    if is_reference_class(class) {
        // It has no code of its own, but the copy of an inline function in it must be probed.
        return class.source_map.is_none();
    }
    (class.file.is_synthetic() && !class.metadata.is_part)
        || class.metadata.is_facade
        || serialization::is_serializer(class)
}

/// Whether it is the class behind `::name`.
pub(crate) fn is_reference_class(class: &Class) -> bool {
    let parent = class.file.super_name;
    parent.starts_with(b"kotlin/jvm/internal/")
        && contains(parent, "Reference")
        && !class.file.name.starts_with(b"kotlin/")
}

pub(crate) fn is_generated(method: &Method) -> bool {
    let member = method.member;
    let name = method.member.name;
    // Without lines, the synthetic flag is the best sign that is left.
    (member.is_synthetic() && (name.starts_with(b"access$") || !method.class.keeps_lines))
        || name.ends_with(b"$$forInline")
        || is_forwarder(method)
        || accessors::is_default(method)
        || value_class::is_for_box(method.class, member)
        || (name == b"<clinit>" && compose::is_holder_of_lambdas(method.class))
        || serialization::is_support(method)
}

fn is_forwarder(method: &Method) -> bool {
    // For `@JvmStatic` and `@JvmOverloads`, only the return has a line.
    let mut code = Cursor::at_first_line(method);
    let follows_call = code.at.checked_sub(1).and_then(|label| method.member_at(label));
    let only_returns = follows_call.is_some_and(|callee| callee.owner != b"kotlin/jvm/internal/Intrinsics")
        && code.next_if(|instruction| instruction.is_return()).is_some();
    let is_in_interface = |callee: &[u8]| {
        callee.ends_with(b"$jd") || (callee == method.member.name && callee.ends_with(b"$default"))
    };
    only_returns
        || forwarders::callee(method).is_some_and(|callee| {
            (callee.owner.ends_with(b"$DefaultImpls") && callee.name == method.member.name)
                || (method.class.file.name.ends_with(b"$DefaultImpls") && is_in_interface(callee.name))
                || callee.name.strip_prefix(method.member.name) == Some(b"$suspendImpl")
        })
}

//! The classes and methods that nobody wrote. Most have no lines, and many synthetic ones are the user's.

use super::{accessors, default_arguments, names, serialization};
use crate::idioms::cursor::{Cursor, contains};
use crate::idioms::forwarders;
use crate::{Class, Method};

/// The class behind `::name`, or a serializer.
pub(crate) fn is_generated_class(class: &Class) -> bool {
    let parent = class.file.super_name;
    let is_reference = parent.starts_with(b"kotlin/jvm/internal/") && contains(parent, "Reference");
    (is_reference && !class.file.name.starts_with(b"kotlin/")) || serialization::is_serializer(class)
}

pub(crate) fn is_generated(method: &Method) -> bool {
    let member = method.member;
    let name = method.member.name;
    let is_plumbing =
        name.starts_with(b"access$") || (name == b"<init>" && names::is_value_class(method.class));
    // Without lines, the synthetic flag is the best sign that is left.
    (member.is_synthetic() && (is_plumbing || !method.class.keeps_lines))
        || name.ends_with(b"$$forInline")
        || is_forwarder(method)
        || accessors::is_default(method)
        || default_arguments::is_for_inline_function(method)
        || serialization::is_support(method)
}

fn is_forwarder(method: &Method) -> bool {
    // For `@JvmStatic` and `@JvmOverloads`, only the return has a line.
    let mut code = Cursor::at_first_line(method);
    let follows_call = code.at.checked_sub(1).and_then(|label| method.member_at(label));
    let only_returns = follows_call.is_some_and(|callee| callee.owner != b"kotlin/jvm/internal/Intrinsics")
        && code.next_if(|instruction| instruction.is_return()).is_some();
    only_returns
        || forwarders::callee(method).is_some_and(|callee| {
            (callee.owner.ends_with(b"$DefaultImpls") && callee.name == method.member.name)
                || (callee.name.ends_with(b"$jd") && method.class.file.name.ends_with(b"$DefaultImpls"))
                || callee.name.strip_prefix(method.member.name) == Some(b"$suspendImpl")
        })
}

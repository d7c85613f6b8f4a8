//! The methods that nobody wrote. Few of them are synthetic, and the bodies of lambdas are.

use ducat_classfile::opcode::*;

use super::{case_class, lazy_val};
use crate::idioms::cursor::Cursor;
use crate::idioms::{contains, forwarders};
use crate::{Class, Method};

/// A partial function's class is synthetic, and has its cases.
pub(crate) fn is_function_class(class: &Class) -> bool {
    contains(class.file.name, "$anonfun$")
}

pub(crate) fn is_generated(method: &Method) -> bool {
    let name = method.member.name;
    let is_lambda = contains(name, "$anonfun") && !contains(name, "$adapted");
    (method.member.is_synthetic() && !is_lambda)
        || case_class::is_member(method)
        || lazy_val::is_accessor(method)
        || is_accessor(method).is_some()
        || is_forwarder(method)
        || is_partial_function_support(method)
        || (name == b"writeReplace" && method.class_at(0) == Some(b"scala/runtime/ModuleSerializationProxy"))
        || (name == b"$init$" && method.instructions().len() == 1)
}

/// To a trait's method, to a value class's extension, or between specialised forms.
fn is_forwarder(method: &Method) -> bool {
    let name = method.member.name;
    forwarders::callee(method).is_some_and(|callee| match callee.name.strip_prefix(name) {
        Some(suffix) => suffix == b"$" || suffix.ends_with(b"$sp"),
        None => {
            name.strip_prefix(callee.name).is_some_and(|suffix| suffix == b"$" || suffix.ends_with(b"$sp"))
        }
    }) || (0..method.lines.len()).filter_map(|label| method.member_at(label)).any(|callee| {
        callee.name.strip_prefix(name) == Some(b"$extension")
            && callee.owner.strip_prefix(method.class.file.name) == Some(b"$")
    })
}

/// `isDefinedAt` repeats the tests of `applyOrElse`.
fn is_partial_function_support(method: &Method) -> bool {
    is_partial_function(method.class) && matches!(method.member.name, b"isDefinedAt" | b"<init>")
}

/// The source names neither the subject of a partial function nor its fallback.
pub(crate) fn drop_partial_function_parameters(method: &mut Method) {
    if is_partial_function(method.class) && method.member.name == b"applyOrElse" {
        method.names.retain(|variable| variable.range.start > 0);
    }
}

fn is_partial_function(class: &Class) -> bool {
    class.file.super_name.starts_with(b"scala/runtime/AbstractPartialFunction")
        && contains(class.file.name, "$anon")
}

/// The getter or setter of a `val` or `var`, which no method of the source can share its name with.
fn is_accessor(method: &Method) -> Option<()> {
    let mut code = Cursor::new(method, 0);
    while code.next_if(|instruction| instruction.is_load()).is_some() {}
    let field = method.member_at(code.at)?;
    code.next_if(|instruction| matches!(instruction.opcode, GETSTATIC..=PUTFIELD))?;
    code.next_if(|instruction| instruction.is_return())?;
    let name = method.member.name;
    (name.strip_suffix(b"_$eq").unwrap_or(name) == field.name || contains(name, "$_setter_$")).then_some(())
}

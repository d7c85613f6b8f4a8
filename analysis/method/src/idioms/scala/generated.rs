//! The methods that nobody wrote. Few of them are synthetic, and the bodies of lambdas are.

use ducat_classfile::MemberRef;
use ducat_classfile::opcode::*;

use super::{case_class, lazy_val, partial_function};
use crate::Method;
use crate::idioms::cursor::{Cursor, contains, require};
use crate::idioms::forwarders;

pub(crate) fn is_generated(method: &Method) -> bool {
    let name = method.member.name;
    let is_lambda = contains(name, "$anonfun") && !contains(name, "$adapted");
    (method.member.is_synthetic() && !is_lambda)
        || case_class::is_member(method)
        || lazy_val::is_accessor(method)
        || is_accessor(method).is_some()
        || is_forwarder(method)
        || partial_function::is_support(method)
        || (name == b"writeReplace"
            && method.class_at(0).is_some_and(|class| class == b"scala/runtime/ModuleSerializationProxy"))
        || (name == b"$init$" && method.instructions().len() == 1)
}

/// Whether it only calls a trait's method, a value class's extension, or another specialised form of itself.
fn is_forwarder(method: &Method) -> bool {
    let name = method.member.name;
    let is_variant = |longer: &[u8], shorter: &[u8]| {
        longer.strip_prefix(shorter).is_some_and(|suffix| suffix == b"$" || suffix.ends_with(b"$sp"))
    };
    let is_extension = |callee: MemberRef| {
        callee.name.strip_prefix(name) == Some(b"$extension")
            && callee.owner.strip_prefix(method.class.file.name.as_bytes()) == Some(b"$")
    };
    forwarders::callee(method)
        .is_some_and(|callee| is_variant(callee.name, name) || is_variant(name, callee.name))
        || method.labels().filter_map(|label| method.member_at(label)).any(is_extension)
}

/// The getter or setter of a `val` or `var`, which no method of the source can share its name with.
fn is_accessor(method: &Method) -> Option<()> {
    let mut code = Cursor::new(method, 0);
    while code.next_if(|instruction| instruction.is_load()).is_some() {}
    let field = method.member_at(code.at)?;
    code.next_if(|instruction| matches!(instruction.opcode, GETSTATIC..=PUTFIELD))?;
    code.next_if(|instruction| instruction.is_return())?;
    let name = method.member.name;
    require(name.strip_suffix(b"_$eq").unwrap_or(name) == field.name || contains(name, "$_setter_$"))
}

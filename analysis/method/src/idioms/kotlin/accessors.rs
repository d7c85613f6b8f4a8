//! The getter and setter of a property that declares neither.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::cursor::{Cursor, require};

pub(super) fn is_default(method: &Method) -> bool {
    let is_function = || !method.class.metadata.functions_of(method.member).is_empty();
    method.names.iter().any(|variable| variable.name == b"<set-?>")
        || (is_getter(method).is_some() && !is_function())
}

fn is_getter(method: &Method) -> Option<()> {
    let mut code = Cursor::new(method, 0);
    code.attempt(|code| code.access(ALOAD, 0));
    let field = code.attempt(|code| code.field(GETFIELD)).or_else(|| code.field(GETSTATIC));
    let field = field.map(|field| field.name).or_else(|| field_of_companion(&mut code))?;
    // An `internal` name ends in that of its module, and one with a value class in a hash.
    let name = method.member.name.split(|byte| b"$-".contains(byte)).next()?;
    let property = name.strip_prefix(b"get").or_else(|| name.starts_with(b"is").then_some(name))?;
    require(property.eq_ignore_ascii_case(field))?;
    let is_lateinit = code.attempt(|code| code.ops(&[DUP, IFNULL])).is_some();
    code.next_if(|instruction| instruction.is_return())?;
    if is_lateinit {
        code.ops(&[POP, LDC])?;
        code.call("throwUninitializedPropertyAccessException")?;
    }
    Some(())
}

/// A companion's fields are in the class around it.
fn field_of_companion<'m>(code: &mut Cursor<'m>) -> Option<&'m [u8]> {
    let accessor = code.field(INVOKESTATIC)?.name.strip_prefix(b"access$")?.strip_suffix(b"$cp")?;
    Some(accessor.strip_prefix(b"get").unwrap_or(accessor))
}

//! Whole classes and methods that nobody wrote.

use ducat_classfile::opcode::*;
use ducat_classfile::{Attribute, Member, access};

use super::cursor::Cursor;
use crate::{Class, Method};

pub(crate) fn is_generated_class(class: &Class) -> bool {
    class.file.is_synthetic() || is_marked_generated(class, &class.file.attributes)
}

pub(crate) fn is_generated_method(class: &Class, member: &Member) -> bool {
    let is_lambda = member.name.starts_with(b"lambda$");
    member.is(access::BRIDGE)
        || (member.is_synthetic() && !is_lambda)
        || is_marked_generated(class, &member.attributes)
        || is_enum_support(class, member)
        || is_record_support(class, member)
        || is_empty_private_constructor(class, member)
}

/// Whether an annotation's simple name contains `Generated`.
fn is_marked_generated<'a>(class: &Class<'a>, attributes: &[Attribute<'a>]) -> bool {
    class.file.annotations(attributes).iter().any(|descriptor| {
        let simple_name = descriptor.rsplit(|byte| b"/$".contains(byte)).next().unwrap_or(descriptor);
        simple_name.windows(9).any(|part| part == b"Generated")
    })
}

fn is_enum_support(class: &Class, member: &Member) -> bool {
    if class.file.super_name != b"java/lang/Enum" {
        return false;
    }
    let returns_own = |prefix: &[u8]| member.descriptor == [prefix, class.file.name, b";"].concat();
    match member.name {
        b"values" => returns_own(b"()[L"),
        b"valueOf" => returns_own(b"(Ljava/lang/String;)L"),
        b"<init>" if member.descriptor == b"(Ljava/lang/String;I)V" => {
            has_body(class, member, |code| code.ops(&[ALOAD, ALOAD, ILOAD, INVOKESPECIAL, RETURN]))
        }
        _ => false,
    }
}

fn is_record_support(class: &Class, member: &Member) -> bool {
    class.file.super_name == b"java/lang/Record"
        && has_body(class, member, |code| {
            code.access(ALOAD, 0)?;
            if matches!(member.name, b"toString" | b"hashCode" | b"equals") {
                code.attempt(|code| code.access(ALOAD, 1));
                code.field(INVOKEDYNAMIC).filter(|call| call.name == member.name)?;
            } else {
                code.field(GETFIELD).filter(|field| field.name == member.name)?;
            }
            code.next_if(|instruction| instruction.is_return()).map(drop)
        })
}

fn is_empty_private_constructor(class: &Class, member: &Member) -> bool {
    member.name == b"<init>"
        && member.descriptor == b"()V"
        && member.is(access::PRIVATE)
        && has_body(class, member, |code| {
            code.access(ALOAD, 0)?;
            code.call("<init>").filter(|callee| callee.owner == class.file.super_name)?;
            code.ops(&[RETURN])
        })
}

/// Whether a method's code starts with `pattern`.
fn has_body(class: &Class, member: &Member, pattern: impl FnOnce(&mut Cursor) -> Option<()>) -> bool {
    Method::decode(class, member).is_ok_and(|method| pattern(&mut Cursor::new(&method, 0)).is_some())
}

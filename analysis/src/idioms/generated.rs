//! Whole classes and methods that nobody wrote.

use ducat_classfile::opcode::*;
use ducat_classfile::{Attribute, Member, access};

use super::cursor::Cursor;
use super::{aspectj, kotlin, scala};
use crate::{Class, Language, Method};

pub(crate) fn is_generated_class(class: &Class) -> bool {
    let is_synthetic = class.file.is_synthetic();
    is_marked_generated(class, &class.file.attributes)
        || match class.language {
            Language::Java => is_synthetic || aspectj::support::is_closure(class),
            Language::Kotlin => is_synthetic || kotlin::generated::is_generated_class(class),
            Language::Scala => is_synthetic && !scala::generated::is_function_class(class),
            Language::Groovy => is_synthetic,
        }
}

pub(crate) fn is_generated_method(class: &Class, member: &Member) -> bool {
    member.is(access::BRIDGE)
        || is_generated_in_its_language(class, member)
        || is_marked_generated(class, &member.attributes)
        || is_enum_support(class, member)
        || is_record_support(class, member)
        || is_empty_private_constructor(class, member)
}

fn is_generated_in_its_language(class: &Class, member: &Member) -> bool {
    let lacks_lines_or = |is_generated: fn(&Method) -> bool| {
        Method::decode(class, member).is_ok_and(|method| {
            let has_lines = (0..method.lines.len()).any(|label| method.compiled_line(label) != 0);
            (class.keeps_lines && !has_lines) || is_generated(&method)
        })
    };
    match class.language {
        Language::Java if aspectj::around::original_name(class, member).is_some() => false,
        Language::Java => {
            (member.is_synthetic() && !member.name.starts_with(b"lambda$"))
                || aspectj::support::is_support(member)
                || aspectj::around::is_shell(class, member)
        }
        Language::Kotlin => lacks_lines_or(kotlin::generated::is_generated),
        Language::Scala => lacks_lines_or(scala::generated::is_generated),
        Language::Groovy => member.is_synthetic() || lacks_lines_or(|_| false),
    }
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

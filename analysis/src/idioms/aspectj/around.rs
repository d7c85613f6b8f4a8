//! Around advice: a method's body moves to `name_aroundBodyN`, and the method only starts the advice.

use ducat_classfile::Member;

use crate::{Class, Method};

const INFIX: &[u8] = b"_aroundBody";

/// The name of the method whose body this is. Advice on a call moves only the call, and has no such method.
pub(crate) fn original_name<'a>(class: &Class, member: &Member<'a>) -> Option<&'a [u8]> {
    let name = stem(member)?;
    class.file.methods.iter().any(|it| it.name == name && is_shell(class, it)).then_some(name)
}

pub(crate) fn is_shell(class: &Class, member: &Member) -> bool {
    class.file.attribute("org.aspectj.weaver.WeaverState").is_some()
        && class.file.methods.iter().any(|it| stem(it) == Some(member.name))
        && Method::decode(class, member).is_ok_and(|method| {
            let starts_advice =
                (0..method.lines.len()).filter_map(|label| method.member_at(label)).any(|callee| {
                    callee.name.strip_prefix(member.name).is_some_and(|rest| rest.starts_with(INFIX))
                        || callee.name.starts_with(b"ajc$around$")
                        || callee.name == b"linkClosureAndJoinPoint"
                });
            // It keeps the lines of its declaration and of its first statement.
            starts_advice
                && method.lines.chunk_by(|one, other| one == other).filter(|run| run[0] != 0).count() <= 2
        })
}

fn stem<'a>(member: &Member<'a>) -> Option<&'a [u8]> {
    let end = member.name.iter().rposition(|byte| !byte.is_ascii_digit())?;
    member.name[..=end].strip_suffix(INFIX)
}

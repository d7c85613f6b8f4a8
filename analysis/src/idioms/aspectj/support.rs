//! The methods, closures and static initialisers that set aspects and join points up.

use ducat_classfile::Member;
use ducat_classfile::opcode::*;

use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each};
use crate::{Class, Method};

pub(crate) fn is_closure(class: &Class) -> bool {
    class.file.super_name == b"org/aspectj/runtime/internal/AroundClosure"
}

pub(crate) fn is_support(member: &Member) -> bool {
    const WRITTEN: [&[u8]; 4] =
        [b"ajc$interMethod$", b"ajc$postInterConstructor$", b"ajc$if$", b"ajc$interFieldInit$"];
    member.attribute("org.aspectj.weaver.AjSynthetic").is_some()
        && member.attribute("org.aspectj.weaver.Advice").is_none()
        && !WRITTEN.iter().any(|prefix| member.name.starts_with(prefix))
}

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    if method.member.name != b"<clinit>" {
        return;
    }
    at_each(method, INVOKESTATIC, |mut code| {
        let start = code.at;
        code.attempt(|code| code.call("ajc$preClinit")).or_else(|| code.call("ajc$postClinit"))?;
        code.attempt(note_failure);
        code.op(RETURN);
        idioms.ignore(start..code.at);
        Some(())
    });
}

fn note_failure(code: &mut Cursor) -> Option<()> {
    code.ops(&[GOTO, ASTORE, ALOAD])?;
    code.field(PUTSTATIC).filter(|field| field.name == b"ajc$initFailureCause").map(drop)
}

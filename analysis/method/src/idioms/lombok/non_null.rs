//! `@NonNull`: a test of the parameter, known by the message that it throws.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each(method, IFNONNULL, |code| {
        let start = code.at.checked_sub(1)?;
        let mut code = Cursor::new(method, start);
        code.ops(&[ALOAD, IFNONNULL, NEW, DUP])?;
        code.string().filter(|message| message.ends_with(b" is marked non-null but is null"))?;
        code.ops(&[INVOKESPECIAL, ATHROW])?;
        idioms.detour(start..code.at);
        Some(())
    });
}

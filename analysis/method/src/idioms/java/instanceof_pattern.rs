//! `x instanceof T t` loads `x` again to cast it, though the source names it once.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each, require};

/// Java 16.
const FIRST_VERSION_WITH_PATTERNS: u16 = 60;

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    if method.class.file.major_version < FIRST_VERSION_WITH_PATTERNS {
        return;
    }
    at_each(method, INSTANCEOF, |mut code| {
        let test = code.at;
        let subject = Cursor::new(method, test.checked_sub(1)?).slot(ALOAD)?;
        let tested = code.class(INSTANCEOF)?;
        code.op(IFEQ)?;
        let reload = code.at;
        code.access(ALOAD, subject)?;
        code.class(CHECKCAST).filter(|&cast| cast == tested)?;
        code.op(ASTORE)?;
        // A cast that a person wrote is a statement, which starts a line.
        require(method.lines[reload] == method.lines[test] && method.lines[test] != 0)?;
        idioms.hide(reload);
        Some(())
    });
}

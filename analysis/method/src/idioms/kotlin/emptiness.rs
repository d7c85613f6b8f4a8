//! `isNullOrEmpty` and `isNullOrBlank`, whose two tests are inlined with the caller's line. The caller wrote one.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::edge::{Arm, Edge};
use crate::idioms::Idioms;
use crate::idioms::cursor::{at_each, require};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each(method, ASTORE, |mut code| {
        let receiver = code.temporary(ASTORE)?;
        code.access(ALOAD, receiver)?;
        let on_null = Edge::jump(code.at, code.jump(IFNULL)?);
        code.access(ALOAD, receiver)?;
        let is_by_length = code.call("length").is_some();
        require(is_by_length || code.call("isEmpty").is_some() || code.call("isBlank").is_some())?;
        let test = code.at;
        let filled = Edge::jump(test, code.jump(if is_by_length { IFNE } else { IFEQ })?);
        require(code.at == on_null.to)?;
        code.ops(&[ICONST_1, GOTO])?;
        require(code.at == filled.to && !idioms.is_ignored(test))?;
        code.op(ICONST_0)?;
        idioms.ignore(on_null.from..on_null.from + 1);
        idioms.select(on_null.from, test);
        let empty = Arm { target: on_null.to, edges: vec![Edge::fall_through(test), on_null] };
        idioms.replace_arms(test, vec![empty, filled.into()]);
        Some(())
    });
}

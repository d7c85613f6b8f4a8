//! `super(x)` or `this(x)` on values of unknown types: a switch picks the constructor as the program runs.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each, require};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each(method, INVOKESTATIC, |mut code| {
        code.call("selectConstructorAndTransformArguments")?;
        let start = code.at;
        while code
            .next_if(|instruction| instruction.is_load() || (DUP..=SWAP).contains(&instruction.opcode))
            .is_some()
        {}
        let mut default = Cursor::new(method, code.switch()?.default);
        require(default.at >= code.at)?;
        default.ops(&[NEW, DUP, LDC, INVOKESPECIAL, ATHROW])?;
        idioms.ignore(start..default.at);
        Some(())
    });
}

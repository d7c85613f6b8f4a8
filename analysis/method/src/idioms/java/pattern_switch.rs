//! A switch over patterns. It parks its selector, and starts again at a later case when a guard fails.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each, require};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each(method, INVOKEDYNAMIC, |mut code| {
        code.attempt(|code| code.call("typeSwitch")).or_else(|| code.call("enumSwitch"))?;
        let switch = code.at;
        code.switch()?;
        let parking = switch.checked_sub(6)?;
        let mut code = Cursor::new(method, parking);
        let selector = code.slot(ASTORE)?;
        code.op(ICONST_0)?;
        let first_case = code.slot(ISTORE)?;
        let restart = code.at;
        code.access(ALOAD, selector)?;
        code.access(ILOAD, first_case)?;
        idioms.hide(parking);
        idioms.hide(parking + 2);
        idioms.select(parking, switch);
        at_each(method, ISTORE, |store| {
            let start = store.at.checked_sub(1)?;
            let mut code = Cursor::new(method, start);
            code.int()?;
            code.access(ISTORE, first_case)?;
            require(code.jump(GOTO)? == restart)?;
            idioms.ignore(start..code.at);
            Some(())
        });
        Some(())
    });
}

//! A switch on a string, which parks its selector on the way to `hashCode`.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::cursor::at_each;
use crate::idioms::{Idioms, hash_switch};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each(method, DUP, |mut code| {
        code.op(DUP)?;
        let parking = code.at;
        code.temporary(ASTORE)?;
        code.call("hashCode").filter(|callee| callee.owner == b"java/lang/String")?;
        hash_switch::collapse(method, idioms, code.at, None)?;
        idioms.hide(parking);
        Some(())
    });
}

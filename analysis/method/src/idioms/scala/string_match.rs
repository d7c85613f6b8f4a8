//! A `match` on string literals, which switches on the hash and takes that of `null` to be 0.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::cursor::{at_each, require};
use crate::idioms::{Idioms, hash_switch};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each(method, IFNONNULL, |mut code| {
        let start = code.at;
        code.ops(&[IFNONNULL, ICONST_0])?;
        let switch = code.jump(GOTO)?;
        code.op(ALOAD)?;
        code.call("hashCode")?;
        require(code.at == switch)?;
        hash_switch::collapse(method, idioms, switch, None)?;
        idioms.detour(start..switch);
        Some(())
    });
}

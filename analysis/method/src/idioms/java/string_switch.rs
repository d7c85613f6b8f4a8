//! A switch on a string: one switch on its hash and a chain of `equals` find an index for a second
//! switch, which is the one that the source shows.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each, require};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each(method, ASTORE, |mut code| {
        let parking = code.at;
        let selector = code.temporary(ASTORE)?;
        code.op(ICONST_M1)?;
        let index = code.temporary(ISTORE)?;
        code.access(ALOAD, selector)?;
        code.call("hashCode").filter(|callee| callee.owner == b"java/lang/String")?;
        let lookup_end = code.switch()?.default;
        let mut second = Cursor::new(method, lookup_end);
        require(lookup_end >= code.at)?;
        second.access(ILOAD, index)?;
        second.switch()?;
        idioms.hide(parking);
        idioms.ignore(parking + 1..lookup_end);
        idioms.select(parking, lookup_end + 1);
        Some(())
    });
}

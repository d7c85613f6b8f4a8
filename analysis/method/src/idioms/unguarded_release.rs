//! Kotlin and Scala release a lock just outside the range of the handler that would release it.
//! A probe there would keep HotSpot from compiling the method.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each(method, MONITOREXIT, |code| {
        let start = code.at.checked_sub(1)?;
        Cursor::new(method, start).op(ALOAD)?;
        idioms.ignore(start..start + 2);
        idioms.releases.insert_range(start..start + 2);
        Some(())
    });
}

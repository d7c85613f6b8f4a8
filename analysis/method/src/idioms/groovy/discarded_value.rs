//! An assignment is an expression. As a statement, it may load its variable again only to drop the value.

use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    for opcode in [POP, POP2] {
        at_each(method, opcode, |code| {
            let load = code.at.checked_sub(1)?;
            Cursor::new(method, load).next_if(|instruction| instruction.is_load())?;
            idioms.hide(load);
            Some(())
        });
    }
}

//! Chains of `?.` and `?:`, whose tests all lead to one place on `null`.

use ducat_classfile::Label;
use ducat_classfile::opcode::*;

use crate::Method;
use crate::edge::Edge;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each, require};

/// A chain over several lines loads its start again after the test, going back a line to do so.
pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each(method, IFNULL, |code| {
        let test = code.at;
        let mut code = Cursor::new(method, test.checked_sub(1)?);
        let receiver = code.slot(ALOAD)?;
        code.op(IFNULL)?;
        code.access(ALOAD, receiver)?;
        require(method.lines[test + 1] < method.lines[test])?;
        idioms.hide(test + 1);
        Some(())
    });
}

/// A jump on whether a value is `null`.
pub(crate) struct NullTest {
    pub on_null: Edge,
    /// The instruction that gives the value, before any `dup` or temporary.
    pub tested: Label,
    /// Whether the value is on the stack or in a temporary, as in a link of a chain.
    is_unnamed: bool,
    /// Where `null` leads once it is off the stack.
    destination: Label,
}

impl NullTest {
    /// In code order.
    pub fn all(method: &Method) -> Vec<Self> {
        method.labels().filter_map(|label| Self::at(method, label)).collect()
    }

    fn at(method: &Method, test: Label) -> Option<Self> {
        let instruction = &method.instructions()[test];
        let on_null = match instruction.opcode {
            IFNULL => Edge::jump(test, instruction.jump_target()?),
            IFNONNULL => Edge::fall_through(test),
            _ => return None,
        };
        let mut tested = test.checked_sub(1)?;
        let is_copy = Cursor::new(method, tested).op(DUP).is_some();
        let is_unnamed = is_copy || Cursor::new(method, tested).temporary_load().is_some();
        tested = tested.checked_sub(usize::from(is_copy))?;
        let is_parked = |code: &mut Cursor| code.temporary(ASTORE).and_then(|slot| code.access(ALOAD, slot));
        if tested >= 2 && is_parked(&mut Cursor::new(method, tested - 1)).is_some() {
            tested -= 2;
        }
        let mut landing = Cursor::new(method, on_null.to);
        landing.op(POP);
        Some(Self { on_null, tested, is_unnamed, destination: landing.at })
    }

    /// Whether it is a later link of the chain that has `earlier`.
    pub fn follows(&self, earlier: &Self) -> bool {
        self.is_unnamed && earlier.on_null.from < self.on_null.from && earlier.destination == self.destination
    }
}

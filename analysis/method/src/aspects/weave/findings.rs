//! What the weaver has done to one method.

use std::collections::BTreeMap;
use std::ops::Range;

use ducat_classfile::{Instruction, Label};
use fixedbitset::FixedBitSet;

#[derive(Default)]
pub(crate) struct Weave {
    pub(super) added: FixedBitSet,
    pub(super) stand_ins: BTreeMap<Label, Instruction>,
    /// The stand-ins for moved instructions, with the lines that went with those.
    pub moved_lines: Vec<(Label, u16)>,
    /// The calls of constructors whose `new` the weaver has put after their arguments.
    pub(super) creations: Vec<Label>,
    pub constructor_copies: Vec<ConstructorCopy>,
    /// Where the weaver's own handlers start.
    pub(super) handlers: Vec<Label>,
}

#[derive(Debug, Clone)]
pub(crate) struct ConstructorCopy {
    /// The stores of the arguments, from the last to the first, and then that of the object.
    pub stores: Range<Label>,
    pub end: Label,
}

impl Weave {
    pub fn is_empty(&self) -> bool {
        self.added.is_clear() && self.stand_ins.is_empty()
    }

    pub fn is_added(&self, label: Label) -> bool {
        self.added.contains(label)
    }

    pub fn stand_in(&self, label: Label) -> Option<&Instruction> {
        self.stand_ins.get(&label)
    }

    /// Whether the constructor that is called here leaves its object on the stack, as if it made it too.
    pub fn creates(&self, label: Label) -> bool {
        self.creations.contains(&label)
    }

    pub fn is_in_copy(&self, label: Label) -> bool {
        self.constructor_copies.first().is_some_and(|copy| (copy.stores.start..copy.end).contains(&label))
    }

    pub fn is_handler(&self, label: Label) -> bool {
        self.handlers.contains(&label)
    }
}

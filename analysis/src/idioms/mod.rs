//! Recognises what compilers generate, so that users see only what they wrote.
//!
//! Each idiom has one recogniser in its own file. A recogniser that does not match changes nothing.

mod cursor;
mod generated;
mod java;
mod names;
mod partition;
mod protected;

pub(crate) use generated::{is_generated_class, is_generated_method};
pub(crate) use java::{enum_switch, field_initialisers};
pub(crate) use names::{field_name, local_name};
pub(crate) use partition::Partition;

use std::collections::BTreeMap;
use std::ops::Range;

use ducat_classfile::Label;
use fixedbitset::FixedBitSet;

use crate::Method;
use crate::flow::Arm;

/// What the recognisers found in one method.
pub(crate) struct Idioms {
    ignored: FixedBitSet,
    hidden: FixedBitSet,
    opaque: FixedBitSet,
    copies: Partition,
    arms: BTreeMap<Label, Vec<Arm>>,
    selectors: Vec<(Label, Label)>,
}

impl Idioms {
    pub fn of(method: &Method) -> Self {
        let count = method.instructions().len();
        let mut idioms = Self {
            ignored: FixedBitSet::with_capacity(count),
            hidden: FixedBitSet::with_capacity(count),
            opaque: FixedBitSet::with_capacity(count),
            copies: Partition::new(count),
            arms: BTreeMap::new(),
            selectors: Vec::new(),
        };
        java::RECOGNISERS.iter().for_each(|recognise| recognise(method, &mut idioms));
        idioms
    }

    /// These instructions are no line, branch or use.
    fn ignore(&mut self, labels: Range<Label>) {
        self.ignored.insert_range(labels);
    }

    /// This load is no use, or this store is to a temporary. Its line still counts.
    fn hide(&mut self, access: Label) {
        self.hidden.insert(access);
    }

    /// This store is to a temporary, and what it stores is no part of a test that reads the temporary.
    fn hide_opaquely(&mut self, store: Label) {
        self.hide(store);
        self.opaque.insert(store);
    }

    /// The `length` instructions at `one` and at `other` are copies of the same source.
    fn merge(&mut self, one: Label, other: Label, length: usize) {
        (0..length).for_each(|step| self.copies.join(one + step, other + step));
    }

    /// The decision at `at` has these outcomes, whatever its own edges are.
    fn replace_arms(&mut self, at: Label, arms: Vec<Arm>) {
        self.arms.insert(at, arms);
    }

    /// The operand of `taker` is what the decision at `decision` is about.
    fn select(&mut self, taker: Label, decision: Label) {
        self.selectors.push((taker, decision));
    }

    pub fn is_ignored(&self, label: Label) -> bool {
        self.ignored.contains(label)
    }

    pub fn is_hidden(&self, access: Label) -> bool {
        self.hidden.contains(access)
    }

    pub fn is_opaque(&self, store: Label) -> bool {
        self.opaque.contains(store)
    }

    /// The first of the instructions that are copies of this one.
    pub fn first_copy(&self, label: Label) -> Label {
        self.copies.first_of(label)
    }

    pub fn arms_of(&self, decision: Label) -> Option<&[Arm]> {
        self.arms.get(&decision).map(Vec::as_slice)
    }

    pub fn selectors(&self) -> impl Iterator<Item = (Label, Label)> {
        self.selectors.iter().copied()
    }
}

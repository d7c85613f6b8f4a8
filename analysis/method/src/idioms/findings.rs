//! What the recognisers of idioms find in a method, and the flow analysis then asks about.

use std::collections::BTreeMap;
use std::ops::Range;

use ducat_classfile::Label;
use fixedbitset::FixedBitSet;

use crate::Method;
use crate::edge::{Arm, Edge};
use crate::indices::{DefinitionIndex, LocationIndex};
use crate::partition::Partition;

pub(super) type Recogniser = fn(&Method, &mut Idioms);

/// What the recognisers found in one method.
pub(crate) struct Idioms {
    pub(super) ignored: FixedBitSet,
    pub(super) hidden: FixedBitSet,
    pub(super) opaque: FixedBitSet,
    copies: Partition,
    pub(super) arms: BTreeMap<Label, Vec<Arm>>,
    selectors: Vec<Selector>,
    /// The start of each detour, by its end.
    pub(super) detours: BTreeMap<Label, Label>,
    /// The points at which a coroutine may suspend, in code order.
    pub(super) suspensions: Vec<Suspension>,
    /// Stores that give a variable the value that it had before a suspension.
    pub(super) reloads: FixedBitSet,
    /// Instructions that release a lock, outside the handler that guards it.
    pub(super) releases: FixedBitSet,
    /// The loads of a temporary that stands for a variable, each with the slot of that variable.
    aliases: BTreeMap<Label, u16>,
    /// The instructions of a `finally` that runs as a lambda returns from its caller, each with that of the handler.
    stand_ins: BTreeMap<Label, Label>,
    /// The copies of `finally` that lack some of the handler's tests.
    pub(super) folded_copies: Vec<FoldedCopy>,
    /// Whether generated code passes the variables on, so that none is unused.
    pub hands_on_variables: bool,
}

impl Idioms {
    pub(super) fn none(count: usize) -> Self {
        Self {
            ignored: FixedBitSet::with_capacity(count),
            hidden: FixedBitSet::with_capacity(count),
            opaque: FixedBitSet::with_capacity(count),
            copies: Partition::new(count),
            arms: BTreeMap::new(),
            selectors: Vec::new(),
            detours: BTreeMap::new(),
            suspensions: Vec::new(),
            reloads: FixedBitSet::with_capacity(count),
            releases: FixedBitSet::with_capacity(count),
            aliases: BTreeMap::new(),
            stand_ins: BTreeMap::new(),
            folded_copies: Vec::new(),
            hands_on_variables: false,
        }
    }

    /// These instructions are no line, branch or use.
    pub(super) fn ignore(&mut self, labels: Range<Label>) {
        self.ignored.insert_range(labels);
    }

    /// This load is no use, or this store is to a temporary. Its line still counts.
    pub(super) fn hide(&mut self, access: Label) {
        self.hidden.insert(access);
    }

    /// This store is to a temporary, and what it stores is no part of a test that reads the temporary.
    pub(super) fn hide_opaquely(&mut self, store: Label) {
        self.hide(store);
        self.make_opaque(store);
    }

    /// This load reads a temporary that always equals the variable in `slot`.
    pub(super) fn read_instead(&mut self, load: Label, slot: u16) {
        self.aliases.insert(load, slot);
    }

    /// The operands of this instruction are no part of a test of its result.
    pub(super) fn make_opaque(&mut self, label: Label) {
        self.opaque.insert(label);
    }

    /// These instructions are ignored, and leave the stack as deep as it was. What follows them continues
    /// the block that precedes them.
    pub(super) fn detour(&mut self, labels: Range<Label>) {
        self.detours.insert(labels.end, labels.start);
        self.ignore(labels);
    }

    /// The `length` instructions at `one` and at `other` are copies of the same source.
    pub(super) fn merge(&mut self, one: Label, other: Label, length: usize) {
        for step in 0..length {
            self.copies.join(one + step, other + step);
        }
    }

    /// The declaration of the inline function has no instruction for `label`, but `original` sees the same values.
    pub(super) fn stand_in_for(&mut self, label: Label, original: Label) {
        self.stand_ins.insert(label, original);
    }

    /// The decision at `at` has these outcomes, whatever its own edges are.
    pub(super) fn replace_arms(&mut self, at: Label, arms: Vec<Arm>) {
        self.arms.insert(at, arms);
    }

    /// The operand of `taker` is what the decision at `decision` is about.
    pub(super) fn select(&mut self, taker: Label, decision: Label) {
        self.selectors.push(Selector { taker, decision });
    }

    pub fn is_ignored(&self, label: Label) -> bool {
        self.ignored.contains(label)
    }

    pub fn is_hidden(&self, access: Label) -> bool {
        self.hidden.contains(access)
    }

    /// The slot of the variable that a load of a temporary stands for.
    pub fn aliased_slot(&self, load: Label) -> Option<u16> {
        self.aliases.get(&load).copied()
    }

    pub fn is_opaque(&self, store: Label) -> bool {
        self.opaque.contains(store)
    }

    /// The first of the instructions that are copies of this one.
    pub fn first_copy(&self, label: Label) -> Label {
        self.copies.first_of(label)
    }

    /// The instruction that this one [stands in for](Self::stand_in_for).
    pub fn stood_in_for_by(&self, label: Label) -> Option<Label> {
        self.stand_ins.get(&label).copied()
    }

    /// For each copy of `finally` that lacks the handler's test at `decision`: its [`FoldedCopy::counterparts`].
    pub fn copies_without_test(&self, decision: Label) -> impl Iterator<Item = &BTreeMap<Label, Label>> {
        let lacks_it = move |copy: &&FoldedCopy| {
            copy.handler.contains(&decision) && !copy.counterparts.contains_key(&decision)
        };
        self.folded_copies.iter().filter(lacks_it).map(|copy| &copy.counterparts)
    }

    /// The start of the detour that ends just before `label`.
    pub fn detour_to(&self, label: Label) -> Option<Label> {
        self.detours.get(&label).copied()
    }

    pub fn suspensions(&self) -> &[Suspension] {
        &self.suspensions
    }

    pub fn resumes_at(&self, label: Label) -> bool {
        self.suspensions.binary_search_by_key(&label, |suspension| suspension.resumes_at).is_ok()
    }

    pub fn is_reload(&self, store: Label) -> bool {
        self.reloads.contains(store)
    }

    pub fn is_unguarded_release(&self, label: Label) -> bool {
        self.releases.contains(label)
    }

    pub fn arms_of(&self, decision: Label) -> Option<&[Arm]> {
        self.arms.get(&decision).map(Vec::as_slice)
    }

    pub fn selectors(&self) -> &[Selector] {
        &self.selectors
    }
}

/// A copy of `finally` that Kotlin has optimised otherwise than the handler's.
pub(super) struct FoldedCopy {
    /// The instructions of the handler's copy.
    pub handler: Range<Label>,
    /// This copy's instruction for each of those that it has.
    pub counterparts: BTreeMap<Label, Label>,
}

/// The operand of `taker` is what the decision at `decision` is about, though that tests something derived.
#[derive(Clone, Copy)]
pub(crate) struct Selector {
    pub taker: Label,
    pub decision: Label,
}

/// A point at which a coroutine may return to its caller, to be invoked again and go on.
#[derive(Debug, Clone)]
pub struct Suspension {
    /// The slot of the object that keeps the coroutine's state.
    pub continuation: u16,
    /// An instruction before the call that may suspend, with no definition between the two.
    pub before: Label,
    /// Taken when the call did not suspend.
    pub straight_on: Edge,
    /// Where a later invocation goes on.
    pub resumes_at: Label,
    /// Each location whose value outlives the suspension, with the definitions that can be its latest.
    pub carried: Vec<(LocationIndex, Vec<DefinitionIndex>)>,
}

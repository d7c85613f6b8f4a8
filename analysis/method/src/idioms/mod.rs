//! Recognises what compilers generate, so that users see only what they wrote.
//!
//! Each idiom has one recogniser in its own file. A recogniser that does not match changes nothing.

mod boxes;
mod cursor;
mod dead_ends;
mod detours;
mod ecj;
mod forwarders;
mod generated;
mod groovy;
mod hash_switch;
mod java;
mod kotlin;
mod lombok;
mod names;
mod partition;
mod prelude;
mod protected;
mod retested_condition;
mod scala;
mod unguarded_release;
mod woven;

pub(crate) use generated::{is_generated_class, is_generated_method};
pub(crate) use java::{enum_switch, field_initialisers};
pub(crate) use kotlin::names::is_inlined;
pub(crate) use kotlin::safe_call;
pub(crate) use names::{correct_names, field_name, local_name, static_name};
pub(crate) use partition::Partition;

use std::collections::BTreeMap;
use std::ops::Range;

use ducat_classfile::Label;
use fixedbitset::FixedBitSet;

use crate::aspects::Unwoven;
use crate::flow::{Arm, Suspension};
use crate::{Language, Method};

type Recogniser = fn(&Method, &mut Idioms);

/// What the recognisers found in one method.
pub(crate) struct Idioms {
    ignored: FixedBitSet,
    hidden: FixedBitSet,
    opaque: FixedBitSet,
    copies: Partition,
    arms: BTreeMap<Label, Vec<Arm>>,
    selectors: Vec<(Label, Label)>,
    /// The start of each detour, by its end.
    detours: BTreeMap<Label, Label>,
    /// In code order.
    suspensions: Vec<Suspension>,
    /// Stores that give a variable the value that it had before a suspension.
    reloads: FixedBitSet,
    /// Instructions that release a lock, outside the handler that guards it.
    releases: FixedBitSet,
    /// Whether generated code passes the variables on, so that none is unused.
    pub hands_on_variables: bool,
}

impl Idioms {
    pub fn of(method: &Method) -> Self {
        let mut idioms = match Unwoven::of(method) {
            Some(unwoven) => woven::carry_over(method, &unwoven, &Self::of_compiler(&unwoven.method)),
            None => Self::of_compiler(method),
        };
        woven::recognise(method, &mut idioms);
        idioms
    }

    fn none(count: usize) -> Self {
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
            hands_on_variables: false,
        }
    }

    fn of_compiler(method: &Method) -> Self {
        let mut idioms = Self::none(method.instructions().len());
        // javac's come last, since `finally` must not take the handlers of other idioms for its own.
        let families: &[&[Recogniser]] = match method.class.language {
            Language::Java => &[ecj::RECOGNISERS, lombok::RECOGNISERS, java::RECOGNISERS],
            Language::Kotlin => &[kotlin::RECOGNISERS, java::COMMON_RECOGNISERS],
            Language::Scala => &[scala::RECOGNISERS, java::COMMON_RECOGNISERS],
            Language::Groovy => &[groovy::RECOGNISERS, java::COMMON_RECOGNISERS],
        };
        for recognise in families.iter().copied().flatten() {
            recognise(method, &mut idioms);
        }
        detours::drop_shared(method, &mut idioms);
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
        self.make_opaque(store);
    }

    /// The operands of this instruction are no part of a test of its result.
    fn make_opaque(&mut self, label: Label) {
        self.opaque.insert(label);
    }

    /// These instructions are ignored, and leave the stack as deep as it was. What follows them continues
    /// the block that precedes them.
    fn detour(&mut self, labels: Range<Label>) {
        self.detours.insert(labels.end, labels.start);
        self.ignore(labels);
    }

    /// The `length` instructions at `one` and at `other` are copies of the same source.
    fn merge(&mut self, one: Label, other: Label, length: usize) {
        for step in 0..length {
            self.copies.join(one + step, other + step);
        }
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

    pub fn selectors(&self) -> impl Iterator<Item = (Label, Label)> {
        self.selectors.iter().copied()
    }
}

fn contains(name: &[u8], part: &str) -> bool {
    name.windows(part.len()).any(|window| window == part.as_bytes())
}

//! The state of the search for the weaver's instructions, and the steps that all its passes share.

use std::collections::BTreeMap;
use std::ops::Range;

use ducat_classfile::opcode::*;
use ducat_classfile::{Instruction, Label};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use super::expressions::Expressions;
use super::findings::Weave;
use crate::Method;

pub(super) struct Search<'m, 'a> {
    pub method: &'m Method<'a>,
    pub code: &'m [Instruction],
    pub expressions: Expressions,
    pub weave: Weave,
    /// The temporaries that hold a value of the source for a while, where others hold copies.
    pub parked: FxHashSet<u16>,
    /// The call that ends each dispatch of around advice, with the body that it leads to.
    pub dispatches: BTreeMap<Label, usize>,
}

impl<'m, 'a> Search<'m, 'a> {
    /// `None` if the code is malformed.
    pub fn new(method: &'m Method<'a>) -> Option<Self> {
        let code = method.instructions();
        Some(Self {
            method,
            code,
            expressions: Expressions::of(method)?,
            weave: Weave { added: FixedBitSet::with_capacity(code.len()), ..Weave::default() },
            parked: FxHashSet::default(),
            dispatches: BTreeMap::new(),
        })
    }

    pub fn constructs(&self, call: &Instruction) -> bool {
        let callee = call.constant_index().and_then(|index| self.method.class.file.pool.member(index).ok());
        callee.is_some_and(|callee| callee.name == b"<init>")
    }

    pub fn is_parameter(&self, slot: u16) -> bool {
        let mut stores = self.weave.constructor_copies.iter().flat_map(|copy| copy.stores.clone());
        slot < self.expressions.parameter_slots || stores.any(|at| self.code[at].slot() == Some(slot))
    }

    pub fn is_added(&self, label: Label) -> bool {
        self.weave.is_added(label)
    }

    pub fn add(&mut self, labels: Range<Label>) {
        self.weave.added.insert_range(labels);
    }

    /// Adds an instruction with all that computes its operands.
    pub fn absorb(&mut self, label: Label) {
        let start = self.expressions.start(label);
        // A constructor takes the copy of what `new` made.
        let creates = self.constructs(&self.code[label]) && self.opcode(start.wrapping_sub(1)) == Some(NEW);
        self.add(start - usize::from(creates)..label + 1);
    }

    pub fn stand_in(&mut self, label: Label, instruction: Instruction) {
        self.weave.added.remove(label);
        self.weave.stand_ins.insert(label, instruction);
    }

    pub fn opcode(&self, label: Label) -> Option<u8> {
        self.code.get(label).map(|instruction| instruction.opcode)
    }

    /// The first instruction from `label` on that is not known to be the weaver's, or the end.
    pub fn next_written(&self, label: Label) -> Label {
        (label..self.code.len()).find(|&at| !self.is_added(at)).unwrap_or(self.code.len())
    }

    /// The slot that an instruction loads or stores, unless it is a parameter or the source names it.
    pub fn temporary(&self, label: Label) -> Option<u16> {
        let slot = self.code.get(label).filter(|instruction| instruction.opcode != IINC)?.slot()?;
        let is_named = self.method.names.binary_search_by_key(&slot, |variable| variable.slot).is_ok();
        (!self.is_parameter(slot) && !is_named).then_some(slot)
    }
}

//! Tells the weaver's instructions in a method from those of its source.
//!
//! The search starts from what names the weaver's members, and spreads to the operands, temporaries, tests
//! and handlers that serve those. What is left is the code that the compiler made, in its order, except
//! that a *stand-in* has the place of each instruction that the weaver moved or replaced.

mod calls;
mod constructors;
mod exits;
mod expressions;
mod temporaries;

use std::collections::BTreeMap;
use std::ops::Range;

use ducat_classfile::opcode::*;
use ducat_classfile::{Instruction, Label};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use crate::Method;
pub(crate) use constructors::ConstructorCopy;
use expressions::Expressions;

#[derive(Default)]
pub(crate) struct Weave {
    added: FixedBitSet,
    stand_ins: BTreeMap<Label, Instruction>,
    /// The stand-ins for moved instructions, with the lines that went with those.
    pub moved_lines: Vec<(Label, u16)>,
    /// The calls of constructors whose `new` the weaver has put after their arguments.
    creations: Vec<Label>,
    pub constructor_copies: Vec<ConstructorCopy>,
    /// Where the weaver's own handlers start.
    handlers: Vec<Label>,
}

struct Search<'m, 'a> {
    method: &'m Method<'a>,
    code: &'m [Instruction],
    expressions: Expressions,
    weave: Weave,
    /// The temporaries that hold a value of the source for a while, where others hold copies.
    parked: FxHashSet<u16>,
    /// The call that ends each dispatch of around advice, with the body that it leads to.
    dispatches: BTreeMap<Label, usize>,
}

impl Weave {
    pub fn of(method: &Method) -> Self {
        let Some(expressions) = (!method.class.weaving.is_empty()).then(|| Expressions::of(method)).flatten()
        else {
            return Self::default();
        };
        let code = method.instructions();
        let weave = Self { added: FixedBitSet::with_capacity(code.len()), ..Self::default() };
        let (parked, dispatches) = Default::default();
        let mut search = Search { method, code, expressions, weave, parked, dispatches };
        search.find_constructor_copies();
        search.find_calls();
        search.find_tests();
        search.find_handlers();
        search.find_parked_operands();
        search.find_temporaries();
        search.place_moved_instructions();
        search.find_returns();
        search.find_set_up();
        search.weave
    }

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

impl Search<'_, '_> {
    fn is_added(&self, label: Label) -> bool {
        self.weave.is_added(label)
    }

    fn add(&mut self, labels: Range<Label>) {
        self.weave.added.insert_range(labels);
    }

    /// Adds an instruction with all that computes its operands.
    fn absorb(&mut self, label: Label) {
        let start = self.expressions.start(label);
        // A constructor takes the copy of what `new` made.
        let creates = self.constructs(&self.code[label]) && self.opcode(start.wrapping_sub(1)) == Some(NEW);
        self.add(start - usize::from(creates)..label + 1);
    }

    fn stand_in(&mut self, label: Label, instruction: Instruction) {
        self.weave.added.remove(label);
        self.weave.stand_ins.insert(label, instruction);
    }

    fn opcode(&self, label: Label) -> Option<u8> {
        self.code.get(label).map(|instruction| instruction.opcode)
    }

    /// The first instruction from `label` on that is not known to be the weaver's, or the end.
    fn next_written(&self, label: Label) -> Label {
        (label..self.code.len()).find(|&it| !self.is_added(it)).unwrap_or(self.code.len())
    }

    /// The slot that an instruction loads or stores, unless it is a parameter or the source names it.
    fn temporary(&self, label: Label) -> Option<u16> {
        let slot = self.code.get(label).filter(|it| it.opcode != IINC)?.slot()?;
        let is_named = self.method.names.binary_search_by_key(&slot, |it| it.slot).is_ok();
        (!self.is_parameter(slot) && !is_named).then_some(slot)
    }
}

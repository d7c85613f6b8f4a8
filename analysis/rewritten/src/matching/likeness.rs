//! Says which instruction of a rewritten method can stand for which of the original.
//!
//! Rewriters renumber constants and locals, and move the targets of jumps, so none of those numbers count.

use std::collections::BTreeMap;

use ducat_classfile::opcode::*;
use ducat_classfile::stack::{Effect, OperandStack};
use ducat_classfile::{Canonical, ClassFile, Code, Instruction, Label, MemberRef, Operand};
use rustc_hash::FxHashMap;

/// How an instruction stands for an original one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Likeness {
    Same,
    /// The same, on a local that has another slot.
    Renumbered,
    /// The opposite test.
    Inverted,
    /// A call in place of a call or a field access, with the same operands. Or a jump in place of a return.
    Substitute,
    /// A `nop` in place of a `new` or its `dup`, which the rewriter has moved next to the constructor's call.
    Blanked,
}

/// Numbers the constants of both classes, so that equal ones get the same number.
pub(super) struct Constants<'c, 'a> {
    pub original: &'c ClassFile<'a>,
    pub rewritten: &'c ClassFile<'a>,
    writers: [Canonical<'c, 'a>; 2],
    by_index: [FxHashMap<u16, usize>; 2],
    by_value: FxHashMap<Vec<u8>, usize>,
}

/// The code of a method, with what is compared of each instruction.
struct Side<'s, 'a> {
    class: &'s ClassFile<'a>,
    code: &'s Code<'a>,
    lines: Vec<u16>,
    /// The number of each instruction's constant, if it has one.
    constants: Vec<Option<usize>>,
    /// For each instruction, the one that takes its result, if that comes before the next jump.
    consumers: Vec<Option<Label>>,
    /// For each instruction, the name of its local, if it has one and the class file says.
    names: Vec<Option<&'a [u8]>>,
}

pub(super) struct Comparison<'s, 'a> {
    original: Side<'s, 'a>,
    rewritten: Side<'s, 'a>,
    /// A rewriter may drop the lines altogether.
    compares_lines: bool,
    compares_names: bool,
    /// Whether a jump may stand for a return, as where a tool has added code to the end of the method.
    pub lets_jumps_return: bool,
    /// Where the original's locals are thought to be. Empty for a first attempt.
    pub expected_slots: BTreeMap<u16, u16>,
}

impl<'c, 'a> Constants<'c, 'a> {
    pub fn of(original: &'c ClassFile<'a>, rewritten: &'c ClassFile<'a>) -> Self {
        let writers = [Canonical::of(original), Canonical::of(rewritten)];
        Self { original, rewritten, writers, by_index: Default::default(), by_value: FxHashMap::default() }
    }

    /// `side` is 0 for the original. `None` for a damaged constant.
    fn number(&mut self, side: usize, index: u16) -> Option<usize> {
        if let Some(&known) = self.by_index[side].get(&index) {
            return Some(known);
        }
        let value = self.writers[side].constant_at(index).ok()?.to_vec();
        let next = self.by_value.len();
        let number = *self.by_value.entry(value).or_insert(next);
        self.by_index[side].insert(index, number);
        Some(number)
    }

    fn numbers_in(&mut self, side: usize, code: &Code) -> Vec<Option<usize>> {
        let number_of = |instruction: &Instruction| match instruction.operand {
            Operand::Constant(index) | Operand::MultiArray { class: index, .. } => self.number(side, index),
            _ => None,
        };
        code.instructions.iter().map(number_of).collect()
    }
}

impl<'s, 'a> Comparison<'s, 'a> {
    pub fn of<'c: 's>(
        original: &'s Code<'a>,
        rewritten: &'s Code<'a>,
        constants: &mut Constants<'c, 'a>,
    ) -> Self {
        let classes = [constants.original, constants.rewritten];
        let mut side = |number: usize, code: &'s Code<'a>| Side {
            class: classes[number],
            code,
            lines: code.lines(),
            constants: constants.numbers_in(number, code),
            consumers: consumers(classes[number], code),
            names: names_of_locals(classes[number], code),
        };
        let (original, rewritten) = (side(0, original), side(1, rewritten));
        let compares_lines = rewritten.lines.iter().any(|&line| line != 0);
        let compares_names = rewritten.names.iter().any(Option::is_some);
        Self {
            original,
            rewritten,
            compares_lines,
            compares_names,
            lets_jumps_return: false,
            expected_slots: BTreeMap::new(),
        }
    }

    /// How the rewritten instruction at `other` can stand for the original one at `label`, if it can.
    pub fn likeness(&self, label: Label, other: Label) -> Option<Likeness> {
        let line = self.original.lines[label];
        if self.compares_lines && line != 0 && line != self.rewritten.lines[other] {
            return None;
        }
        let instruction = &self.original.code.instructions[label];
        let candidate = &self.rewritten.code.instructions[other];
        if instruction.opcode == candidate.opcode
            && self.original.constants[label] == self.rewritten.constants[other]
        {
            return likeness_of_operands(&instruction.operand, &candidate.operand);
        }
        match (instruction.opcode, candidate.opcode) {
            (test, inverse) if instruction.is_conditional_jump() && inverse == opposite(test) => {
                Some(Likeness::Inverted)
            }
            (IRETURN..=RETURN, GOTO) if self.lets_jumps_return => Some(Likeness::Substitute),
            (GETSTATIC..=INVOKEINTERFACE, INVOKEVIRTUAL..=INVOKEINTERFACE) => {
                self.is_substitute(label, other).then_some(Likeness::Substitute)
            }
            (NEW, NOP) => Some(Likeness::Blanked),
            (DUP, NOP) if label > 0 && self.original.code.instructions[label - 1].opcode == NEW => {
                Some(Likeness::Blanked)
            }
            _ => None,
        }
    }

    /// Whether an original instruction has a result that is used before the next jump.
    pub fn has_consumer(&self, label: Label) -> bool {
        self.original.consumers[label].is_some()
    }

    /// Whether the results of two instructions go to instructions that are alike too, or both to none.
    pub fn have_like_consumers(&self, label: Label, other: Label) -> bool {
        match (self.original.consumers[label], self.rewritten.consumers[other]) {
            (Some(consumer), Some(other)) => self.likeness(consumer, other).is_some(),
            (consumer, other) => consumer == other,
        }
    }

    /// Whether two instructions that are alike are on the same variable, as far as anything tells.
    pub fn have_same_variable(&self, label: Label, other: Label) -> bool {
        let slots = [(&self.original, label), (&self.rewritten, other)]
            .map(|(side, at)| side.code.instructions[at].slot());
        let [Some(slot), Some(other_slot)] = slots else { return true };
        match self.original.names[label] {
            Some(name) if self.compares_names => self.rewritten.names[other] == Some(name),
            _ => self.expected_slots.get(&slot).is_none_or(|&expected| expected == other_slot),
        }
    }

    /// Whether a call takes and leaves what the original instruction does, and is named after its member, as `getTotal`
    /// is after `total`.
    fn is_substitute(&self, label: Label, other: Label) -> bool {
        let (Some(member), Some(called)) = (self.original.member(label), self.rewritten.member(other)) else {
            return false;
        };
        let mut parts = called.name.windows(member.name.len().max(1));
        parts.any(|part| part.eq_ignore_ascii_case(member.name))
            && (member.name == b"<init>") == (called.name == b"<init>")
            && self.original.effect(label) == self.rewritten.effect(other)
    }
}

impl<'a> Side<'_, 'a> {
    fn member(&self, label: Label) -> Option<MemberRef<'a>> {
        self.class.pool.member(self.code.instructions[label].constant_index()?).ok()
    }

    fn effect(&self, label: Label) -> Option<Effect> {
        Effect::of(&self.code.instructions[label], &self.class.pool).ok()
    }
}

fn names_of_locals<'a>(class: &ClassFile<'a>, code: &Code<'a>) -> Vec<Option<&'a [u8]>> {
    let mut names = vec![None; code.instructions.len()];
    for variable in code.local_variables(class) {
        // A range starts after the first store.
        let labels = variable.range.start.saturating_sub(1)..variable.range.end;
        for (name, instruction) in names[labels.clone()].iter_mut().zip(&code.instructions[labels]) {
            if instruction.slot() == Some(variable.slot) {
                *name = Some(variable.name);
            }
        }
    }
    names
}

/// For each instruction, the one that takes its result, if that comes before the next jump.
pub(super) fn consumers(class: &ClassFile, code: &Code) -> Vec<Option<Label>> {
    let mut consumers = vec![None; code.instructions.len()];
    let mut producers: OperandStack<Option<Label>> = OperandStack::default();
    for (label, instruction) in code.instructions.iter().enumerate() {
        let Ok(effect) = Effect::of(instruction, &class.pool) else { continue };
        for &producer in producers.operands_or(effect.needs(), None).iter().flatten() {
            consumers[producer] = consumers[producer].or(Some(label));
        }
        producers.apply(effect, Some(label));
        if instruction.ends_block() {
            producers = OperandStack::default();
        }
    }
    consumers
}

/// For two instructions with the same opcode and constant.
fn likeness_of_operands(original: &Operand, rewritten: &Operand) -> Option<Likeness> {
    let by_slots = |slot, other| if slot == other { Likeness::Same } else { Likeness::Renumbered };
    let is_same = match (original, rewritten) {
        (Operand::Local(slot), Operand::Local(other)) => return Some(by_slots(slot, other)),
        (Operand::Increment { slot, by }, Operand::Increment { slot: other, by: other_by }) => {
            return (by == other_by).then(|| by_slots(slot, other));
        }
        (Operand::Switch(switch), Operand::Switch(other)) => {
            switch.cases.iter().map(|(key, _)| key).eq(other.cases.iter().map(|(key, _)| key))
        }
        (Operand::MultiArray { dimensions, .. }, Operand::MultiArray { dimensions: other, .. }) => {
            dimensions == other
        }
        (Operand::Int(value), Operand::Int(other)) => value == other,
        _ => true,
    };
    is_same.then_some(Likeness::Same)
}

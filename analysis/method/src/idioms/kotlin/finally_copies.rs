//! Kotlin optimises each copy of a `finally` block by itself, so the copies need not have the same instructions.
//!
//! An instruction is therefore known as, say, the second of three loads of `x` on its line. Where a copy has lost one
//! of the three, none of them is merged.
//!
//! ```kotlin
//! try {
//!     reader = open()
//! } finally {
//!     reader?.close()    // only the handler's copy tests for null, and all have the call
//! }
//! ```

use std::collections::BTreeMap;
use std::ops::Range;

use ducat_classfile::Label;
use ducat_classfile::opcode::{DUP, GOTO, INVOKEDYNAMIC, NOP};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::findings::FoldedCopy;
use crate::inlining::Owner;

/// What an instruction keeps in every copy. Slots and jump targets differ.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Shape<'a> {
    opcode: u8,
    constant: Option<u16>,
    number: Option<i32>,
    variable: Option<&'a [u8]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Kind<'a> {
    line: u16,
    shape: Shape<'a>,
    /// For a decision, the instruction that gives its operand.
    tested: Option<Shape<'a>>,
}

/// The handler's copy of a `finally` block.
pub(crate) struct Finally<'m, 'a> {
    method: &'m Method<'a>,
    handler: Label,
    owner: Owner,
    lines: FxHashSet<u16>,
    /// For each kind of instruction and each number of them that a copy has had: those of the first such copy.
    known: FxHashMap<(Kind<'a>, usize), Vec<Label>>,
    body: Range<Label>,
}

impl<'m, 'a> Finally<'m, 'a> {
    pub fn new(method: &'m Method<'a>, idioms: &Idioms, handler: Label, body: Range<Label>) -> Self {
        let owner = method.inlined.owner(handler);
        let mut finally =
            Self { method, handler, owner, lines: FxHashSet::default(), known: FxHashMap::default(), body };
        for (kind, labels) in finally.by_kind(idioms, finally.body.clone()) {
            finally.lines.insert(kind.line);
            finally.known.insert((kind, labels.len()), labels);
        }
        finally
    }

    /// Where the copy that starts at `start` ends, by its lines. It is `start` if there is none.
    pub fn end_of_copy(&self, idioms: &Idioms, start: Label) -> Label {
        let method = self.method;
        let ranges = || method.code.handlers.iter().filter(|entry| entry.target == self.handler);
        let is_outside =
            |&label: &Label| label != self.handler && !ranges().any(|entry| entry.range.contains(&label));
        let written = (start..method.labels().end)
            .take_while(is_outside)
            .filter(|&label| self.is_written(idioms, label));
        let Some(last) =
            written.take_while(|&label| self.lines.contains(&method.line_in_owner(label))).last()
        else {
            return start;
        };
        let jumps_on = method.instructions()[last].opcode == GOTO
            && method.instructions()[last].jump_target().is_some_and(|to| !(start..=last).contains(&to));
        if jumps_on { last } else { last + 1 }
    }

    /// Merges what a copy has in common with the handler's and with earlier ones.
    pub fn merge(&mut self, idioms: &mut Idioms, copy: Range<Label>) {
        // A lambda's `return` leaves the copy of an inline function by a way that its declaration lacks.
        let follows_lambda = matches!(self.owner, Owner::Copy(_))
            && copy.start > 0
            && self.method.inlined.owner(copy.start - 1) != self.owner;
        let mut counterparts = BTreeMap::new();
        for (kind, labels) in self.by_kind(idioms, copy) {
            let originals = self.known.entry((kind, labels.len())).or_insert_with(|| labels.clone());
            for (&original, label) in originals.iter().zip(labels) {
                idioms.merge(original, label, 1);
                if self.body.contains(&original) {
                    counterparts.insert(original, label);
                }
            }
        }
        if follows_lambda {
            for (&original, &label) in &counterparts {
                idioms.stand_in_for(label, original);
            }
        }
        let is_lost = |label: Label| {
            self.method.instructions()[label].is_decision()
                && self.is_written(idioms, label)
                && !counterparts.contains_key(&label)
        };
        if self.body.clone().any(is_lost) {
            idioms.folded_copies.push(FoldedCopy { handler: self.body.clone(), counterparts });
        }
    }

    fn is_written(&self, idioms: &Idioms, label: Label) -> bool {
        !idioms.is_ignored(label)
            && self.method.inlined.owner(label) == self.owner
            && self.method.instructions()[label].opcode != NOP
    }

    fn by_kind(&self, idioms: &Idioms, labels: Range<Label>) -> FxHashMap<Kind<'a>, Vec<Label>> {
        let method = self.method;
        let instructions = method.instructions();
        let mut by_kind = FxHashMap::<_, Vec<_>>::default();
        for label in labels.filter(|&label| self.is_written(idioms, label)) {
            let operand = (0..label).rfind(|&earlier| instructions[earlier].opcode != DUP);
            let tested = if instructions[label].is_decision() { operand } else { None };
            let kind = Kind {
                line: method.line_in_owner(label),
                shape: Shape::at(method, label),
                tested: tested.map(|operand| Shape::at(method, operand)),
            };
            by_kind.entry(kind).or_default().push(label);
        }
        by_kind
    }
}

impl<'a> Shape<'a> {
    fn at(method: &Method<'a>, label: Label) -> Self {
        let instruction = &method.instructions()[label];
        let variable = match instruction.slot() {
            Some(_) if instruction.is_store() => method.name_stored(label),
            Some(slot) => method.name_of(slot, label),
            None => None,
        };
        // Each copy of a lambda or a string template may have a call site of its own.
        let constant = if instruction.opcode == INVOKEDYNAMIC { None } else { instruction.constant_index() };
        Self { opcode: instruction.opcode, constant, number: instruction.small_int(), variable }
    }
}

//! Lays out original and inserted code, widening jumps until all of them reach.
//!
//! ```text
//! start:    goto landing         only with a copy or trampolines, if the code above falls through
//!           copy of a loop       if this is its head
//!           trampolines          each but the last ends in `goto landing`
//! landing:  gate to the copy     where the other jumps, handlers and the frame point
//!           code before it
//! itself:   the instruction      where `Uninitialized` types and type annotations point
//!           fall-through code
//! ```
//!
//! In a method without frames, trampolines follow their jump instead. The JVM infers the types of such a
//! method in code order, and may load a class to merge two of them. Another order could load a class that
//! the program does without.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;

use super::copies::LoopCopy;
use super::{Patch, Place};
use crate::bytes::Put;
use crate::opcode::*;
use crate::{Code, Error, Label, Operand, Result, Switch};
use Destination::*;

#[derive(Debug, Clone, Copy)]
pub(super) struct Trampoline {
    pub to: Label,
    pub from: Label,
    pub offset: u16,
}

/// The new bytecode, and where each original instruction is in it.
#[derive(Default)]
pub(super) struct Layout {
    pub bytecode: Vec<u8>,
    /// Has a last entry for the end of the code.
    pub start: Vec<u16>,
    pub landing: Vec<u16>,
    pub itself: Vec<u16>,
    /// Sorted by target, then source.
    pub trampolines: Vec<Trampoline>,
    /// Places that come straight after a conditional jump, and that new jumps lead to.
    pub after_tests: Vec<(Label, u16)>,
    pub copies: Vec<LoopCopy>,
    /// Where each of the patch's unwinders starts. They follow the last instruction.
    pub unwinders: Vec<u16>,
    fixups: Vec<Fixup>,
}

/// A distance to fill in once every position is known.
struct Fixup {
    position: usize,
    base: usize,
    to: Destination,
    wide: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Destination {
    /// Where an original jump leads, which is its trampoline if it has one.
    Edge {
        from: Label,
        to: Label,
    },
    Landing(Label),
    /// Where an original conditional jump goes on if it is not taken.
    AfterTest(Label),
    Offset(u16),
}

/// The conditional jump that is taken when this one is not.
pub(super) fn opposite(opcode: u8) -> u8 {
    if opcode >= IFNULL { opcode ^ 1 } else { ((opcode - IFEQ) ^ 1) + IFEQ }
}

impl Layout {
    pub fn of(code: &Code, patch: &Patch) -> Result<Self> {
        let mut widened = FixedBitSet::with_capacity(code.instructions.len());
        loop {
            let mut layout = Self::default();
            layout.emit(code, patch, &widened)?;
            if layout.resolve(&mut widened)? {
                return Ok(layout);
            }
        }
    }

    /// Offsets wrap in code that is too large, which `emit` refuses before they are used.
    pub fn here(&self) -> u16 {
        self.bytecode.len() as u16
    }

    fn emit(&mut self, code: &Code, patch: &Patch, widened: &FixedBitSet) -> Result<()> {
        // Each kind of place is in code order in the patch.
        let from = |first: Place| patch.insertions.range(first..).peekable();
        let has_frames = code.has_frames();
        let mut jumps = from(if has_frames { Place::Jump { to: 0, from: 0 } } else { Place::Before(0) });
        let mut befores = from(Place::Before(0));
        let mut fall_throughs = from(Place::FallThrough(0));
        if let Some(entry) = patch.insertions.get(&Place::Entry) {
            self.bytecode.extend_from_slice(&entry.bytes);
        }
        let mut falls_in = true;
        for (label, instruction) in code.instructions.iter().enumerate() {
            self.start.push(self.here());
            let copy = patch.circuits.get(&label).map(|circuit| {
                if std::mem::take(&mut falls_in) {
                    self.jump(GOTO, Landing(label));
                }
                (&circuit.gate, self.copy_loop(code, patch, circuit, widened))
            });
            while let Some((&Place::Jump { to, from }, insertion)) =
                jumps.next_if(|(place, _)| matches!(place, Place::Jump { to, .. } if *to == label))
            {
                if falls_in {
                    self.jump(GOTO, Landing(label));
                }
                self.trampolines.push(Trampoline { to, from, offset: self.here() });
                self.bytecode.extend_from_slice(&insertion.bytes);
                falls_in = true;
            }
            self.landing.push(self.here());
            if let Some((gate, copy)) = copy {
                self.bytecode.extend_from_slice(gate);
                self.jump(IFEQ, Offset(copy));
            }
            if let Some((_, insertion)) = befores.next_if(|(place, _)| **place == Place::Before(label)) {
                self.bytecode.extend_from_slice(&insertion.bytes);
            }
            self.itself.push(self.here());
            self.instruction(code, label, widened.contains(label));
            if let Some((_, insertion)) =
                fall_throughs.next_if(|(place, _)| **place == Place::FallThrough(label))
            {
                self.bytecode.extend_from_slice(&insertion.bytes);
            }
            falls_in = instruction.falls_through();
            if !has_frames {
                self.trampolines_after(code, patch, label);
            }
        }
        self.start.push(self.here());
        for unwinder in &patch.unwinders {
            self.unwinders.push(self.here());
            self.bytecode.extend(unwinder.insertion.bytes.iter().chain(&[ATHROW]));
        }
        self.trampolines.sort_unstable_by_key(|edge| (edge.to, edge.from));
        if self.bytecode.len() > 0xFFFF { Err(Error::CodeTooLarge) } else { Ok(()) }
    }

    fn trampolines_after(&mut self, code: &Code, patch: &Patch, from: Label) {
        let instruction = &code.instructions[from];
        let mut falls_in = instruction.falls_through() && from + 1 < code.instructions.len();
        for to in instruction.targets().collect::<BTreeSet<_>>() {
            let Some(insertion) = patch.insertions.get(&Place::Jump { to, from }) else { continue };
            if std::mem::take(&mut falls_in) {
                self.jump(GOTO, Landing(from + 1));
            }
            self.trampolines.push(Trampoline { to, from, offset: self.here() });
            self.bytecode.extend_from_slice(&insertion.bytes);
            self.jump(GOTO_W, Landing(to));
        }
    }

    pub fn instruction(&mut self, code: &Code, label: Label, widened: bool) {
        let instruction = &code.instructions[label];
        let encoded = code.encoded(label);
        let opcode = instruction.opcode;
        let edge = |to| Edge { from: label, to };
        match &instruction.operand {
            Operand::Switch(switch) => self.switch(opcode, label, switch),
            &Operand::Jump(to) if !widened && encoded.len() == 3 => self.jump(opcode, edge(to)),
            &Operand::Jump(to) if instruction.is_conditional_jump() => {
                self.bytecode.extend([opposite(opcode), 0, 8]);
                self.jump(GOTO_W, edge(to));
                self.after_tests.push((label, self.here()));
            }
            &Operand::Jump(to) => self.jump(if opcode == JSR { JSR_W } else { GOTO_W }, edge(to)),
            _ => self.bytecode.extend_from_slice(encoded),
        }
    }

    pub fn jump(&mut self, opcode: u8, to: Destination) {
        let base = self.bytecode.len();
        self.bytecode.push(opcode);
        self.distance(base, to, matches!(opcode, GOTO_W | JSR_W));
    }

    fn distance(&mut self, base: usize, to: Destination, wide: bool) {
        let position = self.bytecode.len();
        self.fixups.push(Fixup { position, base, to, wide });
        self.bytecode.resize(position + if wide { 4 } else { 2 }, 0);
    }

    fn switch(&mut self, opcode: u8, label: Label, switch: &Switch) {
        let base = self.bytecode.len();
        self.bytecode.push(opcode);
        self.bytecode.resize(self.bytecode.len().next_multiple_of(4), 0);
        self.distance(base, Edge { from: label, to: switch.default }, true);
        if opcode == TABLESWITCH {
            let low = switch.cases.first().map_or(0, |&(key, _)| key) as u32;
            self.bytecode.put_u32(low);
            self.bytecode.put_u32(low.wrapping_add(switch.cases.len() as u32).wrapping_sub(1));
        } else {
            self.bytecode.put_u32(switch.cases.len() as u32);
        }
        for &(key, to) in &switch.cases {
            if opcode == LOOKUPSWITCH {
                self.bytecode.put_u32(key as u32);
            }
            self.distance(base, Edge { from: label, to }, true);
        }
    }

    /// Fills in the distances. Returns false, with more jumps marked in `widened`, if some do not fit.
    fn resolve(&mut self, widened: &mut FixedBitSet) -> Result<bool> {
        let mut too_far = Vec::new();
        for &Fixup { position, base, to, wide } in &self.fixups {
            let destination = match to {
                Edge { from, to } => {
                    let found = self.trampolines.binary_search_by_key(&(to, from), |it| (it.to, it.from));
                    found.map_or(self.landing[to], |index| self.trampolines[index].offset)
                }
                Landing(to) => self.landing[to],
                AfterTest(test) => {
                    let offset = self.itself[test] + if widened.contains(test) { 8 } else { 3 };
                    self.after_tests.push((test, offset));
                    offset
                }
                Offset(offset) => offset,
            };
            let distance = i32::from(destination) - base as i32;
            if wide {
                self.bytecode[position..position + 4].copy_from_slice(&distance.to_be_bytes());
            } else if let Ok(distance) = i16::try_from(distance) {
                self.bytecode[position..position + 2].copy_from_slice(&distance.to_be_bytes());
            } else if let Edge { from, .. } = to {
                too_far.push(from);
            } else {
                return Err(Error::CodeTooLarge);
            }
        }
        widened.extend(too_far.iter().copied());
        Ok(too_far.is_empty())
    }
}

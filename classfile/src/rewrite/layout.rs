//! Lays out original and inserted code, widening jumps until all of them reach.
//!
//! ```text
//! start:    goto landing         only with trampolines, if the code above falls through
//!           trampolines          each but the last ends in `goto landing`
//! landing:  code before it       where the other jumps, handlers and the frame point
//! itself:   the instruction      where `Uninitialized` types and type annotations point
//!           fall-through code
//! ```
//!
//! In a method without frames, trampolines follow their jump instead. The JVM infers the types of such a
//! method in code order, and may load a class to merge two of them. Another order could load a class that
//! the program does without.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;

use super::{Patch, Place};
use crate::bytes::Put;
use crate::opcode::*;
use crate::{Attribute, Code, Error, Label, Operand, Result, Switch};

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
    /// Conditional jumps that became an inverted test over a `goto_w`, and where that test lands.
    pub inverted: Vec<(Label, u16)>,
    fixups: Vec<Fixup>,
}

/// A distance to fill in once every position is known.
struct Fixup {
    position: usize,
    base: usize,
    /// The original jump, or `None` for one that passes over or ends a trampoline.
    from: Option<Label>,
    to: Label,
    wide: bool,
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
    fn here(&self) -> u16 {
        self.bytecode.len() as u16
    }

    fn emit(&mut self, code: &Code, patch: &Patch, widened: &FixedBitSet) -> Result<()> {
        // Each kind of place is in code order in the patch.
        let from = |first: Place| patch.insertions.range(first..).peekable();
        let has_frames = Attribute::find(&code.attributes, "StackMapTable").is_some();
        let mut jumps = from(if has_frames { Place::Jump { to: 0, from: 0 } } else { Place::Before(0) });
        let (mut befores, mut fall_throughs) = (from(Place::Before(0)), from(Place::FallThrough(0)));
        if let Some(entry) = patch.insertions.get(&Place::Entry) {
            self.bytecode.extend_from_slice(&entry.bytes);
        }
        let mut falls_in = true;
        for (label, instruction) in code.instructions.iter().enumerate() {
            self.start.push(self.here());
            while let Some((&Place::Jump { to, from }, insertion)) =
                jumps.next_if(|(place, _)| matches!(place, Place::Jump { to, .. } if *to == label))
            {
                if falls_in {
                    self.jump(GOTO, None, label, false);
                }
                self.trampolines.push(Trampoline { to, from, offset: self.here() });
                self.bytecode.extend_from_slice(&insertion.bytes);
                falls_in = true;
            }
            self.landing.push(self.here());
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
        self.trampolines.sort_unstable_by_key(|edge| (edge.to, edge.from));
        if self.bytecode.len() > 0xFFFF { Err(Error::CodeTooLarge) } else { Ok(()) }
    }

    fn trampolines_after(&mut self, code: &Code, patch: &Patch, from: Label) {
        let instruction = &code.instructions[from];
        let mut falls_in = instruction.falls_through() && from + 1 < code.instructions.len();
        for to in instruction.targets().collect::<BTreeSet<_>>() {
            let Some(insertion) = patch.insertions.get(&Place::Jump { to, from }) else { continue };
            if std::mem::take(&mut falls_in) {
                self.jump(GOTO, None, from + 1, false);
            }
            self.trampolines.push(Trampoline { to, from, offset: self.here() });
            self.bytecode.extend_from_slice(&insertion.bytes);
            self.jump(GOTO_W, None, to, true);
        }
    }

    fn instruction(&mut self, code: &Code, label: Label, widened: bool) {
        let (instruction, encoded) = (&code.instructions[label], code.encoded(label));
        let opcode = instruction.opcode;
        match &instruction.operand {
            Operand::Switch(switch) => self.switch(opcode, label, switch),
            &Operand::Jump(to) if !widened && encoded.len() == 3 => self.jump(opcode, Some(label), to, false),
            &Operand::Jump(to) if instruction.is_conditional_jump() => {
                let opposite = if opcode >= IFNULL { opcode ^ 1 } else { ((opcode - IFEQ) ^ 1) + IFEQ };
                self.bytecode.extend([opposite, 0, 8]);
                self.jump(GOTO_W, Some(label), to, true);
                self.inverted.push((label, self.here()));
            }
            &Operand::Jump(to) => {
                self.jump(if opcode == JSR { JSR_W } else { GOTO_W }, Some(label), to, true)
            }
            _ => self.bytecode.extend_from_slice(encoded),
        }
    }

    fn jump(&mut self, opcode: u8, from: Option<Label>, to: Label, wide: bool) {
        let base = self.bytecode.len();
        self.bytecode.push(opcode);
        self.distance(base, from, to, wide);
    }

    fn distance(&mut self, base: usize, from: Option<Label>, to: Label, wide: bool) {
        let position = self.bytecode.len();
        self.fixups.push(Fixup { position, base, from, to, wide });
        self.bytecode.resize(position + if wide { 4 } else { 2 }, 0);
    }

    fn switch(&mut self, opcode: u8, label: Label, switch: &Switch) {
        let base = self.bytecode.len();
        self.bytecode.push(opcode);
        self.bytecode.resize(self.bytecode.len().next_multiple_of(4), 0);
        self.distance(base, Some(label), switch.default, true);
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
            self.distance(base, Some(label), to, true);
        }
    }

    /// Fills in the distances. Returns false, with more jumps marked in `widened`, if some do not fit.
    fn resolve(&mut self, widened: &mut FixedBitSet) -> Result<bool> {
        let mut all_fit = true;
        for &Fixup { position, base, from, to, wide } in &self.fixups {
            let trampoline = from.and_then(|from| {
                self.trampolines.binary_search_by_key(&(to, from), |edge| (edge.to, edge.from)).ok()
            });
            let destination = trampoline.map_or(self.landing[to], |index| self.trampolines[index].offset);
            let distance = i32::from(destination) - base as i32;
            if wide {
                self.bytecode[position..position + 4].copy_from_slice(&distance.to_be_bytes());
            } else if let Ok(distance) = i16::try_from(distance) {
                self.bytecode[position..position + 2].copy_from_slice(&distance.to_be_bytes());
            } else {
                widened.insert(from.ok_or(Error::CodeTooLarge)?);
                all_fit = false;
            }
        }
        Ok(all_fit)
    }
}

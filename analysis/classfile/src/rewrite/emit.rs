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
use std::mem;

use fixedbitset::FixedBitSet;

use super::layout::{CopiedInstruction, Layout, LoopCopy, Trampoline};
use super::patch::{CopiedLoop, Patch, Place};
use crate::bytes::Put;
use crate::opcode::*;
use crate::{Code, Error, Label, Operand, Result, Switch};
use Destination::*;

/// The bytes of a jump with a 16-bit distance.
const SHORT_JUMP: u8 = 3;

/// The bytes of a widened conditional jump: the opposite test, which skips a `goto_w`.
const WIDENED_TEST: u8 = 8;

/// A distance to fill in once every position is known.
struct Fixup {
    position: usize,
    base: usize,
    to: Destination,
    width: Width,
}

/// The bytes of a distance.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Width {
    Two = 2,
    Four = 4,
}

#[derive(Clone, Copy)]
enum Destination {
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

pub(super) fn lay_out(code: &Code, patch: &Patch) -> Result<Layout> {
    let mut widened = FixedBitSet::with_capacity(code.instructions.len());
    loop {
        let mut emitter =
            Emitter { code, patch, widened: &widened, layout: Layout::default(), fixups: Vec::new() };
        emitter.method()?;
        let too_far = emitter.fill_in_distances()?;
        if too_far.is_empty() {
            return Ok(emitter.layout);
        }
        widened.extend(too_far);
    }
}

/// One attempt at a layout.
struct Emitter<'e> {
    code: &'e Code<'e>,
    patch: &'e Patch,
    /// The jumps that an earlier attempt found to need 32 bits.
    widened: &'e FixedBitSet,
    layout: Layout,
    fixups: Vec<Fixup>,
}

impl Emitter<'_> {
    /// Offsets wrap in code that is too large, which [`Self::method`] refuses before they are used.
    fn here(&self) -> u16 {
        self.layout.bytecode.len() as u16
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.layout.bytecode.extend_from_slice(bytes);
    }

    fn method(&mut self) -> Result<()> {
        let Self { code, patch, .. } = *self;
        let has_frames = code.has_frames();
        // Each kind of place is in code order in the patch.
        let insertions_from = |first: Place| patch.insertions.range(first..).peekable();
        let mut jumps = insertions_from(Place::Jump { to: 0, from: 0 });
        let mut befores = insertions_from(Place::Before(0));
        let mut fall_throughs = insertions_from(Place::FallThrough(0));
        if let Some(entry) = patch.insertions.get(&Place::Entry) {
            self.bytes(&entry.bytes);
        }
        // Whether the code so far goes on into what is emitted next.
        let mut falls_in = true;
        for (label, instruction) in code.instructions.iter().enumerate() {
            self.layout.start.push(self.here());
            let mut gate_to_copy = None;
            if let Some(copied) = patch.copied_loops.get(&label) {
                if mem::take(&mut falls_in) {
                    self.jump(GOTO, Landing(label));
                }
                gate_to_copy = Some((&copied.gate, self.here()));
                self.loop_copy(copied);
            }
            while has_frames
                && let Some((&Place::Jump { to, from }, insertion)) =
                    jumps.next_if(|(place, _)| matches!(place, Place::Jump { to, .. } if *to == label))
            {
                if falls_in {
                    self.jump(GOTO, Landing(label));
                }
                self.layout.trampolines.push(Trampoline { to, from, offset: self.here() });
                self.bytes(&insertion.bytes);
                falls_in = true;
            }
            self.layout.landing.push(self.here());
            if let Some((gate, copy)) = gate_to_copy {
                self.bytes(gate);
                self.jump(IFEQ, Offset(copy));
            }
            if let Some((_, insertion)) = befores.next_if(|(place, _)| **place == Place::Before(label)) {
                self.bytes(&insertion.bytes);
            }
            self.layout.itself.push(self.here());
            self.instruction(label);
            if let Some((_, insertion)) =
                fall_throughs.next_if(|(place, _)| **place == Place::FallThrough(label))
            {
                self.bytes(&insertion.bytes);
            }
            falls_in = instruction.falls_through();
            if !has_frames {
                self.trampolines_after(label);
            }
        }
        self.layout.start.push(self.here());
        for unwinder in &patch.unwinders {
            self.layout.unwinders.push(self.here());
            self.bytes(&unwinder.insertion.bytes);
            self.bytes(&[ATHROW]);
        }
        self.layout.trampolines.sort_unstable_by_key(|trampoline| (trampoline.to, trampoline.from));
        if self.layout.bytecode.len() > 0xFFFF { Err(Error::CodeTooLarge) } else { Ok(()) }
    }

    fn trampolines_after(&mut self, from: Label) {
        let Self { code, patch, .. } = *self;
        let instruction = &code.instructions[from];
        let mut falls_in = instruction.falls_through() && from + 1 < code.instructions.len();
        for to in instruction.targets().collect::<BTreeSet<_>>() {
            let Some(insertion) = patch.insertions.get(&Place::Jump { to, from }) else { continue };
            if mem::take(&mut falls_in) {
                self.jump(GOTO, Landing(from + 1));
            }
            self.layout.trampolines.push(Trampoline { to, from, offset: self.here() });
            self.bytes(&insertion.bytes);
            self.jump(GOTO_W, Landing(to));
        }
    }

    /// Writes one way round a loop as a straight line. A test that leaves that way leads into the original.
    fn loop_copy(&mut self, copied: &CopiedLoop) {
        let Self { code, patch, .. } = *self;
        let head = copied.blocks[0].start;
        let first = self.here();
        let labels: Vec<Label> = copied.blocks.iter().cloned().flatten().chain([head]).collect();
        let mut parts = Vec::with_capacity(labels.len());
        for (&label, &next) in labels.iter().zip(&labels[1..]) {
            let instruction = &code.instructions[label];
            let start = self.here();
            if let Some(insertion) = patch.insertions.get(&Place::Before(label)) {
                self.bytes(&insertion.bytes[insertion.left_out..]);
            }
            if instruction.operand != Operand::Jump(next) {
                self.instruction(label);
            } else if instruction.is_conditional_jump() {
                self.jump(opposite(instruction.opcode), AfterTest(label));
            }
            parts.push(CopiedInstruction { original: label, bytes: start..self.here() });
        }
        // The jump back has the head's locals, so only the head's handlers may cover it.
        let start = self.here();
        self.jump(GOTO, Offset(first));
        parts.push(CopiedInstruction { original: head, bytes: start..self.here() });
        parts.retain(|part| !part.bytes.is_empty());
        let extent =
            labels.iter().fold(head..head, |all, &label| all.start.min(label)..all.end.max(label + 1));
        self.layout.copies.push(LoopCopy { head, bytes: first..self.here(), parts, extent });
    }

    fn instruction(&mut self, label: Label) {
        let code = self.code;
        let instruction = &code.instructions[label];
        let encoded = code.encoded(label);
        let opcode = instruction.opcode;
        let edge = |to| Edge { from: label, to };
        match &instruction.operand {
            Operand::Switch(switch) => self.switch(opcode, label, switch),
            &Operand::Jump(to) if encoded.len() == SHORT_JUMP.into() && !self.widened.contains(label) => {
                self.jump(opcode, edge(to));
            }
            &Operand::Jump(to) if instruction.is_conditional_jump() => {
                self.bytes(&[opposite(opcode), 0, WIDENED_TEST]);
                self.jump(GOTO_W, edge(to));
                self.layout.after_tests.push((label, self.here()));
            }
            &Operand::Jump(to) => self.jump(if opcode == JSR { JSR_W } else { GOTO_W }, edge(to)),
            _ => self.bytes(encoded),
        }
    }

    fn jump(&mut self, opcode: u8, to: Destination) {
        let base = self.layout.bytecode.len();
        self.bytes(&[opcode]);
        self.distance(base, to, if matches!(opcode, GOTO_W | JSR_W) { Width::Four } else { Width::Two });
    }

    fn distance(&mut self, base: usize, to: Destination, width: Width) {
        let position = self.layout.bytecode.len();
        self.fixups.push(Fixup { position, base, to, width });
        self.layout.bytecode.resize(position + width as usize, 0);
    }

    fn switch(&mut self, opcode: u8, label: Label, switch: &Switch) {
        let base = self.layout.bytecode.len();
        self.bytes(&[opcode]);
        self.layout.bytecode.resize((base + 1).next_multiple_of(4), 0);
        self.distance(base, Edge { from: label, to: switch.default }, Width::Four);
        if opcode == TABLESWITCH {
            let low = switch.cases.first().map_or(0, |&(key, _)| key) as u32;
            self.layout.bytecode.put_u32(low);
            self.layout.bytecode.put_u32(low.wrapping_add(switch.cases.len() as u32).wrapping_sub(1));
        } else {
            self.layout.bytecode.put_u32(switch.cases.len() as u32);
        }
        for &(key, to) in &switch.cases {
            if opcode == LOOKUPSWITCH {
                self.layout.bytecode.put_u32(key as u32);
            }
            self.distance(base, Edge { from: label, to }, Width::Four);
        }
    }

    /// Returns the original jumps whose distances do not fit.
    fn fill_in_distances(&mut self) -> Result<Vec<Label>> {
        let layout = &mut self.layout;
        let mut too_far = Vec::new();
        for &Fixup { position, base, to, width } in &self.fixups {
            let destination = match to {
                Edge { from, to } => layout.trampoline(from, to).unwrap_or(layout.landing[to]),
                Landing(to) => layout.landing[to],
                AfterTest(test) => {
                    let length = if self.widened.contains(test) { WIDENED_TEST } else { SHORT_JUMP };
                    let offset = layout.itself[test] + u16::from(length);
                    layout.after_tests.push((test, offset));
                    offset
                }
                Offset(offset) => offset,
            };
            let distance = i32::from(destination) - base as i32;
            let bytes = &mut layout.bytecode[position..position + width as usize];
            if width == Width::Four {
                bytes.copy_from_slice(&distance.to_be_bytes());
            } else if let Ok(distance) = i16::try_from(distance) {
                bytes.copy_from_slice(&distance.to_be_bytes());
            } else if let Edge { from, .. } = to {
                too_far.push(from);
            } else {
                return Err(Error::CodeTooLarge);
            }
        }
        Ok(too_far)
    }
}

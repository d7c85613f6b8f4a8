//! Writes the copy of a loop as one straight line, and finds a range of instructions in both.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::layout::{Destination, Layout, opposite};
use super::patch::Circuit;
use super::{Patch, Place};
use crate::opcode::GOTO;
use crate::{Code, Label, Operand};

pub(super) struct LoopCopy {
    pub head: Label,
    pub bytes: Range<u16>,
    /// The original that each part stands for. The parts fill `bytes`, in order.
    pub parts: Vec<(Label, Range<u16>)>,
    /// From the first to the last of those originals.
    extent: Range<Label>,
}

impl Layout {
    /// Returns where the copy starts.
    pub fn copy_loop(&mut self, code: &Code, patch: &Patch, circuit: &Circuit, widened: &FixedBitSet) -> u16 {
        let head = circuit.blocks[0].start;
        let first = self.here();
        let labels: Vec<Label> = circuit.blocks.iter().cloned().flatten().chain([head]).collect();
        let mut parts = Vec::with_capacity(labels.len());
        for (&label, &next) in labels.iter().zip(&labels[1..]) {
            let instruction = &code.instructions[label];
            let start = self.here();
            if let Some(insertion) = patch.insertions.get(&Place::Before(label)) {
                self.bytecode.extend_from_slice(&insertion.bytes[insertion.left_out..]);
            }
            if instruction.operand != Operand::Jump(next) {
                self.instruction(code, label, widened.contains(label));
            } else if instruction.is_conditional_jump() {
                self.jump(opposite(instruction.opcode), Destination::AfterTest(label));
            }
            parts.push((label, start..self.here()));
        }
        // It has the head's locals, so only the head's handlers may cover it.
        let start = self.here();
        self.jump(GOTO, Destination::Offset(first));
        parts.push((head, start..self.here()));
        parts.retain(|(_, bytes)| !bytes.is_empty());
        let extent =
            labels.iter().fold(head..head, |all, &label| all.start.min(label)..all.end.max(label + 1));
        self.copies.push(LoopCopy { head, bytes: first..self.here(), parts, extent });
        first
    }

    /// All the new code that stands for `labels`, given the bytes from their first to their last.
    pub fn spans(&self, labels: &Range<Label>, whole: Range<u16>) -> Vec<Range<u16>> {
        let is_cut = |extent: &Range<Label>| {
            let overlaps = labels.start < extent.end && extent.start < labels.end;
            overlaps && (extent.start < labels.start || labels.end < extent.end)
        };
        let mut spans = Vec::new();
        let mut rest = whole;
        for copy in self.copies.iter().filter(|copy| is_cut(&copy.extent)) {
            if labels.contains(&copy.head) {
                spans.push(std::mem::replace(&mut rest.start, copy.bytes.end)..copy.bytes.start);
            }
            spans
                .extend(copy.parts.iter().filter(|part| labels.contains(&part.0)).map(|part| part.1.clone()));
        }
        spans.retain(|span| !span.is_empty());
        spans.push(rest);
        spans.sort_unstable_by_key(|span| span.start);
        spans.dedup_by(|next, span| (span.end == next.start).then(|| span.end = next.end).is_some());
        spans
    }
}

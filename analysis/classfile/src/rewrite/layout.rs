//! The new bytecode of a method, and where each original instruction is in it. [`super::emit`] has a picture.

use std::ops::Range;

use crate::Label;

#[derive(Default)]
pub(super) struct Layout {
    pub bytecode: Vec<u8>,
    /// Where all that belongs to each instruction starts. A last entry has the end of the code.
    pub start: Vec<u16>,
    /// Where the jumps to each instruction lead.
    pub landing: Vec<u16>,
    /// Where each instruction itself is.
    pub itself: Vec<u16>,
    /// Sorted by `to`, then by `from`.
    pub trampolines: Vec<Trampoline>,
    /// The conditional jumps straight after which a new jump lands, each with that offset.
    pub after_tests: Vec<(Label, u16)>,
    pub copies: Vec<LoopCopy>,
    /// Where each of the patch's unwinders starts. They follow the last instruction.
    pub unwinders: Vec<u16>,
}

/// The code on the edge of a jump.
#[derive(Debug, Clone, Copy)]
pub(super) struct Trampoline {
    pub to: Label,
    pub from: Label,
    pub offset: u16,
}

pub(super) struct LoopCopy {
    pub head: Label,
    pub bytes: Range<u16>,
    /// They fill `bytes`, in order.
    pub parts: Vec<CopiedInstruction>,
    /// From the first to the last of the original instructions.
    pub extent: Range<Label>,
}

pub(super) struct CopiedInstruction {
    pub original: Label,
    pub bytes: Range<u16>,
}

impl Layout {
    /// The offset of the trampoline on an edge, if that has one.
    pub fn trampoline(&self, from: Label, to: Label) -> Option<u16> {
        let found = self.trampolines.binary_search_by_key(&(to, from), |other| (other.to, other.from));
        Some(self.trampolines[found.ok()?].offset)
    }

    /// All the new code that stands for `labels`, given the bytes from their first to their last. There are
    /// several spans where the labels cover only part of a loop that was copied.
    pub fn spans(&self, labels: &Range<Label>, whole: Range<u16>) -> Vec<Range<u16>> {
        let is_cut = |extent: &Range<Label>| {
            let overlaps = labels.start < extent.end && extent.start < labels.end;
            overlaps && (extent.start < labels.start || labels.end < extent.end)
        };
        let mut spans = Vec::new();
        let mut rest = whole;
        for copy in self.copies.iter().filter(|copy| is_cut(&copy.extent)) {
            if labels.contains(&copy.head) {
                spans.push(rest.start..copy.bytes.start);
                rest.start = copy.bytes.end;
            }
            let covered = copy.parts.iter().filter(|part| labels.contains(&part.original));
            spans.extend(covered.map(|part| part.bytes.clone()));
        }
        spans.retain(|span| !span.is_empty());
        spans.push(rest);
        spans.sort_unstable_by_key(|span| span.start);
        spans.dedup_by(|next, span| {
            let touches = span.end == next.start;
            if touches {
                span.end = next.end;
            }
            touches
        });
        spans
    }
}

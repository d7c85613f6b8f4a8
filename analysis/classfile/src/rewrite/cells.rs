//! Moves added `int` locals into the *cells* of an array, which each invocation of the method makes for itself.
//!
//! ```text
//! iload x            becomes    aload cells; push n; iaload
//! push 4; istore x   becomes    aload cells; push n; push 4; iastore
//! istore x           becomes    aload cells; swap; push n; swap; iastore
//! ```

use std::collections::{BTreeMap, BTreeSet};

use super::patch::{Patch, Place};
use super::snippet::{Access, AccessKind, AddedLocal, AddedReference, Insertion, Snippet};
use crate::opcode::{IALOAD, IASTORE, ICONST_0, NEWARRAY, SWAP};

/// The operand of `newarray` for `int`.
const T_INT: u8 = 10;

/// The array and the index.
const STACK_FOR_CELL: u16 = 2;

struct Cells {
    array: AddedReference,
    first_slot: u16,
    indices: BTreeMap<AddedLocal, i16>,
}

impl Patch {
    /// The `int` locals that no copy of a loop touches.
    pub fn locals_outside_copies(&self) -> BTreeSet<AddedLocal> {
        let mut locals = BTreeSet::from_iter(self.insertions.values().flat_map(Insertion::accessed));
        for copied in self.copied_loops.values() {
            locals.remove(&copied.countdown);
            let labels = copied.blocks.iter().cloned().flatten();
            for insertion in labels.filter_map(|label| self.insertions.get(&Place::Before(label))) {
                for access in
                    insertion.accesses.iter().filter(|access| access.bytes.start >= insertion.left_out)
                {
                    locals.remove(&access.local);
                }
            }
        }
        locals
    }

    /// The same patch with these locals in an array, which has at least `min_length` cells.
    pub fn with_cells_for(&self, locals: &BTreeSet<AddedLocal>, min_length: i16) -> Self {
        let mut patch = self.clone();
        let indices: BTreeMap<_, _> = locals.iter().copied().zip(0..i16::MAX).collect();
        let length = min_length.max(indices.len() as i16);
        let cells = Cells { array: patch.add_reference("[I"), first_slot: self.first_slot, indices };
        patch.insertions.clear();
        patch.at(Place::Entry).push(length).emit(&[NEWARRAY, T_INT], 1, 1).store_reference(cells.array);
        for (&place, insertion) in &self.insertions {
            cells.translate(insertion, patch.insertions.entry(place).or_default(), place == Place::Entry);
        }
        for (unwinder, old) in patch.unwinders.iter_mut().zip(&self.unwinders) {
            unwinder.insertion = Insertion::default();
            cells.translate(&old.insertion, &mut unwinder.insertion, false);
        }
        patch.stack = patch.stack.saturating_add(STACK_FOR_CELL);
        patch
    }
}

impl Cells {
    /// Appends `old` to `new`.
    fn translate(&self, old: &Insertion, new: &mut Insertion, is_entry: bool) {
        new.stores.extend(old.stores.iter().filter(|local| !self.indices.contains_key(local)));
        // The cells that may no longer be 0.
        let mut written = BTreeSet::new();
        let mut copied = 0;
        let mut copy_until = |end: usize, next: usize, new: &mut Insertion| {
            if (copied..=end).contains(&old.left_out) {
                new.left_out = new.bytes.len() + old.left_out - copied;
            }
            new.bytes.extend_from_slice(&old.bytes[copied..end]);
            copied = next;
        };
        for Access { local, kind, bytes } in &old.accesses {
            let Some(&index) = self.indices.get(local) else { continue };
            let constant = match *kind {
                AccessKind::Store { constant_at: Some(start) } => &old.bytes[start..bytes.start],
                _ => &[],
            };
            copy_until(bytes.start - constant.len(), bytes.end, new);
            if is_entry && constant == [ICONST_0] && !written.contains(local) {
                continue;
            }
            // The caller makes room on the stack.
            let mut depth = 0;
            let mut code = Snippet::new(new, self.first_slot, 0, &mut depth);
            code.load_reference(self.array);
            match kind {
                AccessKind::Load => code.push(index).emit(&[IALOAD], 0, 0),
                AccessKind::Store { constant_at: Some(_) } => {
                    code.push(index).emit(constant, 0, 0).emit(&[IASTORE], 0, 0)
                }
                AccessKind::Store { constant_at: None } => {
                    code.emit(&[SWAP], 0, 0).push(index).emit(&[SWAP, IASTORE], 0, 0)
                }
            };
            written.insert(*local);
        }
        copy_until(old.bytes.len(), old.bytes.len(), new);
    }
}

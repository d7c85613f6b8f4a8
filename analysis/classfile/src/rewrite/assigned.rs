//! Finds where each added local is assigned on every path, which is where frames may declare it.

use super::{Patch, Place};
use crate::{Code, Label};

/// One row of bits for each instruction: the added locals assigned on arrival at its landing.
pub(super) struct Assigned<'p> {
    patch: &'p Patch,
    words: usize,
    rows: Vec<u64>,
}

impl<'p> Assigned<'p> {
    /// Like the verifier, this takes every instruction in a handler's range to reach the handler.
    /// Unreachable code has everything assigned, and so agrees with whatever it jumps to.
    pub fn of(code: &Code, patch: &'p Patch) -> Self {
        let words = usize::from(patch.locals).div_ceil(64);
        let mut assigned = Self { patch, words, rows: vec![u64::MAX; words * code.instructions.len()] };
        if words == 0 {
            return assigned;
        }
        let mut state = vec![0; words];
        assigned.add_stores(Place::Entry, &mut state);
        let mut changed = assigned.meet(0, &state);
        while std::mem::take(&mut changed) {
            for (label, instruction) in code.instructions.iter().enumerate() {
                state.copy_from_slice(assigned.on_arrival(label));
                assigned.add_stores(Place::Before(label), &mut state);
                if instruction.falls_through() && label + 1 < code.instructions.len() {
                    assigned.meet(label + 1, &state);
                }
                for target in instruction.targets() {
                    changed |= assigned.meet(target, &state) && target <= label;
                }
            }
            for handler in &code.handlers {
                state.fill(u64::MAX);
                for label in handler.range.clone() {
                    for (word, row) in state.iter_mut().zip(assigned.on_arrival(label)) {
                        *word &= row;
                    }
                }
                changed |= assigned.meet(handler.target, &state);
            }
        }
        assigned
    }

    pub fn on_arrival(&self, label: Label) -> &[u64] {
        &self.rows[label * self.words..][..self.words]
    }

    pub fn on_leaving(&self, label: Label) -> Vec<u64> {
        let mut state = self.on_arrival(label).to_vec();
        self.add_stores(Place::Before(label), &mut state);
        state
    }

    fn add_stores(&self, place: Place, state: &mut [u64]) {
        for local in self.patch.insertions.get(&place).iter().flat_map(|insertion| &insertion.stores) {
            state[usize::from(local.0) / 64] |= 1 << (local.0 % 64);
        }
    }

    fn meet(&mut self, label: Label, state: &[u64]) -> bool {
        let mut changed = false;
        for (word, incoming) in self.rows[label * self.words..].iter_mut().zip(state) {
            changed |= *word & !incoming != 0;
            *word &= incoming;
        }
        changed
    }
}

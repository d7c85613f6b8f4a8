//! Finds where each added local is assigned on every path, which is where frames may declare it.
//!
//! Like the verifier, this takes every instruction in a handler's range to reach the handler. Unreachable code
//! has everything assigned, and so agrees with whatever it jumps to.

use std::convert::Infallible;

use fixedbitset::FixedBitSet;
use smallvec::{SmallVec, smallvec};

use super::patch::{Patch, Place};
use super::snippet::AddedLocal;
use crate::dataflow::{Analysis, Order, Solver};
use crate::{Code, Label};

/// A set of added locals. Every instruction has one, so a small set must not allocate, as a `FixedBitSet` does.
#[derive(Clone, Default)]
pub(super) struct LocalSet(SmallVec<[u64; 2]>);

impl LocalSet {
    fn filled_with(word: u64, patch: &Patch) -> Self {
        Self(smallvec![word; usize::from(patch.locals).div_ceil(64)])
    }

    pub fn contains(&self, AddedLocal(local): AddedLocal) -> bool {
        self.0[usize::from(local / 64)] & 1 << (local % 64) != 0
    }

    fn add_stores(&mut self, patch: &Patch, place: Place) {
        let Some(insertion) = patch.insertions.get(&place) else { return };
        for AddedLocal(local) in &insertion.stores {
            self.0[usize::from(local / 64)] |= 1 << (local % 64);
        }
    }
}

pub(super) struct Assigned<'p> {
    code: &'p Code<'p>,
    patch: &'p Patch,
    joins: FixedBitSet,
    /// For each instruction, the locals that are assigned on arrival at its landing. Empty if there are no locals.
    on_arrival: Vec<LocalSet>,
}

impl<'p> Assigned<'p> {
    pub fn of(code: &'p Code, patch: &'p Patch) -> Self {
        if patch.locals == 0 {
            return Self { code, patch, joins: FixedBitSet::new(), on_arrival: Vec::new() };
        }
        let count = code.instructions.len();
        let on_arrival = vec![LocalSet::filled_with(u64::MAX, patch); count];
        let mut assigned = Self { code, patch, joins: code.join_points(), on_arrival };
        let mut at_entry = LocalSet::filled_with(0, patch);
        at_entry.add_stores(patch, Place::Entry);
        let mut solver = Solver::new(count, Order::ForwardSweeps);
        solver.send(&mut assigned, 0, &at_entry);
        let Ok(()) = solver.solve(&mut assigned);
        assigned
    }

    pub fn on_arrival(&self, label: Label) -> LocalSet {
        self.on_arrival.get(label).cloned().unwrap_or_default()
    }

    pub fn on_leaving(&self, label: Label) -> LocalSet {
        let mut locals = self.on_arrival(label);
        locals.add_stores(self.patch, Place::Before(label));
        locals
    }
}

impl Analysis for Assigned<'_> {
    type State = LocalSet;
    type Stop = Infallible;

    fn transfer(
        &mut self,
        start: Label,
        locals: &mut LocalSet,
        solver: &mut Solver<LocalSet>,
    ) -> Result<(), Infallible> {
        let code = self.code;
        // The set only grows from here to the next join, so it is smallest here.
        for handler in code.handlers_over(start) {
            solver.send(self, handler.target, locals);
        }
        for (at, instruction) in code.instructions.iter().enumerate().skip(start) {
            if at > start && self.joins[at] {
                solver.send(self, at, locals);
                break;
            }
            self.on_arrival[at].0.copy_from_slice(&locals.0);
            locals.add_stores(self.patch, Place::Before(at));
            for target in instruction.targets() {
                solver.send(self, target, locals);
            }
            if !instruction.falls_through() {
                break;
            }
        }
        Ok(())
    }

    fn join(&mut self, known: &mut LocalSet, arriving: &LocalSet) -> bool {
        let mut has_changed = false;
        for (known, arriving) in known.0.iter_mut().zip(&arriving.0) {
            has_changed |= *known & !arriving != 0;
            *known &= arriving;
        }
        has_changed
    }
}

//! The weaver's locals. Some park the operands of an advised instruction, which are then loaded again.
//! The others hold what it made or copied: join points, arrays, and a method's arguments and result.

use ducat_classfile::Label;
use ducat_classfile::opcode::*;
use rustc_hash::FxHashSet;

use super::search::Search;

impl Search<'_, '_> {
    /// The slots that the weaver's instructions use.
    fn known_temporaries(&self) -> FxHashSet<u16> {
        self.weave.added.ones().filter_map(|label| self.temporary(label)).collect()
    }

    fn stored(&self, label: Label) -> Option<u16> {
        if self.code.get(label)?.is_store() { self.temporary(label) } else { None }
    }

    fn loaded(&self, label: Label) -> Option<u16> {
        if self.code.get(label)?.is_load() { self.temporary(label) } else { None }
    }

    /// Stores that take operands off the stack, then perhaps advice, then loads in the opposite order.
    pub(super) fn find_parked_operands(&mut self) {
        self.find_made_values();
        let known = self.known_temporaries();
        for last in 0..self.code.len() {
            if self.is_added(last) || self.stored(last).is_none() {
                continue;
            }
            let written = self.next_written(last + 1);
            let creates =
                [NEW, DUP].into_iter().zip(written..).all(|(opcode, at)| self.opcode(at) == Some(opcode));
            let reload = if creates { written + 2 } else { written };
            let mirrors = |&step: &usize| {
                self.stored(last - step).is_some_and(|slot| self.loaded(reload + step) == Some(slot))
            };
            let count = (0..=last).take_while(mirrors).count();
            let slots: Vec<_> = (reload..reload + count).filter_map(|label| self.loaded(label)).collect();
            let call = self.code.get(reload + count).filter(|call| creates && self.constructs(call));
            if creates == call.is_some()
                && count > 0
                && (written > last + 1 || creates || slots.iter().any(|slot| known.contains(slot)))
                && (!creates || written > last + 1 || self.is_advised_after(reload + count))
            {
                self.add(last + 1 - count..reload + count);
                if creates {
                    self.weave.creations.push(reload + count);
                }
                self.parked.extend(slots);
            }
        }
        // A dispatch takes its operands from the temporaries, so nothing loads them again.
        let bodies = &self.method.class.weaving.bodies;
        let moved = self.dispatches.iter().filter(|(_, body)| bodies.moved_into(**body).is_some());
        let operands = moved.flat_map(|(&call, _)| self.expressions.start(call)..call);
        let slots: Vec<_> = operands.filter_map(|label| self.loaded(label)).collect();
        self.parked.extend(slots);
    }

    fn is_advised_after(&self, call: Label) -> bool {
        let copies = self.opcode(call + 1) == Some(DUP) && self.stored(call + 2).is_some();
        self.is_added(call + if copies { 3 } else { 1 })
    }

    /// The stores of join points, and the arrays that are filled for closures and join points.
    fn find_made_values(&mut self) {
        let known = self.known_temporaries();
        for label in 0..self.code.len() {
            let Some(operand) = self.expressions.first_operand(label) else { continue };
            let fills = self.code[label].opcode == AASTORE
                && self.loaded(operand).is_some_and(|slot| known.contains(&slot));
            let is_known = self.stored(label).is_some_and(|slot| known.contains(&slot));
            let is_filled = self.code[operand].opcode == ANEWARRAY
                && (1..=2).all(|step| self.opcode(label + step).is_some())
                && self.loaded(label + 1) == self.stored(label)
                && self.code[label + 2].small_int() == Some(0);
            let is_made = self.is_added(operand)
                && !self.dispatches.contains_key(&operand)
                && !self.dispatches.contains_key(&operand.wrapping_sub(1));
            // A join point that only some advice needs is made when that runs.
            let is_deferred = self.code[operand].opcode == ACONST_NULL
                && (label + 1..self.code.len())
                    .any(|at| self.stored(at) == self.stored(label) && self.is_added(at));
            if fills || (self.stored(label).is_some() && is_made) || (is_known && (is_filled || is_deferred))
            {
                self.absorb(label);
            }
        }
    }

    /// The remaining stores to the weaver's slots, with the loads and `dup`s that give them their copies.
    pub(super) fn find_temporaries(&mut self) {
        let known = self.known_temporaries();
        for store in 0..self.code.len() {
            match self.stored(store).filter(|slot| known.contains(slot) && !self.is_added(store)) {
                Some(slot) if self.parked.contains(&slot) => self.add(store..store + 1),
                Some(_) if self.is_copy(store) => self.add(store - 1..store + 1),
                Some(_) => self.add(store..store + 1),
                None => {}
            }
        }
        self.find_copied_arguments();
    }

    fn is_copy(&self, store: Label) -> bool {
        store.checked_sub(1).is_some_and(|at| {
            self.code[at].is_load() || matches!(self.code[at].opcode, DUP | DUP2 | ACONST_NULL)
        })
    }

    /// If advice on an execution needs one argument, all are copied.
    fn find_copied_arguments(&mut self) {
        let loads: FxHashSet<_> = (0..self.code.len()).filter_map(|label| self.loaded(label)).collect();
        let copies = |search: &Self, at: Label| {
            let is_parameter = |slot| search.is_parameter(slot);
            search.code[at].is_load()
                && search.code[at].slot().is_some_and(is_parameter)
                && search.stored(at + 1).is_some()
        };
        let mut start = 0;
        while start < self.code.len() {
            let count = (start..self.code.len()).step_by(2).take_while(|&at| copies(self, at)).count();
            let all = (start..start + 2 * count).step_by(2);
            if all.clone().any(|at| self.is_added(at)) {
                let unread: Vec<_> =
                    all.filter(|at| self.stored(at + 1).is_some_and(|slot| !loads.contains(&slot))).collect();
                for at in unread {
                    self.add(at..at + 2);
                }
            }
            start += (2 * count).max(1);
        }
    }
}

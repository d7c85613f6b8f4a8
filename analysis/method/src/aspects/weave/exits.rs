//! After advice: a handler that runs it and throws again, and one shared return that all the others lead to.

use ducat_classfile::opcode::*;
use ducat_classfile::{ClassName, Label};

use super::search::Search;

impl Search<'_, '_> {
    pub(super) fn find_handlers(&mut self) {
        let typed = self.method.code.handlers.iter().filter(|handler| handler.catch_type != 0);
        let mut starts: Vec<_> = typed.map(|handler| handler.target).collect();
        starts.sort_unstable();
        starts.dedup();
        for start in starts {
            let Some(end) = self.end_of_handler(start) else { continue };
            self.add(start..end);
            self.weave.handlers.push(start);
            // The jump over it. One that leads to no `nop` has the place of a return.
            let goes_on = self.opcode(end) == Some(NOP) || self.opcode(end - 1) == Some(PUTSTATIC);
            let before = start.saturating_sub(1);
            if goes_on && self.code[before].opcode == GOTO && self.code[before].jump_target() == Some(end) {
                self.add(before..start);
            }
        }
    }

    /// The weaver's handlers look at the exception, pass it to advice, and throw it, perhaps softened.
    fn end_of_handler(&self, start: Label) -> Option<Label> {
        const SOFT: &ClassName = ClassName::new(b"org/aspectj/lang/SoftException");
        if self.code[start].opcode != ASTORE {
            return None;
        }
        let slot = self.temporary(start)?;
        let mut does_something = false;
        let mut reach = start;
        for (label, instruction) in self.code.iter().enumerate().skip(start + 1) {
            let member = self.method.member_at(label);
            let softens = self.method.class_at(label).or(member.map(|member| member.owner)) == Some(SOFT);
            does_something |= self.is_added(label) || softens;
            reach = instruction.targets().fold(reach, Label::max);
            match instruction.opcode {
                ATHROW if reach <= label => return does_something.then_some(label + 1),
                PUTSTATIC if member?.name == b"ajc$initFailureCause" => return Some(label + 1),
                ATHROW | CHECKCAST | INSTANCEOF | IFEQ | IFNE | DUP => {}
                ALOAD if instruction.slot() == Some(slot) => {}
                _ if self.is_added(label) || softens => {}
                _ => return None,
            }
        }
        None
    }

    /// Each advice on an execution has replaced the returns that it found, those of earlier advice too.
    pub(super) fn find_returns(&mut self) {
        let instructions =
            (0..self.code.len()).map(|at| (at, self.weave.stand_in(at).unwrap_or(&self.code[at])));
        let returns: Vec<_> = instructions
            .filter(|(_, instruction)| instruction.is_return())
            .map(|(at, instruction)| (at, instruction.clone()))
            .collect();
        for (label, instruction) in returns {
            let mut unvisited = vec![label];
            while let Some(shared) = unvisited.pop() {
                let (own, replaced) = match instruction.opcode {
                    RETURN => (shared..shared + 1, self.void_returns_to(shared)),
                    _ => self.returns_to(shared),
                };
                if replaced.is_empty() {
                    continue;
                }
                self.weave.stand_ins.remove(&shared);
                self.add(own);
                for at in replaced {
                    self.stand_in(at, instruction.clone());
                    unvisited.push(at);
                }
            }
        }
    }

    /// Where the weaver's code that ends before `label` starts. The `nop` of another join point is no part of it.
    fn start_of_advice(&self, label: Label) -> Label {
        let own = (0..label)
            .rev()
            .take_while(|&at| self.is_added(at) && !matches!(self.code[at].opcode, NOP | ATHROW | GOTO));
        own.last().unwrap_or(label)
    }

    /// A `return` became a jump to the advice, or a `nop` just before it.
    fn void_returns_to(&self, shared: Label) -> Vec<Label> {
        let start = self.start_of_advice(shared);
        if start == shared {
            return Vec::new();
        }
        let is_replaced = |&at: &Label| match self.code[at].opcode {
            GOTO => self.code[at].jump_target() == Some(start) && !self.is_added(at),
            // The shared return has no line of its own, so it has that of the last one.
            NOP => {
                at + 1 == start
                    && self.method.lines[at] == self.method.lines[shared]
                    && self.weave.constructor_copies.iter().all(|copy| copy.end != at)
            }
            _ => false,
        };
        (0..start).filter(is_replaced).collect()
    }

    /// A value is stored, and loaded again after the advice. Gives the shared return, and the stores.
    fn returns_to(&mut self, shared: Label) -> (std::ops::Range<Label>, Vec<Label>) {
        let is_dup = |search: &Self, at: Label| matches!(search.opcode(at), Some(DUP | DUP2));
        let load = shared.saturating_sub(if is_dup(self, shared.wrapping_sub(1)) { 2 } else { 1 });
        let start = self.start_of_advice(load);
        let is_reloaded = start < load && self.code[load].is_load();
        let slot = if is_reloaded { self.temporary(load) } else { None };
        let stores_result =
            |&at: &Label| slot.is_some() && self.code[at].is_store() && self.code[at].slot() == slot;
        let stores: Vec<_> = (0..=start).filter(stores_result).collect();
        let jumps = |search: &Self, at: Label| search.opcode(at + 1) == Some(GOTO);
        // Compilers park a result too, while `finally` runs.
        let leads_here = |&at: &Label| {
            let next = if jumps(self, at) { self.code[at + 1].jump_target() } else { Some(at + 1) };
            next.is_some_and(|next| (start..load).contains(&next))
        };
        if !stores.iter().all(leads_here) {
            return (load..load, Vec::new());
        }
        for &store in &stores {
            let before = store.wrapping_sub(1);
            let first = if is_dup(self, before) && is_dup(self, start) { before } else { store };
            self.add(first..store + 1 + usize::from(jumps(self, store)));
        }
        (load..shared + 1, stores)
    }
}

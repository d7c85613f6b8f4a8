//! Matches instructions one after another. Each step returns `None` on a mismatch, to be chained with `?`.

use ducat_classfile::opcode::*;
use ducat_classfile::{ClassName, Constant, Instruction, Label, MemberRef, Switch};

use crate::Method;

#[derive(Clone, Copy)]
pub(super) struct Cursor<'m> {
    method: &'m Method<'m>,
    /// The next instruction to match.
    pub at: Label,
}

impl<'m> Cursor<'m> {
    pub fn new(method: &'m Method<'m>, at: Label) -> Self {
        Self { method, at }
    }

    /// At the first instruction that has a line, if any has.
    pub fn at_first_line(method: &'m Method<'m>) -> Self {
        Self::new(method, method.labels().find(|&label| method.compiled_line(label) != 0).unwrap_or(0))
    }

    pub fn next_if(&mut self, matches: impl FnOnce(&Instruction) -> bool) -> Option<&'m Instruction> {
        let instruction = self.method.instructions().get(self.at).filter(|next| matches(next))?;
        self.at += 1;
        Some(instruction)
    }

    pub fn op(&mut self, opcode: u8) -> Option<&'m Instruction> {
        self.next_if(|instruction| instruction.opcode == opcode)
    }

    pub fn ops(&mut self, opcodes: &[u8]) -> Option<()> {
        opcodes.iter().try_for_each(|&opcode| self.op(opcode).map(drop))
    }

    /// Any load or store with this opcode. Returns its slot.
    pub fn slot(&mut self, opcode: u8) -> Option<u16> {
        self.op(opcode)?.slot()
    }

    /// A load or store of this slot.
    pub fn access(&mut self, opcode: u8, slot: u16) -> Option<()> {
        self.next_if(|instruction| instruction.opcode == opcode && instruction.slot() == Some(slot)).map(drop)
    }

    /// A store to a slot that has no name in the source. Returns the slot.
    pub fn temporary(&mut self, opcode: u8) -> Option<u16> {
        let slot = self.slot(opcode)?;
        let name = self.method.name_stored(self.at - 1);
        name.and_then(|name| super::names::local_name(self.method.class, name)).is_none().then_some(slot)
    }

    /// A load of a reference that has no name in the source. Returns its slot.
    pub fn temporary_load(&mut self) -> Option<u16> {
        self.slot(ALOAD).filter(|&slot| self.method.name_of(slot, self.at - 1).is_none())
    }

    /// A string constant.
    pub fn string(&mut self) -> Option<&'m [u8]> {
        let pool = &self.method.class.file.pool;
        let Constant::String(text) = pool.get(self.op(LDC)?.constant_index()?) else { return None };
        pool.utf8(text).ok()
    }

    pub fn int(&mut self) -> Option<i32> {
        self.next_if(|instruction| instruction.small_int().is_some())?.small_int()
    }

    /// A jump with this opcode. Returns its target.
    pub fn jump(&mut self, opcode: u8) -> Option<Label> {
        self.op(opcode)?.jump_target()
    }

    pub fn switch(&mut self) -> Option<&'m Switch> {
        self.next_if(|instruction| instruction.switch().is_some())?.switch()
    }

    /// A call, of any kind, to a method with this name.
    pub fn call(&mut self, name: &str) -> Option<MemberRef<'m>> {
        let callee = self.method.member_at(self.at).filter(|callee| callee.name == name.as_bytes())?;
        self.next_if(Instruction::is_call)?;
        Some(callee)
    }

    pub fn field(&mut self, opcode: u8) -> Option<MemberRef<'m>> {
        self.op(opcode)?;
        self.method.member_at(self.at - 1)
    }

    /// An instruction such as `new` or `checkcast`. Returns the class that it names.
    pub fn class(&mut self, opcode: u8) -> Option<&'m ClassName> {
        self.op(opcode)?;
        self.method.class_at(self.at - 1)
    }

    /// Matches `pattern` whole, or stays where it is.
    pub fn attempt<T>(&mut self, pattern: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut trial = *self;
        let matched = pattern(&mut trial)?;
        *self = trial;
        Some(matched)
    }

    /// Rethrows the exception in `slot`.
    pub fn rethrow(&mut self, slot: u16) -> Option<()> {
        self.access(ALOAD, slot)?;
        self.ops(&[ATHROW])
    }
}

/// Where control gets to from `label` by `goto` alone.
pub(super) fn destination(method: &Method, label: Label) -> Label {
    const MAX_HOPS: usize = 8;
    let hops = std::iter::successors(Some(label), |&at| Cursor::new(method, at).jump(GOTO));
    hops.take(MAX_HOPS).last().unwrap_or(label)
}

/// Tries `recognise` at every instruction that has this opcode.
pub(super) fn at_each<'m>(
    method: &'m Method,
    opcode: u8,
    mut recognise: impl FnMut(Cursor<'m>) -> Option<()>,
) {
    for label in method.labels_of(opcode) {
        recognise(Cursor::new(method, label));
    }
}

/// Tries `recognise` at the start of every exception handler that catches everything.
pub(super) fn at_each_catch_all<'m>(method: &'m Method, mut recognise: impl FnMut(Cursor<'m>) -> Option<()>) {
    let handlers = method.code.handlers.iter().filter(|handler| method.catches_everything(handler));
    let mut targets: Vec<Label> = handlers.map(|handler| handler.target).collect();
    targets.sort_unstable();
    targets.dedup();
    for target in targets {
        recognise(Cursor::new(method, target));
    }
}

/// Whether a name from a class file has this part.
pub(super) fn contains(name: &[u8], part: &str) -> bool {
    name.windows(part.len()).any(|window| window == part.as_bytes())
}

/// A condition as a step of a pattern: `require(...)?` ends the match unless it holds.
pub(super) fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

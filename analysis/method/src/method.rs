//! A method's decoded code with its debug tables. [`Method::decode`] makes one.

use std::ops::Range;

use ducat_classfile::stack::Effect;
use ducat_classfile::{
    ClassName, Code, Handler, Instruction, Label, LocalVariable, Member, MemberRef, access,
};

use crate::Class;
use crate::aspects::Weave;
use crate::inlining::{Inlined, Owner};

pub struct Method<'a> {
    pub class: &'a Class<'a>,
    pub member: &'a Member<'a>,
    /// Its position in the class file.
    pub index: usize,
    pub code: Code<'a>,
    /// The line of each instruction, or 0 if it has none. Inlined code has the line of its call.
    pub lines: Vec<u16>,
    /// The lines as the class file has them, if those differ.
    pub(crate) compiled_lines: Vec<u16>,
    pub(crate) inlined: Inlined<'a>,
    pub(crate) weave: Weave,
    /// The variables that are not measured because closures share them.
    pub(crate) boxed: Vec<String>,
    /// The entries of the debug table for the variables that are measured, sorted by slot.
    pub(crate) names: Vec<LocalVariable<'a>>,
}

impl<'a> Method<'a> {
    /// The line in the class file's table, which tells the lines of inlined code apart.
    pub fn compiled_line(&self, label: Label) -> u16 {
        self.compiled_lines.get(label).copied().unwrap_or(self.lines[label])
    }

    /// The line in the file of the function that an instruction is written in, which may have been inlined here.
    pub(crate) fn line_in_owner(&self, label: Label) -> u16 {
        match self.inlined.owner(label) {
            Owner::Method => self.lines[label],
            _ => self.inlined.instructions[label].line,
        }
    }

    pub fn instructions(&self) -> &[Instruction] {
        &self.code.instructions
    }

    /// The labels of all its instructions.
    pub fn labels(&self) -> Range<Label> {
        0..self.code.instructions.len()
    }

    /// The label of the instruction that starts at an offset, which stored data may have got wrong.
    pub(crate) fn instruction_at(&self, offset: u16) -> Option<Label> {
        self.code.label_at(offset.into()).filter(|label| self.labels().contains(label))
    }

    pub fn offset(&self, label: Label) -> u16 {
        self.code.instructions[label].offset
    }

    pub(crate) fn is_static(&self) -> bool {
        self.member.is(access::STATIC)
    }

    /// Whether the AspectJ weaver added an instruction, and not in the place of one that the source has.
    pub fn is_woven_in(&self, label: Label) -> bool {
        self.weave.is_added(label)
    }

    /// What an instruction was before weaving: the call that around advice took the place of, for one.
    pub fn source_instruction(&self, label: Label) -> Option<&Instruction> {
        match self.weave.stand_in(label) {
            None if !self.is_woven_in(label) => self.instructions().get(label),
            stand_in => stand_in,
        }
    }

    /// What an instruction does to the stack of the unwoven method.
    pub(crate) fn source_effect(&self, label: Label) -> ducat_classfile::Result<Effect> {
        let Some(instruction) = self.source_instruction(label) else {
            return Ok(Effect::Compute { pops: 0, pushes: 0 });
        };
        Ok(match Effect::of(instruction, &self.class.file.pool)? {
            Effect::Compute { pops, .. } if self.weave.creates(label) => {
                Effect::Compute { pops: pops.saturating_sub(1), pushes: 1 }
            }
            effect => effect,
        })
    }

    /// The labels of the instructions that have this opcode.
    pub(crate) fn labels_of(&self, opcode: u8) -> impl Iterator<Item = Label> + '_ {
        let instructions = self.instructions().iter().enumerate();
        instructions.filter(move |(_, instruction)| instruction.opcode == opcode).map(|(label, _)| label)
    }

    /// The field or method that an instruction refers to.
    pub fn member_at(&self, label: Label) -> Option<MemberRef<'a>> {
        self.class.file.pool.member_of(self.instructions().get(label)?)
    }

    /// The class that a `new`, a cast or the like refers to.
    pub fn class_at(&self, label: Label) -> Option<&'a ClassName> {
        self.class.file.pool.class_name(self.instructions().get(label)?.constant_index()?).ok()
    }

    pub fn catches_everything(&self, handler: &Handler) -> bool {
        handler.catch_type == 0
            || self
                .class
                .file
                .pool
                .class_name(handler.catch_type)
                .is_ok_and(|class| class == b"java/lang/Throwable")
    }

    /// The name that `slot` has while the instruction at `label` runs.
    pub(crate) fn name_of(&self, slot: u16, label: Label) -> Option<&'a [u8]> {
        self.variable_at(slot, label).map(|variable| variable.name)
    }

    pub(crate) fn variable_at(&self, slot: u16, label: Label) -> Option<&LocalVariable<'a>> {
        let candidates = &self.names[self.names.partition_point(|variable| variable.slot < slot)..];
        let mut in_slot = candidates.iter().take_while(|variable| variable.slot == slot);
        in_slot.find(|variable| variable.range.contains(&label))
    }

    /// The name of what the store at `label` writes. A variable's range starts after its first store.
    pub(crate) fn name_stored(&self, label: Label) -> Option<&'a [u8]> {
        let slot = self.instructions()[label].slot()?;
        self.name_of(slot, label + 1).or_else(|| self.name_of(slot, label))
    }
}

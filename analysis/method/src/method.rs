//! A method's decoded code with its debug tables.

use ducat_classfile::stack::Effect;
use ducat_classfile::{Code, Error, Handler, Instruction, Label, LocalVariable, Member, MemberRef, access};

use crate::aspects::{self, FieldAccess, Role, Weave};
use crate::inlining::{Inlined, Owner};
use crate::{Class, Language, idioms};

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
    /// Sorted by slot.
    pub(crate) names: Vec<LocalVariable<'a>>,
}

impl<'a> Method<'a> {
    pub fn decode(class: &'a Class<'a>, member: &'a Member<'a>) -> ducat_classfile::Result<Self> {
        let code = Code::of(&class.file, member)?.ok_or(Error::Malformed("it has no code"))?;
        let names = code.local_variables(&class.file);
        let lines = code.lines();
        let index =
            class.file.methods.element_offset(member).ok_or(Error::Malformed("it is another class's"))?;
        let (compiled_lines, inlined, weave, boxed) = Default::default();
        let mut method =
            Self { class, member, index, code, lines, compiled_lines, inlined, weave, boxed, names };
        method.names.sort_by_key(|variable| variable.slot);
        method.weave = Weave::of(&method);
        aspects::correct_debug_tables(&mut method);
        let is_foreign =
            matches!(aspects::role(class, index), Role::InlinedAdvice { .. } | Role::Scaffolding);
        if is_foreign || !method.weave.constructor_copies.is_empty() {
            let owner = |label| {
                if is_foreign || method.weave.is_in_copy(label) { Owner::Woven } else { Owner::Method }
            };
            method.inlined.origins =
                (0..).zip(&method.lines).map(|(label, &line)| (owner(label), line)).collect();
        } else if class.language == Language::Kotlin {
            method.inlined = Inlined::of(&method);
            method.keep_lines_in_file();
        }
        idioms::correct_names(&mut method);
        Ok(method)
    }

    /// Gives code that has no line of this file the last one before it, or else the first.
    fn keep_lines_in_file(&mut self) {
        self.compiled_lines = self.lines.clone();
        for (line, &(owner, own_line)) in self.lines.iter_mut().zip(&self.inlined.origins) {
            *line = if owner == Owner::Method { own_line } else { 0 };
        }
        let mut last = self.lines.iter().copied().find(|&line| line != 0).unwrap_or(0);
        for line in &mut self.lines {
            last = if *line == 0 { last } else { *line };
            *line = last;
        }
    }

    /// The line in the class file's table, which tells the lines of inlined code apart.
    pub fn compiled_line(&self, label: Label) -> u16 {
        self.compiled_lines.get(label).copied().unwrap_or(self.lines[label])
    }

    pub fn instructions(&self) -> &[Instruction] {
        &self.code.instructions
    }

    pub fn offset(&self, label: Label) -> u16 {
        self.code.instructions[label].offset
    }

    pub(crate) fn is_static(&self) -> bool {
        self.member.is(access::STATIC)
    }

    /// The slot that holds what the source calls `this`, also where AspectJ has made the method static.
    pub fn this_slot(&self) -> Option<u16> {
        aspects::this_slot(self.class, self.index)
    }

    /// Its name before AspectJ moved its code.
    pub(crate) fn declared_name(&self) -> &'a [u8] {
        self.class.file.methods[aspects::declaration(self.class, self.index)].name
    }

    /// Whether the AspectJ weaver added an instruction, and not in the place of one that the source has.
    pub fn is_woven_in(&self, label: Label) -> bool {
        self.weave.is_added(label)
    }

    /// What an instruction was before weaving: the call that around advice took the place of, for one.
    pub fn source_instruction(&self, label: Label) -> Option<&Instruction> {
        self.weave
            .stand_in(label)
            .or_else(|| self.instructions().get(label).filter(|_| !self.is_woven_in(label)))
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

    /// The field access that the source has here, also if AspectJ has made a call of it.
    pub fn field_access(&self, label: Label) -> Option<FieldAccess<'a>> {
        aspects::field_access(self, label)
    }

    /// The labels of the instructions that have this opcode.
    pub(crate) fn labels_of(&self, opcode: u8) -> impl Iterator<Item = Label> + '_ {
        self.instructions().iter().enumerate().filter(move |(_, it)| it.opcode == opcode).map(|(at, _)| at)
    }

    /// The field or method that an instruction refers to.
    pub fn member_at(&self, label: Label) -> Option<MemberRef<'a>> {
        self.class.file.pool.member(self.instructions().get(label)?.constant_index()?).ok()
    }

    /// The class that a `new`, a cast or the like refers to.
    pub fn class_at(&self, label: Label) -> Option<&'a [u8]> {
        self.class.file.pool.class_name(self.instructions().get(label)?.constant_index()?).ok()
    }

    pub fn catches_everything(&self, handler: &Handler) -> bool {
        handler.catch_type == 0
            || self.class.file.pool.class_name(handler.catch_type) == Ok(b"java/lang/Throwable")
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

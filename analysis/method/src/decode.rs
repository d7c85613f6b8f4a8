//! Decodes a method, and corrects its debug tables so that they describe the source.

use ducat_classfile::{Code, Error, Member};

use crate::aspects::{self, Role, Weave};
use crate::inlining::{self, Inlined, Owner, Provenance};
use crate::{Class, Language, Method, idioms};

impl<'a> Method<'a> {
    pub fn decode(class: &'a Class<'a>, member: &'a Member<'a>) -> ducat_classfile::Result<Self> {
        let code = Code::of(&class.file, member)?.ok_or(Error::Malformed("it has no code"))?;
        let index =
            class.file.methods.element_offset(member).ok_or(Error::Malformed("it is another class's"))?;
        let mut names = code.local_variables(&class.file);
        names.sort_by_key(|variable| variable.slot);
        let mut method = Self {
            class,
            member,
            index,
            lines: code.lines(),
            code,
            compiled_lines: Vec::new(),
            inlined: Inlined::default(),
            weave: Weave::default(),
            boxed: Vec::new(),
            names,
        };
        method.weave = aspects::find_weave(&method);
        aspects::correct_debug_tables(&mut method);
        idioms::correct_lines(&mut method);
        method.find_owners();
        idioms::correct_names(&mut method);
        Ok(method)
    }

    /// Notes which instructions are copies of other methods' code.
    fn find_owners(&mut self) {
        let is_foreign =
            matches!(aspects::role(self.class, self.index), Role::InlinedAdvice { .. } | Role::Scaffolding);
        if is_foreign || !self.weave.constructor_copies.is_empty() {
            for (label, &line) in self.lines.iter().enumerate() {
                let owner =
                    if is_foreign || self.weave.is_in_copy(label) { Owner::Woven } else { Owner::Method };
                self.inlined.instructions.push(Provenance { owner, line });
            }
        } else if self.class.language == Language::Kotlin {
            self.inlined = inlining::find_inlined(self);
            self.keep_lines_in_file();
        }
    }

    /// Gives code that has no line of this file the last one before it, or else the first.
    fn keep_lines_in_file(&mut self) {
        self.compiled_lines = self.lines.clone();
        for (line, provenance) in self.lines.iter_mut().zip(&self.inlined.instructions) {
            *line = if provenance.owner == Owner::Method { provenance.line } else { 0 };
        }
        let mut last = self.lines.iter().copied().find(|&line| line != 0).unwrap_or(0);
        for line in &mut self.lines {
            if *line == 0 {
                *line = last;
            }
            last = *line;
        }
    }
}

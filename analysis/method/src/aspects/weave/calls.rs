//! The calls of advice and of the weaver's runtime, and the tests that guard them.

use ducat_classfile::opcode::*;
use ducat_classfile::{ClassName, Label, MemberRef, descriptor};

use super::search::Search;
use crate::aspects::attributes;
use crate::aspects::declarations::role;
use crate::aspects::roles::{AdviceKind, Introduced, Role};

const RUNTIME: &[u8] = b"org/aspectj/runtime/";
const CONVERSIONS: &ClassName = ClassName::new(b"org/aspectj/runtime/internal/Conversions");

/// The other members whose names start with `ajc$` stand for something that the source does.
const SET_UP: [&str; 10] = [
    "ajc$createAspectInstance",
    "ajc$tjp_",
    "ajc$anno$",
    "ajc$cflow",
    "ajc$if$",
    "ajc$per",
    "ajc$preClinit",
    "ajc$postClinit",
    "ajc$interFieldInit$",
    "ajc$initFailureCause",
];

impl Search<'_, '_> {
    pub(super) fn find_calls(&mut self) {
        // The `proceed` of a copy is no dispatch.
        let is_copy = matches!(role(self.method.class, self.method.index), Role::InlinedAdvice { .. });
        for label in 0..self.code.len() {
            let member = self.method.member_at(label);
            match member.and_then(|_| self.dispatched_at(label)) {
                Some(_) if is_copy => {}
                Some(body) => self.add_dispatch(label, body),
                None if self.code[label].opcode == NOP => self.add(label..label + 1),
                None if member
                    .is_some_and(|member| self.is_set_up(label, member) || self.is_advice(label, member)) =>
                {
                    self.absorb(label);
                }
                None => {}
            }
        }
    }

    fn is_set_up(&self, label: Label, member: MemberRef) -> bool {
        let is_runtime = member.owner.starts_with(RUNTIME) && member.owner != CONVERSIONS;
        let notes_state = self.code[label].opcode == PUTSTATIC
            && member.name.starts_with(b"ajc$")
            && !member.name.starts_with(b"ajc$interField$");
        is_runtime || notes_state || SET_UP.iter().any(|prefix| member.name.starts_with(prefix.as_bytes()))
    }

    fn is_advice(&self, label: Label, callee: MemberRef) -> bool {
        AdviceKind::of_method(callee.name).is_some()
            || (callee.descriptor.ends_with(b")V") && self.is_annotated_advice(label))
    }

    /// Such advice has any name, so it is told from a call that the source makes on `aspectOf()`.
    fn is_annotated_advice(&self, call: Label) -> bool {
        let method = self.method;
        let start = self.expressions.start(call);
        if self.code[call].opcode != INVOKEVIRTUAL {
            return false;
        }
        let receiver = self.expressions.first_operand(call).and_then(|at| method.member_at(at));
        let Some(aspect) = receiver.filter(|callee| callee.name == b"aspectOf") else { return false };
        let file = &method.class.file;
        let line = method.lines[call];
        let is_statement = line != 0
            && start.checked_sub(1).is_none_or(|before| method.lines[before] != line)
            && method.lines[start] == line
            && method.lines.get(call + 1) != Some(&line);
        let reads_local = |label: Label| {
            self.code[label].slot().is_some_and(|slot| !self.is_parameter(slot))
                && self.temporary(label).is_none()
        };
        let is_written = is_statement
            || (start..call).any(reads_local)
            || (aspect.owner == file.name && attributes::is_code_style_aspect(file));
        !is_written && attributes::may_be_woven_with(file, aspect.owner)
    }

    /// The body that the call at `label` starts around advice for, or runs without it.
    fn dispatched_at(&self, label: Label) -> Option<usize> {
        let class = self.method.class;
        let body_of = |at: Label| class.weaving.bodies.dispatched_by(&class.file, &self.code[at]);
        if self.code[label].opcode != INVOKEVIRTUAL {
            return body_of(label);
        }
        let receiver = self.method.member_at(self.expressions.first_operand(label)?)?;
        if !receiver.name.ends_with(b"spectOf") {
            return None;
        }
        let mut closures = (self.expressions.start(label)..label).filter(|&at| self.code[at].opcode == NEW);
        closures.find_map(body_of)
    }

    fn add_dispatch(&mut self, call: Label, body: usize) {
        self.absorb(call);
        self.dispatches.insert(call, body);
        // What turns the result of the advice into that of the code that it replaces.
        let class = self.method.class;
        let result = |descriptor: &[u8]| descriptor.rsplit(|&byte| byte == b')').next().map(<[u8]>::to_vec);
        let given = self.method.member_at(call).and_then(|callee| result(callee.descriptor));
        let converts = matches!(self.opcode(call + 1), Some(POP | POP2 | CHECKCAST))
            || self.method.member_at(call + 1).is_some_and(|callee| callee.owner == CONVERSIONS);
        if converts && given != result(class.file.methods[body].descriptor) {
            self.add(call + 1..call + 2);
        }
    }

    /// A test of the source guards at least one instruction of the source.
    pub(super) fn find_tests(&mut self) {
        for jump in (0..self.code.len()).rev() {
            let Some(target) = self.code[jump].jump_target().filter(|&to| to > jump + 1) else { continue };
            if !self.code[jump].is_conditional_jump() {
                continue;
            }
            let Some((&first, body)) = self.dispatches.range(jump..target).next() else {
                if self.next_written(jump + 1) >= target && self.has_call(jump + 1..target) {
                    self.absorb(jump);
                }
                continue;
            };
            // It skips the advice for a second dispatch, and the first one ends in a jump over that.
            if let Some((&second, _)) =
                self.dispatches.range(target..).next().filter(|&(_, other)| other == body)
            {
                self.add(first..second);
                self.absorb(jump);
            }
        }
    }

    fn has_call(&self, labels: std::ops::Range<Label>) -> bool {
        self.code[labels].iter().any(|instruction| instruction.is_call() || instruction.is_conditional_jump())
    }

    /// Gives each moved call and field access a stand-in that runs whether or not the advice does.
    pub(super) fn place_moved_instructions(&mut self) {
        let bodies = &self.method.class.weaving.bodies;
        let dispatches: Vec<_> = self.dispatches.iter().map(|(&call, &body)| (call, body)).collect();
        for same in dispatches.chunk_by(|(_, one), (_, other)| one == other) {
            let (first, body) = same[0];
            let (last, _) = same[same.len() - 1];
            let Some((moved, line)) = bodies.moved_into(body) else { continue };
            let skips =
                |&at: &Label| self.code[at].jump_target().is_some_and(|to| (first + 1..=last).contains(&to));
            let own = (0..first).rev().take_while(|&at| self.is_added(at));
            let place = own.filter(skips).last().map_or(first, |test| test.saturating_sub(1));
            if moved.opcode == INVOKESPECIAL && self.constructs(moved) {
                self.weave.creations.push(place);
            }
            self.weave.moved_lines.push((place, *line));
            self.stand_in(place, moved.clone());
        }
    }

    /// What is left of a method that has nothing of the source to do.
    pub(super) fn find_set_up(&mut self) {
        let method = self.method;
        let count = self.code.len();
        match role(method.class, method.index) {
            Role::Shell { .. } => {
                let bodies = &method.class.weaving.bodies;
                let mut of_execution = self.dispatches.iter().filter(|&(&call, &body)| {
                    bodies.moved_into(body).is_none() && !self.weave.is_in_copy(call)
                });
                let first = of_execution.next().map_or(count, |(&call, _)| call);
                self.weave.stand_ins.retain(|&label, _| label < first);
                self.add(first..count);
            }
            Role::InterType { kind: Introduced::ConstructorPrologue, .. } => self.add_passed_parameters(),
            _ if method.declared_name() == b"<clinit>" && !self.weave.is_empty() => {
                let mut written: Vec<_> = self.weave.added.zeroes().collect();
                let is_alone = written.len() == 1;
                let returns = |at: Label| self.weave.stand_in(at).unwrap_or(&self.code[at]).is_return();
                // An aspect's initialiser ends on the line of its last field.
                let ends_set_up = |at: Label| at > 0 && self.weave.is_handler(at.saturating_sub(3));
                written.retain(|&at| returns(at) && (is_alone || ends_set_up(at)));
                for label in written {
                    self.weave.stand_ins.remove(&label);
                    self.add(label..label + 1);
                }
            }
            _ => {}
        }
    }

    /// A prologue returns an array: the arguments of its call, and then the constructor's own parameters.
    fn add_passed_parameters(&mut self) {
        let count = descriptor::parameters(self.method.member.descriptor).len();
        let stores = (0..self.code.len()).rev().filter(|&at| self.code[at].opcode == AASTORE);
        let start = stores.take(count).last().map_or(self.code.len(), |at| self.expressions.start(at));
        self.add(start..self.code.len());
    }
}

//! What the code behind a branch or a handler does. That tells what its author expected, and what a test could assert.

use ducat_classfile::Label;
use ducat_classfile::opcode::*;

use super::arguments::is_check;
use super::fate::{Fate, is_message};
use super::influence::Influence;

/// What code throws where its author expects never to get.
const NEVER_EXPECTED: [&str; 7] = [
    "AssertionError",
    "Error",
    "IllegalStateException",
    "InternalError",
    "NoWhenBranchMatchedException",
    "RuntimeException",
    "UnsupportedOperationException",
];

/// The methods of the JDK that change no result.
const UPKEEP: [&[u8]; 7] =
    [b"ensureCapacity", b"gc", b"intern", b"onSpinWait", b"setPriority", b"trimToSize", b"yield"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Consequence {
    /// It has no code of its own, and only goes around other code.
    Nothing,
    Log,
    /// It only frees or reserves memory, or waits.
    Upkeep,
    /// It returns or assigns what is at hand, such as a constant.
    Answer,
    /// It throws what says that its input is wrong.
    Rejection,
    /// It throws what says that the program is wrong.
    Failure,
    /// It computes, calls or changes something.
    Work,
}

impl Influence<'_> {
    /// `behind` has the instructions that only run after the way to `start` is taken, in order.
    pub fn consequence(&self, start: Label, behind: &[Label]) -> Consequence {
        let method = &self.flow.method;
        let written = || behind.iter().copied().filter(|&at| self.flow.is_written(at));
        let leaves = |at: Label| {
            let mut edges = self.flow.onward(self.flow.graph.block_at(at));
            let is_last = self.flow.graph.block_at(at).last() == at;
            method.instructions()[at].is_return()
                || (is_last && edges.any(|edge| behind.binary_search(&edge.to).is_err()))
        };
        let first = self.flow.graph.block_at(start);
        let only_throws = self.opcode(first.last()) == ATHROW
            || (!behind.is_empty() && !behind.iter().any(|&at| leaves(at)));
        if only_throws {
            let mut created = first.labels.clone().chain(written()).filter(|&at| self.opcode(at) == NEW);
            let is_failure = created.any(|at| {
                method
                    .class_at(at)
                    .is_some_and(|class| NEVER_EXPECTED.contains(&class.simple_name().as_str()))
            });
            return if is_failure { Consequence::Failure } else { Consequence::Rejection };
        }
        // As the `false` in `Validate.isTrue(size > 0)`.
        let is_checked = |&taker: &Label| method.member_at(taker).is_some_and(|callee| is_check(callee.name));
        if self.opcode(start) == ICONST_0 && self.consumers[start].iter().any(is_checked) {
            return Consequence::Rejection;
        }
        let logs = |at: Label| method.member_at(at).is_some_and(is_message);
        let works = |at: Label| {
            let instruction = &method.instructions()[at];
            let is_work = instruction.is_call()
                || matches!(instruction.opcode, IASTORE..=SASTORE | IADD..=IINC | PUTFIELD | PUTSTATIC);
            is_work && !logs(at) && !self.only_converts(at) && self.fate(at) != Some(Fate::Message)
        };
        if written().any(|at| works(at) && !self.is_upkeep(at)) {
            Consequence::Work
        } else if written().any(works) {
            Consequence::Upkeep
        } else if written().any(logs) {
            Consequence::Log
        } else if written().any(|at| self.opcode(at) != GOTO) {
            Consequence::Answer
        } else {
            Consequence::Nothing
        }
    }

    fn is_upkeep(&self, at: Label) -> bool {
        let stores_null = || matches!(self.operands(at).last().map(|last| &last[..]), Some(&[only]) if self.opcode(only) == ACONST_NULL);
        match self.flow.method.member_at(at).filter(|callee| callee.owner.starts_with(b"java/")) {
            Some(callee) => UPKEEP.contains(&callee.name) || (callee.name == b"fill" && stores_null()),
            None => self.opcode(at) == AASTORE && stores_null(),
        }
    }

    /// Whether a call boxes a value, or gives an empty one.
    fn only_converts(&self, at: Label) -> bool {
        self.flow.method.member_at(at).is_some_and(|callee| {
            let is_in_library = callee.owner.starts_with(b"java/") || callee.owner.starts_with(b"kotlin/");
            is_in_library && (callee.name == b"valueOf" || callee.name.starts_with(b"empty"))
        })
    }
}

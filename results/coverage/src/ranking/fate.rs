//! Follows a value forwards through its method, to the most telling place that it can end in.

use ducat_classfile::opcode::*;
use ducat_classfile::{Label, MemberRef};
use fixedbitset::FixedBitSet;

use super::influence::Influence;

/// From the least telling to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fate {
    /// A log, or the message of an exception.
    Message,
    Call,
    Decision,
    Field,
    Result,
}

impl Influence<'_> {
    /// The fate of what an instruction takes or makes. `None` if it goes nowhere.
    pub fn fate(&self, start: Label) -> Option<Fate> {
        let mut seen = FixedBitSet::with_capacity(self.consumers.len());
        let mut unvisited = vec![start];
        let mut best = None;
        while let Some(at) = unvisited.pop() {
            if !seen.put(at) {
                let fate = self.fate_at(at);
                best = best.max(fate);
                if fate != Some(Fate::Message) {
                    unvisited.extend(&self.consumers[at]);
                }
            }
        }
        best
    }

    /// Whether the object that an instruction loads goes into a longer text, and nowhere else.
    pub fn only_joins_text(&self, load: Label) -> bool {
        let joins = |callee: MemberRef| {
            callee.name.starts_with(b"makeConcat")
                || (callee.owner == b"java/lang/StringBuilder"
                    && callee.descriptor.starts_with(b"(Ljava/lang/String;)"))
        };
        let is_operand = |taker: Label| {
            self.opcode(taker) == INVOKEDYNAMIC
                || self.operands(taker).last().is_some_and(|last| last.contains(&load))
        };
        let mut takers = self.consumers[load].iter();
        self.opcode(load) == ALOAD
            && takers.all(|&taker| is_operand(taker) && self.flow.method.member_at(taker).is_some_and(joins))
    }

    fn fate_at(&self, at: Label) -> Option<Fate> {
        let instruction = &self.flow.method.instructions()[at];
        match instruction.opcode {
            _ if !self.flow.is_written(at) && !instruction.is_return() => None,
            _ if instruction.is_return() => Some(Fate::Result),
            _ if instruction.is_decision() => Some(Fate::Decision),
            PUTFIELD | PUTSTATIC => Some(Fate::Field),
            ATHROW => Some(Fate::Message),
            INVOKEVIRTUAL..=INVOKEINTERFACE => {
                let callee = self.flow.method.member_at(at)?;
                let is_for_effect = callee.descriptor.ends_with(b")V")
                    || self.consumers[at].iter().all(|&next| matches!(self.opcode(next), POP | POP2));
                if is_message(callee) {
                    Some(Fate::Message)
                } else if is_for_effect && !callee.owner.starts_with(b"java/lang/String") {
                    Some(Fate::Call)
                } else {
                    None
                }
            }
            _ => None,
        }
    }
}

pub(super) fn is_message(callee: MemberRef) -> bool {
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| callee.owner.ends_with(ending.as_bytes()));
    ends_in(&["Logger", "/Log"])
        || (callee.name == b"<init>" && ends_in(&["Exception", "Error", "Throwable"]))
}

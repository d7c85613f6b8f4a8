//! Tells the branches whose test would only repeat a pattern: plain guards, arms of a dispatch, and a library's idioms.

use ducat_classfile::opcode::*;
use ducat_classfile::{Instruction, Label};
use ducat_method::items::{Outcome, Turn};

use super::branch::Untaken;
use super::consequence::Consequence;
use super::influence::is_foreign;
use super::inputs::Inputs;
use super::signal::Signal;
use super::topic::Topic;
use crate::Status;

/// An arm with more operations has logic of its own, even if another has the same.
const LONGEST_ARM: usize = 8;

impl Untaken<'_, '_> {
    /// `inputs` decide the branch.
    pub fn routine(&self, topic: Topic, consequence: Consequence, inputs: Inputs) -> Option<Signal> {
        let is_plain_guard = match topic {
            Topic::NotFound | Topic::Setting | Topic::Flag => false,
            Topic::Emptiness | Topic::Type => true,
            _ => inputs.has_only_parameters(),
        };
        match (consequence, topic) {
            (Consequence::Rejection, _) if is_plain_guard => Some(Signal::PlainGuard),
            (Consequence::Answer, Topic::Emptiness) if self.methods.callers.endpoint(self.id).is_none() => {
                Some(Signal::EmptyGuard)
            }
            (Consequence::Nothing, Topic::Presence | Topic::Threshold)
            | (Consequence::Answer, Topic::Presence) => Some(Signal::OnlySkips),
            (Consequence::Answer, Topic::Flag) if self.only_converts_flag() => Some(Signal::OnlySkips),
            (Consequence::Answer | Consequence::Nothing, Topic::Type) => Some(Signal::Dispatch),
            (_, Topic::Case) if self.is_like_tested_arm(topic) => Some(Signal::TableEntry),
            (_, Topic::Type | Topic::Yes | Topic::Bound) if self.is_like_tested_arm(topic) => {
                Some(Signal::Dispatch)
            }
            _ => self.only_drives_library().then_some(Signal::Idiom),
        }
    }

    /// Whether its few operations are those of an arm that has run, and lead to no new code. In a chain of conditions,
    /// that arm must answer the same kind of question.
    fn is_like_tested_arm(&self, topic: Topic) -> bool {
        let influence = self.influence;
        let operation_at = |at: Label| operation(&influence.flow.method.instructions()[at]);
        let own = Vec::from_iter(self.behind.iter().copied().filter_map(operation_at));
        let is_switch = self.turn.is_some_and(|turn| turn.outcome == Outcome::Case);
        let is_alike = |turn: Turn| {
            let (from, to) =
                (influence.label_at(turn.decision.offset)?, influence.label_at(turn.target.offset)?);
            let operations = influence.flow.graph.block_at(to).labels.clone().filter_map(operation_at);
            let is_two_way = matches!(turn.outcome, Outcome::True | Outcome::False);
            let is_sibling = is_switch || (is_two_way && influence.topic(from, to, &|_| false) == topic);
            Some(is_sibling && operations.eq(own.iter().copied()))
        };
        let mut taken = self.method.branches.iter().filter(|(_, status)| *status == Status::Covered);
        (1..=LONGEST_ARM).contains(&own.len())
            && self.calls().into_iter().all(|callee| self.methods.callers.unrun_targets(callee).is_empty())
            && taken.any(|&(turn, _)| is_alike(turn) == Some(true))
    }

    /// Whether its method has no other decision, and computes nothing from the value that the flag chooses.
    fn only_converts_flag(&self) -> bool {
        let callers = self.methods.callers;
        callers.endpoint(self.id).is_none()
            && self.method.branches.len() == 2
            && callers.logic(self.id).is_some_and(|logic| !logic.computes && logic.calls.len() <= 1)
    }

    /// Whether it asks a library's object, and then only makes one more call on that, as in
    /// `manager.contains(item) ? item : manager.merge(item)`.
    fn only_drives_library(&self) -> bool {
        let callee_at =
            |at: Label| self.influence.flow.method.member_at(at).filter(|member| member.is_method());
        let (&[asking], &[call]) = (&self.influence.makers(self.from)[..], &self.calls()[..]) else {
            return false;
        };
        callee_at(asking).is_some_and(|asked| asked.owner == call.owner)
            && is_foreign(call)
            && self.methods.callers.dispatch.id_of(call.owner).is_none()
    }
}

/// What an instruction does, whatever it names. `None` if it only fetches or converts a value.
fn operation(instruction: &Instruction) -> Option<u8> {
    match instruction.opcode {
        NOP..=ALOAD | GETSTATIC | GETFIELD | CHECKCAST | I2L..=I2S | POP..=SWAP | GOTO => None,
        INVOKEVIRTUAL..=INVOKEINTERFACE => Some(INVOKEVIRTUAL),
        IADD..=DADD => Some(IADD),
        opcode => Some(opcode),
    }
}

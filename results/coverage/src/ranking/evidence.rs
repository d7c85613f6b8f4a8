//! Tells whether enough speaks for a test of a branch. Without such evidence, the branch is quiet.
//!
//! What is left over in tested code often makes no difference, or is only there to be safe. So the further a branch is
//! from what a user can choose, and the less its condition names, the more code of its own it must have.

use ducat_classfile::opcode::*;
use ducat_classfile::{Instruction, Label};
use ducat_method::items::{Outcome, Turn};
use rustc_hash::FxHashSet;

use super::branch::Untaken;
use super::consequence::Consequence;
use super::fate::Fate;
use super::influence::is_foreign;
use super::inputs::Inputs;
use super::signal::Signal;
use super::steering::Reach;
use super::topic::Topic;
use crate::Status;

/// So many lines that never ran speak for a test, whatever leads there.
const LEAST_LINES: usize = 2;
/// An arm with more operations has logic of its own, even if another has the same.
const LONGEST_ARM: usize = 8;
const MOST_CONVERTING_CALLS: usize = 3;

impl Untaken<'_, '_> {
    /// Why the branch is not worth a test, unless something shows that it is. `inputs` decide it, and `lines` lie behind it.
    pub fn objection(
        &self,
        topic: Topic,
        consequence: Consequence,
        reach: Reach,
        inputs: Inputs,
        lines: usize,
    ) -> Option<Signal> {
        use Consequence::{Answer, Nothing, Rejection, Work};
        use Topic::*;
        let callers = self.methods.callers;
        let is_direct = reach == Reach::Steered(0);
        let is_up_to_caller = is_direct && inputs.has_parameter();
        let is_endpoint = callers.endpoint(self.id).is_some();
        // The constants of a pair of cases may be a rule. Those of a longer row are a table.
        let least_alike = if topic == Case { 2 } else { 1 };
        let has_evidence = match (consequence, topic) {
            (_, Null | Remainder | Bookkeeping) => false,
            (_, Case | Type | Yes | Bound) if self.tested_arms_like_it(topic) >= least_alike => {
                return Some(Signal::Dispatch);
            }
            (Rejection, Setting | Flag | NotFound) => true,
            (Rejection, _) if inputs.has_only_parameters() || matches!(topic, Emptiness | Type) => {
                return Some(Signal::PlainGuard);
            }
            (Rejection, _) => matches!(topic, Yes | No | Threshold) || is_endpoint,
            (Work | Answer, _) if self.throws_anyway() => return Some(Signal::Fate(Fate::Message)),
            (Work | Answer, _) if is_endpoint => true,
            (Work | Answer, Type) if self.only_converts_other_type() => return Some(Signal::OtherForm),
            (_, Elements) if callers.is_plain_loop(self.id) => return Some(Signal::PlainLoop),
            (Work | Answer, Setting) | (Work, Case | Elements) => true,
            (Work, Flag) if reach != Reach::Indirect => true,
            (Work, Presence) if reach != Reach::Indirect => lines > 0,
            (Work, Yes | Threshold | NotFound) if is_direct => !self.only_drives_library(),
            // The project may know that its own lookup never fails, but it has no say in a library's.
            (Work, NotFound) => self.asks_library(),
            (Work, Bound) if !is_up_to_caller => false,
            (Work, _) => lines >= LEAST_LINES,
            (Answer, Emptiness) => return Some(Signal::EmptyGuard),
            (Answer, Case | Threshold) => is_up_to_caller,
            (Answer, NotFound) => is_direct && !self.only_gives_null(),
            (Answer, Flag) => is_direct && callers.logic(self.id).is_some_and(|logic| logic.computes),
            (Nothing, Setting | Flag) => is_direct,
            (Nothing | Answer, Yes | No) => {
                is_direct && !inputs.has_only_parameters() && self.avoided_throw().is_some()
            }
            _ => false,
        };
        if has_evidence { self.is_taken_in_copy().then_some(Signal::Copy) } else { Some(Signal::Weak) }
    }

    fn is_taken_in_copy(&self) -> bool {
        let callers = self.methods.callers;
        let position = self.method.branches.iter().position(|&(turn, _)| Some(turn) == self.turn);
        let mut copies = callers.running_copies_of(self.id).filter_map(|copy| callers.report_of(copy));
        copies.any(|copy| {
            position
                .and_then(|at| copy.branches.get(at))
                .is_some_and(|&(_, status)| status == Status::Covered)
        })
    }

    /// How many arms that have run have its few operations. In a chain of conditions, they must answer the same kind of
    /// question. None does if it leads to new code.
    fn tested_arms_like_it(&self, topic: Topic) -> usize {
        let influence = self.influence;
        let own = self.operations(self.behind.iter().copied());
        if !(1..=LONGEST_ARM).contains(&own.len()) || self.leads_to_new_code() {
            return 0;
        }
        let is_switch = self.turn.is_some_and(|turn| turn.outcome == Outcome::Case);
        let start_if_alike = |turn: Turn| {
            let (from, to) =
                (influence.label_at(turn.decision.offset)?, influence.label_at(turn.target.offset)?);
            let operations = self.operations(influence.flow.graph.block_at(to).labels.clone());
            let is_two_way = matches!(turn.outcome, Outcome::True | Outcome::False);
            let is_sibling = is_switch || (is_two_way && influence.topic(from, to, &|_| false) == topic);
            (is_sibling && operations == own).then_some(to)
        };
        let taken = self.method.branches.iter().filter(|(_, status)| *status == Status::Covered);
        FxHashSet::from_iter(taken.filter_map(|&(turn, _)| start_if_alike(turn))).len()
    }

    /// Whether tests give the value another type, and this one only goes through a few calls of tested code or libraries.
    fn only_converts_other_type(&self) -> bool {
        let influence = self.influence;
        let tested_value = |decision: Label| {
            let test = influence
                .makers(decision)
                .into_iter()
                .find(|&maker| influence.opcode(maker) == INSTANCEOF)?;
            // Each test of a parameter has a load of its own.
            let source = |maker: Label| influence.flow.method.instructions()[maker].slot().ok_or(maker);
            Some(Vec::from_iter(influence.makers(test).into_iter().map(source)))
        };
        let is_other_type = |turn: &Turn| {
            let ends = influence.label_at(turn.decision.offset).zip(influence.label_at(turn.target.offset));
            ends.is_some_and(|(from, to)| {
                matches!(turn.outcome, Outcome::True | Outcome::False)
                    && tested_value(from) == tested_value(self.from)
                    && influence.topic(from, to, &|_| false) == Topic::Type
            })
        };
        let work = self.operations(self.behind.iter().copied());
        let mut taken = self.method.branches.iter().filter(|(_, status)| *status == Status::Covered);
        work.iter()
            .all(|operation| matches!(*operation, INVOKEVIRTUAL | NEW | ISTORE..=ASTORE | IRETURN..=RETURN))
            && self.calls().len() <= MOST_CONVERTING_CALLS
            && !self.has_text()
            && !self.leads_to_new_code()
            && taken.any(|(turn, _)| is_other_type(turn))
    }

    fn only_gives_null(&self) -> bool {
        self.behind.iter().all(|&at| matches!(self.influence.opcode(at), ACONST_NULL | ARETURN | GOTO | POP))
    }

    fn leads_to_new_code(&self) -> bool {
        self.calls().into_iter().any(|callee| !self.methods.callers.unrun_targets(callee).is_empty())
    }

    pub fn operations(&self, labels: impl Iterator<Item = Label>) -> Vec<u8> {
        labels.filter_map(|at| operation(&self.influence.flow.method.instructions()[at])).collect()
    }

    pub fn asks_library(&self) -> bool {
        let makers = self.influence.makers(self.from);
        let mut callees = makers.iter().filter_map(|&at| self.influence.flow.method.member_at(at));
        callees
            .any(|callee| is_foreign(callee) && self.methods.callers.dispatch.id_of(callee.owner).is_none())
    }

    /// Whether it asks a library's object, and then only makes one more call on that, as in
    /// `manager.contains(item) ? item : manager.merge(item)`.
    fn only_drives_library(&self) -> bool {
        let (&[asking], &[call]) = (&self.influence.makers(self.from)[..], &self.calls()[..]) else {
            return false;
        };
        self.influence.flow.method.member_at(asking).is_some_and(|asked| asked.owner == call.owner)
            && self.asks_library()
    }

    /// Whether it leads straight to a `throw` that has run, so that it only chooses what that says.
    fn throws_anyway(&self) -> bool {
        let flow = &self.influence.flow;
        let rest = self.behind.last().and_then(|&last| flow.onward(flow.graph.block_at(last)).next());
        rest.is_some_and(|edge| self.starts_throw(edge.to))
    }

    fn starts_throw(&self, at: Label) -> bool {
        self.influence.opcode(self.influence.flow.graph.block_at(at).last()) == ATHROW
    }

    /// Where the other outcome throws at once, so that this one is all that a rule allows.
    pub fn avoided_throw(&self) -> Option<Label> {
        let flow = &self.influence.flow;
        let mut targets = flow.onward(flow.graph.block_at(self.from)).map(|edge| edge.to);
        targets.find(|&to| self.turn.is_some() && to != self.to && self.starts_throw(to))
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

//! Estimates what a test is worth for a branch or a handler at which the tests stop.
//!
//! Code of its own behind a branch shows that its author expected the case. Without that, the branch must be decided by
//! something that a test can [steer](super::steering), and that no earlier condition has looked at.

use std::hash::BuildHasher;

use ducat_classfile::opcode::GETSTATIC;
use ducat_classfile::{Constant, Label, MemberRef, access};
use ducat_method::items::{Outcome, Turn};
use ducat_witness::LoopOutcome;
use rustc_hash::FxBuildHasher;

use super::arguments::Question;
use super::callers::MethodId;
use super::consequence::Consequence;
use super::fate::is_message;
use super::guards::past_retest;
use super::influence::Influence;
use super::signal::{Doubt, Signal};
use super::steering::{Methods, Reach};
use super::topic::Topic;
use super::unrun::subjects_of_calls;
use crate::{MethodReport, Status};

/// How many of the lines behind a branch are shown.
const MOST_SHOWN: usize = 4;

/// A way that no test takes, from code that has run.
pub(super) struct Untaken<'u, 'c> {
    pub methods: &'u Methods<'c>,
    pub id: MethodId,
    pub method: &'u MethodReport,
    pub influence: &'u Influence<'c>,
    /// `None` for a handler.
    pub turn: Option<Turn>,
    /// The decision, or else the start of what the handler guards.
    pub from: Label,
    pub to: Label,
    /// The instructions that never ran because of it.
    pub behind: Vec<Label>,
}

impl<'c> Untaken<'_, 'c> {
    pub fn signals(&self) -> Vec<Signal> {
        let consequence = self.consequence();
        let lines = self.lines_behind();
        let mut signals = match self.turn {
            Some(turn) => self.of_branch(turn, consequence, lines),
            None if self.catches_bad_input() && consequence != Consequence::Failure => {
                let objection = match consequence {
                    Consequence::Nothing | Consequence::Log => Some(Signal::Weak),
                    Consequence::Rejection if !self.has_text() => Some(Signal::Rewraps),
                    _ => None,
                };
                [Signal::Handler, Signal::BadInput].into_iter().chain(objection).collect()
            }
            None => vec![Signal::Handler, Signal::Doubt(Doubt::Exception)],
        };
        let is_allowed = self.is_allowed(consequence);
        signals.insert(2, if is_allowed { Signal::Allowed } else { Signal::Consequence(consequence) });
        if lines > 0 {
            signals.insert(3, Signal::LinesBehind(lines));
        }
        signals.extend(self.methods.callers.exits(&self.calls()).then_some(Signal::Exits));
        signals
    }

    /// Whether it has no work of its own, and only gets past a `throw`.
    pub fn is_allowed(&self, consequence: Consequence) -> bool {
        matches!(consequence, Consequence::Nothing | Consequence::Answer) && self.avoided_throw().is_some()
    }

    /// How many lines never ran because of it, with those of the helpers that it leads to.
    fn lines_behind(&self) -> usize {
        let callers = self.methods.callers;
        let parts =
            callers.parts_behind(&self.calls()).into_iter().filter_map(|part| callers.report_of(part));
        self.own_lines_behind().len() + parts.map(|part| part.lines.len()).sum::<usize>()
    }

    fn own_lines_behind(&self) -> Vec<u16> {
        let mut lines: Vec<_> = self.behind.iter().map(|&at| self.influence.flow.method.lines[at]).collect();
        lines.retain(|line| self.method.lines.get(line).is_some_and(|line| line.status == Status::Missed));
        lines.sort_unstable();
        lines.dedup();
        lines
    }

    /// The lines that show a reader what it is about.
    pub fn lines_at_stake(&self) -> Vec<u16> {
        let mut lines = self.own_lines_behind();
        lines.truncate(MOST_SHOWN);
        if lines.is_empty() {
            lines.extend(self.avoided_throw().map(|at| self.influence.flow.method.lines[at]));
        }
        lines
    }

    /// Whether the code behind it has a text of its own, such as a message.
    pub fn has_text(&self) -> bool {
        let method = &self.influence.flow.method;
        self.behind.iter().filter(|&&at| self.influence.flow.is_written(at)).any(|&at| {
            let constant =
                method.instructions()[at].constant_index().map(|index| method.class.file.pool.get(index));
            matches!(constant, Some(Constant::String(_)))
                || method.member_at(at).is_some_and(|callee| callee.name.starts_with(b"makeConcat"))
        })
    }

    /// What the code behind it calls.
    pub fn calls(&self) -> Vec<MemberRef<'c>> {
        let members = self.behind.iter().filter_map(|&at| self.influence.flow.method.member_at(at));
        members.filter(|member| member.is_method()).collect()
    }

    /// For a flag of an inner method, the public method that alone gives it the missing value.
    pub fn only_way_in(&self) -> Option<MethodId> {
        let &[flag] = &self.influence.makers(self.from)[..] else { return None };
        if self.topic(self.turn?) != Topic::Flag || self.methods.callers.is_api(self.id) {
            return None;
        }
        self.methods.caller_with_new_value(self.id, self.influence.flow.method.instructions()[flag].slot()?)
    }

    /// One of them is equal for the ways that one test would likely take together: those to one place, those for one
    /// setting or flag, for the limits of one value, in a class for the same work or for the same condition in its
    /// helpers, and in a package the copies of one guard and the like work of methods with one name.
    pub fn subjects(&self) -> Vec<u64> {
        let Self { influence, id: id @ (class, _), from, to, .. } = *self;
        let method = &influence.flow.method;
        let hash = FxBuildHasher;
        let mut subjects = subjects_of_calls(self.methods.callers, id, &self.calls());
        subjects.push(hash.hash_one((id, to)));
        let work = (self.turn.map(|turn| self.topic(turn)), self.operations(self.behind.iter().copied()));
        subjects.push(hash.hash_one((method.class.file.name.package(), &self.method.name, work)));
        if self.turn.is_none() {
            let caught = method.code.handlers.iter().find(|handler| handler.target == to);
            let caught =
                caught.and_then(|handler| method.class.file.pool.class_name(handler.catch_type).ok());
            let only_wraps = self.consequence() == Consequence::Rejection;
            subjects.push(
                hash.hash_one((caught, (!only_wraps).then(|| (class, influence.shape_at(&self.behind))))),
            );
        }
        let Some(turn) = self.turn.filter(|turn| turn.outcome != Outcome::Case) else { return subjects };
        let topic = self.topic(turn);
        if let Some(consequence) = influence.shape_at(&self.behind) {
            // Each sibling has a lookup of its own.
            let asked = influence.shape_at(&influence.asked_at(from)).filter(|_| topic != Topic::NotFound);
            subjects.push(hash.hash_one((method.class.file.name.package(), topic, asked, consequence)));
        }
        let calls = Vec::from_iter(self.calls().iter().map(|callee| callee.name));
        if !calls.is_empty() && !matches!(topic, Topic::Setting | Topic::Flag) {
            subjects.push(hash.hash_one((class, topic, calls, self.operations(self.behind.iter().copied()))));
        }
        let makers = influence.makers(from);
        let instructions = || makers.iter().map(|&maker| &method.instructions()[maker]);
        let has_call = instructions().any(|maker| maker.is_call());
        match topic {
            Topic::Setting => {
                subjects.push(hash.hash_one((class, influence.setting_of(from).map(|setting| setting.name))))
            }
            Topic::Flag => {
                let flow = &influence.flow;
                let reads = influence.feeders(from).iter().filter_map(|&at| flow.use_at(at));
                let names = Vec::from_iter(reads.map(|read| &flow.variables[flow.uses[read].variable].name));
                subjects.extend((!names.is_empty()).then(|| hash.hash_one((class, names))));
            }
            Topic::Threshold => {
                let values = instructions().filter(|maker| maker.is_call() || maker.is_load());
                let values =
                    Vec::from_iter(values.map(|maker| maker.constant_index().ok_or((id, maker.slot()))));
                subjects.extend((!values.is_empty()).then(|| hash.hash_one((class, values))));
            }
            topic if has_call && !self.methods.callers.is_api(id) => {
                let operands = makers.iter().flat_map(|&maker| influence.feeders(maker));
                let literals =
                    operands.filter(|&&at| influence.is_literal(at)).map(|&at| &method.instructions()[at]);
                let parts =
                    instructions().chain(literals).map(|part| (part.constant_index(), part.small_int()));
                subjects.push(hash.hash_one((class, topic, Vec::from_iter(parts))));
            }
            _ => {}
        }
        subjects
    }

    fn consequence(&self) -> Consequence {
        let asks_logger = |&at: &Label| self.influence.flow.method.member_at(at).is_some_and(is_message);
        if self.turn.is_some() && self.influence.makers(self.from).iter().any(asks_logger) {
            return Consequence::Log;
        }
        let consequence =
            self.influence.consequence(past_retest(&self.influence.flow, self.to), &self.behind);
        // A public method says so if it is called at the wrong time.
        let is_misuse = |&at: &Label| {
            self.influence
                .flow
                .method
                .class_at(at)
                .is_some_and(|class| class == b"java/lang/IllegalStateException")
        };
        let is_told = consequence == Consequence::Failure && self.behind.iter().any(is_misuse);
        if is_told && self.methods.callers.is_api(self.id) { Consequence::Rejection } else { consequence }
    }

    fn catches_bad_input(&self) -> bool {
        let method = &self.influence.flow.method;
        let callers = self.methods.callers;
        // A helper often parses only what its caller has found to be digits.
        let is_helper =
            !callers.is_api(self.id) && (!callers.is_exposed(self.id) || method.member.is(access::STATIC));
        method.code.handlers.iter().filter(|handler| handler.target == self.to).any(|handler| {
            let caught = method.class.file.pool.class_name(handler.catch_type);
            !(is_helper && caught.is_ok_and(|class| class.ends_with(b"NumberFormatException")))
                && callers.bad_input_reaches(self.id, handler)
        })
    }

    /// Whether it compares an object's own class with an interface or an abstract class of the project.
    fn asks_for_abstract_class(&self) -> bool {
        let (method, classes) = (&self.influence.flow.method, &self.methods.callers.dispatch.classes);
        let mut operands = self.influence.makers(self.from);
        if let &[call] = &operands[..] {
            operands = self.influence.makers(call);
        }
        let is_abstract = |&at: &Label| {
            let named = method.instructions()[at].constant_index().filter(|_| self.influence.is_literal(at));
            let class = named.and_then(|index| classes.get(method.class.file.pool.class_name(index).ok()?));
            class.is_some_and(|class| class.is(access::ABSTRACT))
        };
        operands.iter().any(is_abstract)
            && operands
                .iter()
                .any(|&at| method.member_at(at).is_some_and(|callee| callee.name == b"getClass"))
    }

    fn topic(&self, turn: Turn) -> Topic {
        match turn.outcome {
            Outcome::Case => Topic::Case,
            Outcome::Default => Topic::Remainder,
            _ => self.influence.topic(self.from, self.to, &|callee| self.methods.callers.looks_up(callee)),
        }
    }

    fn of_branch(&self, turn: Turn, consequence: Consequence, lines: usize) -> Vec<Signal> {
        let Self { influence, from: at, .. } = *self;
        let callers = self.methods.callers;
        let slice = influence.slice(&[at], None);
        let inputs = influence.inputs_of(&slice, at);
        let endpoint = callers.endpoint(self.id);
        let is_plain = inputs.has_only_parameters() && !slice.has_foreign_call;
        let is_optional = is_plain && endpoint.is_some_and(|endpoint| endpoint.optional.meets(inputs));
        let topic = match self.topic(turn) {
            Topic::Null if is_optional => Topic::Flag,
            topic => topic,
        };
        let reach = self.methods.reach(self.id, inputs, influence.setting_of(at));
        let question = if slice.has_call { Question::Other } else { influence.question([at]) };
        let overlaps = influence.tested_before(at, question).meets(inputs);
        let mut signals = vec![Signal::Branch, Signal::Topic(topic)];
        if topic == Topic::Elements {
            signals.push(match influence.loop_outcome(at, self.to) {
                Some(LoopOutcome::Repeat) => Signal::SecondRound,
                Some(_) => Signal::FirstRound,
                None => Signal::FirstElement,
            });
        }
        signals.extend(endpoint.map(|_| Signal::Endpoint));
        let before = influence.deciding(influence.guards(at).ones());
        let is_by_arguments = is_plain && !overlaps && (inputs | before).has_only_parameters();
        signals.push(match reach {
            Reach::Steered(_) | Reach::Indirect if callers.is_called_by_tests(self.id) => {
                Signal::CalledByTests
            }
            Reach::Steered(0) if topic != Topic::Setting && callers.is_fed(self.id) => Signal::Indirect,
            Reach::Steered(0) if is_by_arguments && topic != Topic::Flag => Signal::ByArgument,
            Reach::Steered(0) => Signal::access(callers, self.id),
            // That the same object is called says nothing of the states that it can be in.
            Reach::Steered(calls) if inputs.has_parameter() || topic == Topic::Setting => {
                Signal::Steered(calls)
            }
            Reach::Steered(_) | Reach::Indirect => Signal::Indirect,
            Reach::Closed => Signal::Doubt(Doubt::Callers),
        });

        let has_purpose = match consequence {
            Consequence::Work => topic.is_named() || topic == Topic::NotFound,
            // The conditions of a chain overlap by their nature, but the cases of a switch do not.
            Consequence::Answer => topic == Topic::Case && turn.outcome != Outcome::Case,
            _ => false,
        };
        let mut own_pairs = self.method.pairs().filter(|pair| pair.turn == Some(turn)).peekable();
        let is_static = influence.makers(at).into_iter().all(|maker| influence.opcode(maker) == GETSTATIC);
        let is_direct = reach == Reach::Steered(0);
        let is_steered_limit =
            topic == Topic::Threshold && inputs.has_parameter() && matches!(reach, Reach::Steered(_));
        // Unlike a named case, type or property, it does not show that the author has met such a value.
        let takes_arguments = |&maker: &Label| {
            influence.flow.method.member_at(maker).is_some_and(|callee| !callee.descriptor.starts_with(b"()"))
        };
        let is_vague = (topic == Topic::Yes && influence.makers(at).iter().any(takes_arguments))
            || (topic == Topic::Elements && influence.loop_outcome(at, self.to).is_none());
        let doubt = if own_pairs.peek().is_some() && own_pairs.all(|pair| pair.status == Status::Infeasible) {
            Some(Doubt::Refuted)
        } else if (!inputs.is_open() || is_static) && turn.outcome != Outcome::Case {
            Some(Doubt::Fixed)
        } else if topic == Topic::Case && self.asks_for_abstract_class() {
            Some(Doubt::Abstract)
        } else if inputs.has_only_parameters()
            && endpoint.is_some_and(|endpoint| endpoint.validated.meets(inputs))
        {
            Some(Doubt::Framework).filter(|_| !has_purpose)
        } else if consequence == Consequence::Failure || (consequence == Consequence::Rejection && !is_direct)
        {
            Some(Doubt::Defensive)
        } else if overlaps && !has_purpose {
            Some(Doubt::Tied)
        } else if !is_direct && !topic.is_named() && topic != Topic::NotFound && !is_steered_limit {
            Some(if inputs.has_parameter() { Doubt::Callers } else { Doubt::State })
        } else if (consequence == Consequence::Nothing || (!is_direct && topic != Topic::Elements))
            && !inputs.has_parameter()
            && topic != Topic::Setting
        {
            Some(Doubt::State)
        } else if (reach == Reach::Indirect && inputs.has_parameter() && is_vague)
            || self.methods.is_asked_by_callers(self.id, inputs, influence.shape_at(&influence.asked_at(at)))
        {
            Some(Doubt::Callers)
        } else {
            None
        };
        signals.extend((overlaps && has_purpose && topic != Topic::Case).then_some(Signal::Overlap));
        signals.extend(doubt.map(Signal::Doubt));
        signals.extend(self.objection(topic, consequence, reach, inputs, lines));
        if signals.iter().all(|signal| signal.quiet().is_none()) {
            signals.extend(self.doubt_of_feeding(topic, consequence, inputs, lines).map(Signal::Doubt));
        }
        signals
    }
}

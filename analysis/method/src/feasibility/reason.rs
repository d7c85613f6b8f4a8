//! Says why an edge cannot be taken, as in "at line 17, `found` is false".

use ducat_classfile::opcode::*;
use ducat_classfile::{Label, Member, display};
use fixedbitset::FixedBitSet;

use super::conflict::{Conflict, Side};
use super::obstacle::{Obstacle, Reason};
use super::pass::Obstacles;
use super::project::{FIRST_LITERAL, Project};
use super::range::{Comparison, Range};
use super::state::Cause;
use crate::Flow;
use crate::conditions::{TestedOperand, quoted, tested_operands};
use crate::flow::{Edge, Liveness};
use crate::items::{Outcome, Turn};
use crate::source_names::name_of_callee;

/// How many obstacles a reason names.
const NAMED_OBSTACLES: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Narrator<'n, 'a> {
    pub project: &'n Project<'n>,
    pub flow: &'n Flow<'a>,
    pub liveness: &'n Liveness<'n, 'a>,
}

impl Narrator<'_, '_> {
    /// What keeps a pass from an instruction, or else from the edge `then` after it. `None` if no obstacle does.
    pub fn obstacle(self, obstacles: &Obstacles, at: Label, then: Option<Edge>) -> Option<Obstacle> {
        if let Some((&edge, &conflict)) = then.and_then(|edge| obstacles.get_key_value(&edge)) {
            return Some(Obstacle([self.reason(edge, conflict)].into()));
        }
        let graph = &self.flow.graph;
        let before = self.liveness.leading_to(&[graph.index_at(at)], None);
        let last = self.flow.method.labels().end - 1;
        let leads_there = |edge: &Edge| before.contains(graph.index_at(edge.to.min(last)).index());
        let mut obstacles: Vec<_> = obstacles.iter().filter(|(edge, _)| leads_there(edge)).collect();
        // One that closes every way says it all.
        let mut nearest = obstacles.iter().rev().filter(|(edge, _)| edge.from < at).take(NAMED_OBSTACLES);
        if let Some(&(&edge, &conflict)) = nearest.find(|(edge, _)| self.is_on_every_way(**edge, at)) {
            return Some(Obstacle([self.reason(edge, conflict)].into()));
        }
        // Of those before it, the last in the code are the most telling.
        if obstacles.iter().any(|(edge, _)| edge.from < at) {
            obstacles.retain(|(edge, _)| edge.from < at);
        }
        let named = obstacles.iter().skip(obstacles.len().saturating_sub(NAMED_OBSTACLES));
        let mut reasons: Vec<_> = named.map(|&(&edge, &conflict)| self.reason(edge, conflict)).collect();
        reasons.dedup();
        (!reasons.is_empty()).then(|| Obstacle(reasons.into()))
    }

    /// Whether the method's entry leads to an instruction only by way of an edge.
    fn is_on_every_way(self, edge: Edge, at: Label) -> bool {
        let Flow { graph, method, .. } = self.flow;
        let mut seen = FixedBitSet::with_capacity(graph.blocks.len());
        let mut unvisited = vec![0];
        while let Some(start) = unvisited.pop() {
            if !seen.put(graph.index_at(start).index()) {
                let block = graph.block_at(start);
                unvisited.extend(graph.exits(block).iter().filter(|&&exit| exit != edge).map(|exit| exit.to));
                unvisited.extend(graph.handler_starts(method, block));
            }
        }
        !seen.contains(graph.index_at(at).index())
    }

    fn reason(self, edge: Edge, conflict: Conflict) -> Reason {
        let at = edge.from;
        let place = self.place(at);
        let words = match (conflict, self.callee(at)) {
            (Conflict::Compared { sides, order, is_of_objects }, _) => {
                return self.with_consequence(
                    format!("at {place}, {}", self.compared(at, sides, order, is_of_objects)),
                    edge,
                );
            }
            (Conflict::Null(cause), _) => {
                format!("the object is null{}, so it throws", self.because(at, cause))
            }
            (Conflict::Throws(cause), Some(callee)) => {
                format!("{callee} throws with the values that it gets{}", self.because(at, cause))
            }
            (Conflict::Throws(_), None) if self.flow.method.instructions()[at].opcode == CHECKCAST => {
                "the object is of another class, so the cast throws".into()
            }
            (Conflict::Throws(cause), None) => {
                format!("the index or the size is out of range{}, so it throws", self.because(at, cause))
            }
        };
        Reason { words: format!("at {place}, {words}"), ruled_out: None }
    }

    pub fn place(self, at: Label) -> String {
        match self.flow.method.lines[at] {
            0 => format!("offset {}", self.flow.method.offset(at)),
            line => format!("line {line}"),
        }
    }

    /// What an instruction calls, as in "`trim()`".
    pub fn callee(self, at: Label) -> Option<String> {
        let method = &self.flow.method;
        let callee = method.member_at(at).filter(|member| member.is_method())?;
        Some(match callee.name {
            b"<init>" => format!("`new {}()`", callee.owner.simple_name()),
            name => format!("`{}()`", name_of_callee(method.class.language, name)),
        })
    }

    fn compared(self, at: Label, sides: [Side; 2], order: Comparison, is_of_objects: bool) -> String {
        let operands = tested_operands(self.flow, at);
        let name = |operand: &TestedOperand| {
            operand.text.as_ref().map_or("the value".into(), |text| format!("`{text}`"))
        };
        let [one, other] = sides.map(|side| side.range);
        let are_apart = one.and(other).is_none() || one.high <= other.low || other.high <= one.low;
        let is_unequal =
            !order.has(Comparison::EQUAL) && self.flow.method.instructions()[at].switch().is_none();
        let is_constant = |operand: &TestedOperand, side: usize| {
            let of_enum = sides[side].range.constant().and_then(|number| self.project.enum_constant(number));
            let is_named = |constant: &Member| {
                operand.text.as_ref().is_some_and(|text| text.as_bytes().ends_with(constant.name))
            };
            operand.is_constant || (is_of_objects && of_enum.is_some_and(is_named))
        };
        match &operands[..] {
            [left, right] if !are_apart && !left.is_constant && !right.is_constant => {
                let cause = if sides[0].cause == Cause::Unknown { sides[1].cause } else { sides[0].cause };
                format!(
                    "{} is {} {}{}",
                    name(left),
                    order.words(is_of_objects),
                    name(right),
                    self.because(at, cause)
                )
            }
            _ => {
                let facts =
                    operands.iter().zip(0..2).filter(|&(operand, side)| !is_constant(operand, side)).map(
                        |(operand, side)| {
                            let Side { mut range, cause } = sides[side];
                            // A range has room for only one of the constants that its value is not.
                            if let Some(constant) = sides[1 - side].range.constant().filter(|_| is_unequal) {
                                range = range.without(constant).unwrap_or(range);
                            }
                            let known = if is_of_objects {
                                self.object(range)
                            } else {
                                number(range, operand.descriptor)
                            };
                            format!("{} is {known}{}", name(operand), self.because(at, cause))
                        },
                    );
                let facts: Vec<_> = facts.collect();
                if facts.is_empty() { "it compares constants".into() } else { facts.join(" and ") }
            }
        }
    }

    /// What is known of a value whose type has this descriptor.
    pub fn value(self, range: Range, descriptor: &[u8]) -> String {
        if descriptor.len() > 1 { self.object(range) } else { number(range, descriptor) }
    }

    fn object(self, range: Range) -> String {
        let constant = |number| Some(format!("`{}`", display(self.project.enum_constant(number)?.name)));
        match (range.constant(), range.hole.and_then(constant)) {
            (Some(0), _) => "null".into(),
            (Some(number), _) if let Some(name) = constant(number) => name,
            (Some(number), _) if let Some(text) = self.project.literal(number) => {
                format!("`{}`", quoted(display(&text).encode_utf16(), '"'))
            }
            (_, Some(name)) => format!("not {name}"),
            _ if !range.has(0) && range.high < FIRST_LITERAL => "another constant".into(),
            _ if !range.has(0) => "not null".into(),
            _ => "another object or null".into(),
        }
    }

    /// Where a fact comes from, with a space before it.
    pub fn because(self, at: Label, cause: Cause) -> String {
        match cause {
            Cause::Unknown => String::new(),
            Cause::Callers => " in every call of this private method".into(),
            Cause::Constructors => " after every constructor".into(),
            Cause::Initialiser => " once its class is initialised".into(),
            Cause::Way => " on this value's way".into(),
            Cause::Write => " after that write".into(),
            Cause::Instruction(earlier) => {
                let earlier = usize::from(earlier);
                let place = self.place(earlier);
                match self.callee(earlier) {
                    _ if place == self.place(at) => String::new(),
                    Some(callee) => format!(" after {callee} at {place}"),
                    None => format!(" after {place}"),
                }
            }
        }
    }

    fn with_consequence(self, cause: String, edge: Edge) -> Reason {
        let flow = self.flow;
        let turn = flow.decision_at(edge.from).and_then(|decision| {
            Some(Turn::of(flow, decision, decision.arms.iter().find(|arm| arm.edges.contains(&edge))?))
        });
        let consequence = match turn.map(|turn| turn.outcome) {
            Some(Outcome::True | Outcome::False) => {
                return Reason { words: cause, ruled_out: turn.map(|turn| (flow.method.index, turn)) };
            }
            Some(Outcome::Default) => "the switch never takes its default".into(),
            Some(Outcome::Case) => format!("the switch never goes to {}", self.place(edge.to)),
            None => format!("it never goes on to {}", self.place(edge.to)),
        };
        Reason { words: format!("{cause}, so {consequence}"), ruled_out: None }
    }
}

/// `descriptor` is that of its type, or empty.
fn number(range: Range, descriptor: &[u8]) -> String {
    let Range { low, high, hole } = range;
    let word = |number: i64| match (descriptor, u16::try_from(number)) {
        (b"Z", _) => (number != 0).to_string(),
        (b"C", Ok(letter @ 0x20..0x7F)) => quoted([letter], '\''),
        _ => number.to_string(),
    };
    let is_open = |bound: i64| bound.unsigned_abs() >= i32::MAX as u64 - 0xFFFF;
    let span = match (range.constant(), is_open(low), is_open(high)) {
        (Some(constant), ..) => return word(constant),
        (_, true, true) => {
            return hole.map_or(format!("from {low} to {high}"), |hole| format!("not {}", word(hole)));
        }
        (_, true, false) => format!("at most {}", word(high)),
        (_, false, true) => format!("at least {}", word(low)),
        _ => format!("from {} to {}", word(low), word(high)),
    };
    hole.map_or(span.clone(), |hole| format!("{span} but not {}", word(hole)))
}

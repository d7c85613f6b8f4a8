//! Says why an edge cannot be taken, as in "at 17, found is false".

use ducat_classfile::opcode::{IF_ACMPEQ, IFEQ};
use ducat_classfile::{Label, display};

use super::knowledge::{Holder, Property, Value};
use super::obstacle::Reason;
use super::range::Range;
use super::transfer::Conflict;
use crate::Flow;
use crate::flow::{Edge, Location};
use crate::items::{Outcome, Turn};

pub(super) fn of(flow: &Flow, edge: Edge, conflict: Conflict) -> Reason {
    let descriptions: Vec<_> =
        conflict.iter().filter_map(|&value| description(flow, edge.from, value)).collect();
    let names: Vec<_> =
        conflict.iter().filter_map(|&value| Some(name(flow, edge.from, value)?.text)).collect();
    let are_apart =
        conflict[0].range.high < conflict[1].range.low || conflict[1].range.high < conflict[0].range.low;
    let cause = match (names.as_slice(), descriptions.as_slice()) {
        ([one, other], _) if !are_apart && conflict.iter().all(|value| value.range.constant().is_none()) => {
            format!("{one} and {other} have been compared before")
        }
        (_, []) => "the values are known".into(),
        _ => descriptions.join(" and "),
    };
    with_consequence(format!("at {}, {cause}", place(flow, edge.from)), flow, edge)
}

fn place(flow: &Flow, at: Label) -> String {
    match flow.method.lines[at] {
        0 => format!("offset {}", flow.method.offset(at)),
        line => line.to_string(),
    }
}

fn with_consequence(cause: String, flow: &Flow, edge: Edge) -> Reason {
    let instruction = &flow.method.instructions()[edge.from];
    let turn = flow.decision_at(edge.from).and_then(|decision| {
        Some(Turn::of(flow, decision, decision.arms.iter().find(|arm| arm.edges.contains(&edge))?))
    });
    let consequence = match turn.map(|turn| turn.outcome) {
        Some(Outcome::True | Outcome::False) => {
            return Reason { words: cause, ruled_out: turn.map(|turn| (flow.method.index, turn)) };
        }
        Some(Outcome::Default) => "the switch never takes its default".into(),
        Some(Outcome::Case) => format!("the switch never goes to {}", place(flow, edge.to)),
        None if instruction.targets().next().is_some() => {
            format!("it never goes on to {}", place(flow, edge.to))
        }
        None => "it throws".into(),
    };
    Reason { words: format!("{cause}, so {consequence}"), ruled_out: None }
}

/// What the source calls a value.
struct Name {
    text: String,
    is_boolean: bool,
}

fn name(flow: &Flow, at: Label, value: Value) -> Option<Name> {
    let term = value.term?;
    let (holder, descriptor) = match term.holder {
        Holder::Slot(slot) => match flow.method.variable_at(slot, at) {
            Some(variable) => (display(variable.name).into_owned(), variable.descriptor),
            None if flow.method.class.keeps_names => return None,
            None => (format!("local{slot}"), &b""[..]),
        },
        Holder::Field(location) => match flow.locations[usize::from(location)] {
            Location::Field { name, descriptor, .. } => (format!("this.{}", display(name)), descriptor),
            Location::Static { name, descriptor } => (display(name).into_owned(), descriptor),
            Location::Slot(_) | Location::InCopy { .. } => return None,
        },
    };
    Some(match term.property {
        Property::Itself => Name { text: holder, is_boolean: descriptor == b"Z" },
        Property::Length => Name { text: format!("the length of {holder}"), is_boolean: false },
        Property::Is(_) => Name { text: format!("the same instanceof on {holder}"), is_boolean: true },
    })
}

fn description(flow: &Flow, at: Label, value: Value) -> Option<String> {
    let Name { text: name, is_boolean } = name(flow, at, value)?;
    let instruction = &flow.method.instructions()[at];
    let is_number = (IFEQ..IF_ACMPEQ).contains(&instruction.opcode) || instruction.switch().is_some();
    let Range { low, high, hole } = value.range;
    let is_open = |bound: i64| bound.unsigned_abs() >= i32::MAX as u64 - 1;
    let known = match (value.range.constant(), hole) {
        (Some(0), _) if !is_number => "null".into(),
        (Some(0), _) if is_boolean => "false".into(),
        _ if !is_number && !value.range.has(0) => "not null".into(),
        _ if is_boolean && !value.range.has(0) => "true".into(),
        (Some(constant), _) => constant.to_string(),
        (_, Some(hole)) if is_open(low) && is_open(high) => format!("not {hole}"),
        _ if is_open(low) && is_open(high) => return None,
        _ => {
            let span = match (is_open(low), is_open(high)) {
                (true, _) => format!("at most {high}"),
                (_, true) => format!("at least {low}"),
                _ => format!("from {low} to {high}"),
            };
            hole.map_or(span.clone(), |hole| format!("{span} but not {hole}"))
        }
    };
    Some(format!("{name} is {known}"))
}

//! Words each outcome of each decision as a step.

use std::collections::{BTreeMap, BTreeSet};

use ducat_method::Flow;
use ducat_method::alignment::Test;
use ducat_method::flow::{Arm, Decision, Edge};
use ducat_method::items::{Outcome, Turn};
use ducat_text::ordinal;
use rustc_hash::FxHashMap;

use super::loops::{LoopOutcome, Loops};
use crate::steps::{Step, StepKind, place_of};

/// The step of each edge that is an outcome of a decision in the method's own source.
pub(super) fn steps_of(flow: &Flow) -> FxHashMap<Edge, Step> {
    let decisions =
        || flow.decisions.iter().filter(|decision| flow.is_own(decision.at) && decision.arms.len() > 1);
    let mut tests_by_line = BTreeMap::<u16, BTreeSet<_>>::new();
    let mut tests_by_text = BTreeMap::<_, BTreeSet<_>>::new();
    let text_of = |decision: &Decision| test_of(flow, Turn::of(flow, decision, &decision.arms[0]))?.text();
    for decision in decisions() {
        let line = flow.method.lines[decision.at];
        tests_by_line.entry(line).or_default().insert(flow.first_copy(decision.at));
        tests_by_text.entry((line, text_of(decision))).or_default().insert(flow.first_copy(decision.at));
    }
    let loops = Loops::of(flow);
    let mut steps = FxHashMap::default();
    for decision in decisions() {
        let line = flow.method.lines[decision.at];
        let tests = &tests_by_line[&line];
        let number = if tests.len() > 1 && line != 0 {
            Some(tests.range(..=flow.first_copy(decision.at)).count())
        } else {
            None
        };
        let is_told_by_text = tests_by_text[&(line, text_of(decision))].len() == 1;
        for arm in &decision.arms {
            let turn = Turn::of(flow, decision, arm);
            let is_plain_loop = number.is_none() && loop_outcome(flow, &loops, decision, arm).is_some();
            let sentence = match test_of(flow, turn).and_then(|test| test.quoted(turn)) {
                Some((code, value)) if is_told_by_text && !is_plain_loop => {
                    format!("make `{code}` {value} at {}", place_of(flow, decision.at))
                }
                _ => sentence(flow, &loops, decision, arm, number),
            };
            let step = Step::new(StepKind::Branch, line, sentence);
            steps.extend(arm.edges.iter().map(|&edge| (edge, step.clone())));
        }
    }
    steps
}

fn test_of<'f>(flow: &'f Flow, turn: Turn) -> Option<&'f Test> {
    flow.method.class.alignment.test(flow.method.index, turn)
}

/// What an arm does to its loop, unless the source has the decision as an `if`.
fn loop_outcome(flow: &Flow, loops: &Loops, decision: &Decision, arm: &Arm) -> Option<LoopOutcome> {
    let is_in_if = test_of(flow, Turn::of(flow, decision, arm)).is_some_and(|test| test.is_in_if);
    loops.outcome(flow, decision, arm).filter(|_| !is_in_if)
}

/// The order to take an arm whose condition cannot be quoted. If its line has several, `number` counts from 1 to this one.
fn sentence(flow: &Flow, loops: &Loops, decision: &Decision, arm: &Arm, number: Option<usize>) -> String {
    let at = place_of(flow, decision.at);
    let turn = Turn::of(flow, decision, arm);
    match turn.outcome {
        Outcome::Case if let Some(labels) = flow.method.class.alignment.case(flow.method.index, turn) => {
            return format!("take the case `{labels}` of the switch at {at}");
        }
        Outcome::Case => {
            return format!("take the case at {} of the switch at {at}", place_of(flow, arm.target));
        }
        Outcome::Default => return format!("take the default of the switch at {at}"),
        Outcome::True | Outcome::False => {}
    }
    let truth = flow.method.class.alignment.truth(flow.method.index, turn);
    match (number.map(ordinal), loop_outcome(flow, loops, decision, arm), truth) {
        (Some(rank), _, Some(truth)) => format!("make the {rank} condition at {at} {truth}"),
        (Some(rank), _, None) => {
            format!("take the branch to {} of the {rank} condition at {at}", turn.destination())
        }
        (None, Some(LoopOutcome::Enter), _) => format!("enter the loop at {at}"),
        (None, Some(LoopOutcome::Repeat), _) => format!("go round the loop at {at}"),
        (None, Some(LoopOutcome::Leave), _) => format!("leave the loop at {at}"),
        (None, None, Some(truth)) => format!("make the condition at {at} {truth}"),
        (None, None, None) => format!("take the branch to {} at {at}", turn.destination()),
    }
}

//! Words each outcome of each decision as a step.

use std::collections::{BTreeMap, BTreeSet};

use ducat_method::Flow;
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
    for decision in decisions() {
        tests_by_line.entry(flow.method.lines[decision.at]).or_default().insert(flow.first_copy(decision.at));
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
        for arm in &decision.arms {
            let step = Step::new(StepKind::Branch, line, sentence(flow, &loops, decision, arm, number));
            steps.extend(arm.edges.iter().map(|&edge| (edge, step.clone())));
        }
    }
    steps
}

/// The order to take an arm. If its line has several tests, `number` counts from 1 to this one.
fn sentence(flow: &Flow, loops: &Loops, decision: &Decision, arm: &Arm, number: Option<usize>) -> String {
    let at = place_of(flow, decision.at);
    let turn = Turn::of(flow, decision, arm);
    match turn.outcome {
        Outcome::Case => {
            return format!("take the case at {} of the switch at {at}", place_of(flow, arm.target));
        }
        Outcome::Default => return format!("take the default of the switch at {at}"),
        Outcome::True | Outcome::False => {}
    }
    let truth = flow.method.class.alignment.truth(flow.method.index, turn);
    match (number.map(ordinal), loops.outcome(flow, decision, arm), truth) {
        (Some(rank), _, Some(truth)) => format!("take the {truth} branch of the {rank} test at {at}"),
        (Some(rank), _, None) => {
            format!("take the branch to {} of the {rank} test at {at}", turn.destination())
        }
        (None, Some(LoopOutcome::Enter), _) => format!("enter the loop at {at}"),
        (None, Some(LoopOutcome::Repeat), _) => format!("go round the loop at {at}"),
        (None, Some(LoopOutcome::Leave), _) => format!("leave the loop at {at}"),
        (None, None, Some(truth)) => format!("take the {truth} branch at {at}"),
        (None, None, None) => format!("take the branch to {} at {at}", turn.destination()),
    }
}

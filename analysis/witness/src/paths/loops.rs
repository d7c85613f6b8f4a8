//! Tells the test of a loop from the other decisions.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use ducat_classfile::Label;
use ducat_method::Flow;
use ducat_method::flow::{Arm, Decision};

/// What an outcome of a loop's test does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LoopOutcome {
    Enter,
    Repeat,
    Leave,
}

pub struct Loops {
    /// Each loop, from its first instruction to the last one that jumps back there. Inner loops come later.
    bodies: Vec<RangeInclusive<Label>>,
}

impl Loops {
    pub fn of(flow: &Flow) -> Self {
        let edges = flow.graph.reachable_blocks().flat_map(|block| flow.graph.exits(block));
        let back_edges = edges.filter(|edge| edge.to <= edge.from);
        let ends: BTreeMap<_, _> = back_edges.map(|edge| (edge.to, edge.from)).collect();
        Self { bodies: ends.into_iter().map(|(start, end)| start..=end).collect() }
    }

    pub fn bodies(&self) -> &[RangeInclusive<Label>] {
        &self.bodies
    }

    /// What `arm` does, if `decision` is the test at the top or the bottom of a loop.
    pub fn outcome(&self, flow: &Flow, decision: &Decision, arm: &Arm) -> Option<LoopOutcome> {
        let body = self.bodies.iter().rfind(|body| body.contains(&decision.at))?;
        let stays = |arm: &Arm| body.contains(&arm.target);
        let [one, other] = decision.arms.as_slice() else { return None };
        let is_at_top = flow.method.lines[decision.at] == flow.method.lines[*body.start()];
        let is_at_bottom = decision.at == *body.end();
        if stays(one) == stays(other) || !(is_at_top || is_at_bottom) {
            None
        } else if !stays(arm) {
            Some(LoopOutcome::Leave)
        } else if is_at_bottom {
            Some(LoopOutcome::Repeat)
        } else {
            Some(LoopOutcome::Enter)
        }
    }
}

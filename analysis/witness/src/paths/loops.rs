//! Tells the test of a loop from the other decisions.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use ducat_classfile::Label;
use ducat_method::Flow;
use ducat_method::flow::{Arm, Decision};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum LoopTurn {
    Enter,
    Repeat,
    Leave,
}

/// Each loop, from its first instruction to the last one that jumps back there.
pub(super) struct Loops(Vec<RangeInclusive<Label>>);

impl Loops {
    pub fn of(flow: &Flow) -> Self {
        let edges = flow.graph.reachable_blocks().flat_map(|block| flow.graph.exits(block));
        let ends: BTreeMap<_, _> = edges.filter(|it| it.to <= it.from).map(|it| (it.to, it.from)).collect();
        Self(ends.into_iter().map(|(start, end)| start..=end).collect())
    }

    /// What `arm` does, if `decision` is the test at the top or the bottom of a loop.
    pub fn turn(&self, flow: &Flow, decision: &Decision, arm: &Arm) -> Option<LoopTurn> {
        let body = self.0.iter().rev().find(|body| body.contains(&decision.at))?;
        let stays = |arm: &Arm| body.contains(&arm.target);
        let [one, other] = decision.arms.as_slice() else { return None };
        let is_at_top = flow.method.lines[decision.at] == flow.method.lines[*body.start()];
        let is_at_bottom = decision.at == *body.end();
        (stays(one) != stays(other) && (is_at_top || is_at_bottom)).then(|| {
            match (stays(arm), is_at_bottom) {
                (true, true) => LoopTurn::Repeat,
                (true, false) => LoopTurn::Enter,
                (false, _) => LoopTurn::Leave,
            }
        })
    }
}

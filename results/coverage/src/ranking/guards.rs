//! The *guards* of a block: the decisions that must go one way for a run to get there.
//!
//! A decision guards a block if one of its outcomes leads there and another does not. Within a loop only the current
//! round counts, since the next can lead anywhere. In `if (a || b) x();` both `a` and `b` guard the call.

use ducat_classfile::Label;
use ducat_classfile::opcode::*;
use ducat_method::Flow;
use ducat_method::flow::{Arm, Decision};
use fixedbitset::FixedBitSet;

/// By block, as positions among the flow's decisions.
pub(super) fn of_each_block(flow: &Flow) -> Vec<FixedBitSet> {
    let in_round = Reach::of(flow, |from, to| to > from);
    let ever = Reach::of(flow, |_, _| true);
    let mut guards = Vec::new();
    for block in &flow.graph.blocks {
        let goal = block.labels.start;
        let mut found = FixedBitSet::with_capacity(flow.decisions.len());
        for (position, decision) in flow.decisions.raw.iter().enumerate().rev() {
            let shares_loop = ever.leads(goal, decision.at) && ever.leads(decision.at, goal);
            let leads = |arm: &Arm| {
                let target = past_retest(flow, arm.target);
                if shares_loop {
                    target > decision.at && in_round.leads(target, goal)
                } else {
                    ever.leads(target, goal)
                }
            };
            let leading = decision.arms.iter().filter(|arm| leads(arm)).count();
            let next = flow.decisions.raw.get(position + 1).filter(|_| found.contains(position + 1));
            let is_guard =
                leading < decision.arms.len() || next.is_some_and(|next| is_joined(flow, decision, next));
            found.set(position, leading > 0 && is_guard);
        }
        guards.push(found);
    }
    guards
}

/// The jump that chooses between a 1 and a 0, if an instruction is one of those.
pub(super) fn jump_behind(flow: &Flow, constant: Label) -> Option<Label> {
    let instructions = flow.method.instructions();
    let is_bit =
        |at: Label| instructions.get(at).is_some_and(|bit| matches!(bit.opcode, ICONST_0 | ICONST_1));
    let chooses = |&jump: &Label| {
        let has_both = is_bit(jump + 1) && is_bit(jump + 3) && instructions[jump + 2].opcode == GOTO;
        has_both
            && instructions[jump].is_conditional_jump()
            && instructions[jump].jump_target() == Some(jump + 3)
    };
    [1, 3].into_iter().filter_map(|distance| constant.checked_sub(distance)).find(chooses)
}

/// Where a way really leads. Kotlin and Groovy may turn a condition into 1 or 0, only to test that at once.
pub(super) fn past_retest(flow: &Flow, start: Label) -> Label {
    let instructions = flow.method.instructions();
    let Some(retest) = jump_behind(flow, start).map(|jump| jump + 4) else { return start };
    let Some(test) = instructions.get(retest).filter(|test| matches!(test.opcode, IFEQ | IFNE)) else {
        return start;
    };
    if flow.is_written(retest) {
        return start;
    }
    let jumps = (instructions[start].opcode == ICONST_0) == (test.opcode == IFEQ);
    let next = if jumps { test.jump_target().unwrap_or(start) } else { retest + 1 };
    if next > start { past_retest(flow, next) } else { next }
}

/// Whether two decisions are operands of one `&&` or `||`.
fn is_joined(flow: &Flow, first: &Decision, second: &Decision) -> bool {
    let start = flow.start_of_written_block(second.at);
    let targets =
        |decision: &Decision| Vec::from_iter(decision.arms.iter().map(|arm| past_retest(flow, arm.target)));
    let of_first = targets(first);
    of_first.contains(&start) && targets(second).iter().any(|target| of_first.contains(target))
}

/// For each block, itself and the blocks that it leads to.
struct Reach<'f, 'a> {
    flow: &'f Flow<'a>,
    blocks: Vec<FixedBitSet>,
}

impl<'f, 'a> Reach<'f, 'a> {
    fn of(flow: &'f Flow<'a>, follows: impl Fn(Label, Label) -> bool) -> Self {
        let graph = &flow.graph;
        let from = |start: usize| {
            let mut found = FixedBitSet::with_capacity(graph.blocks.len());
            let mut unvisited = vec![start];
            while let Some(block) = unvisited.pop() {
                if !found.put(block) {
                    let edges =
                        flow.onward(&graph.blocks.raw[block]).filter(|edge| follows(edge.from, edge.to));
                    unvisited.extend(edges.map(|edge| graph.index_at(past_retest(flow, edge.to)).index()));
                }
            }
            found
        };
        Self { flow, blocks: (0..graph.blocks.len()).map(from).collect() }
    }

    fn leads(&self, from: Label, to: Label) -> bool {
        let graph = &self.flow.graph;
        self.blocks[graph.index_at(from).index()][graph.index_at(to).index()]
    }
}

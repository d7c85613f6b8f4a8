//! Takes the steps out of a path that a test need not care about.
//!
//! A branch is *needless* if a run gets to the path's next step whichever way it goes there, unless it throws.
//!
//! ```text
//! 1  if (loud) log();             needless
//! 2  if (kilos < 0) throw ...;    needless
//! 3  if (member) rate = 0;        needed to get to the assignment
//! ```

use ducat_classfile::Label;
use ducat_method::Flow;
use ducat_method::flow::LocationIndex;
use fixedbitset::FixedBitSet;

use super::graph::{Transfer, WeightedGraph};
use crate::steps::Step;

/// The needed ones among the transfers that lead to any of `goals`. No write of `location` may come between.
pub(super) fn left_out(
    graph: &WeightedGraph,
    transfers: &[Transfer],
    goals: &[Label],
    location: Option<LocationIndex>,
) -> Vec<Transfer> {
    let mut goals = goals.to_vec();
    let mut needed = Vec::new();
    for &transfer in transfers.iter().rev() {
        let at = match transfer {
            Transfer::Exception { at, .. } => at,
            Transfer::Normal(edge) => {
                if graph.branch_step(edge).is_none() || always_leads(graph.flow, edge.from, &goals, location)
                {
                    continue;
                }
                edge.from
            }
        };
        goals = vec![at];
        needed.push(transfer);
    }
    needed.reverse();
    needed
}

/// The step of a transfer. One that cuts an `&&` or `||` short also names the later operands, since any of them will do.
/// `can_take` tells whether the rest of the path allows some transfers in its place.
pub(super) fn with_alternatives(
    graph: &WeightedGraph,
    transfer: Transfer,
    can_take: impl Fn(&[Transfer]) -> bool,
) -> Option<Step> {
    let mut step = graph.step(transfer)?;
    let Transfer::Normal(mut edge) = transfer else { return Some(step) };
    let flow = graph.flow;
    let exits = |at: Label| flow.onward(flow.graph.block_at(at));
    let mut detour = Vec::new();
    while flow.method.instructions()[edge.from].is_conditional_jump()
        && edge.to != edge.from + 1
        && let Some(next) = exits(edge.from + 1).find(|next| next.to == edge.to)
        && let Some(other) = graph.branch_step(next)
        && flow.definitions_in(&(edge.from + 1..next.from)).is_empty()
    {
        detour.extend(exits(edge.from).filter(|onward| onward.to != edge.to).map(Transfer::Normal));
        if can_take(&[&detour[..], &[Transfer::Normal(next)]].concat()) {
            step.sentence = format!("{}, or {}", step.sentence, other.sentence).into();
        }
        edge = next;
    }
    Some(step)
}

fn always_leads(flow: &Flow, decision: Label, goals: &[Label], location: Option<LocationIndex>) -> bool {
    let mut seen = FixedBitSet::with_capacity(flow.graph.blocks.len());
    let mut unvisited = Vec::from_iter(flow.onward(flow.graph.block_at(decision)));
    let mut arrives = false;
    while let Some(edge) = unvisited.pop() {
        let block = flow.graph.block_at(edge.to);
        if goals.iter().any(|goal| block.labels.contains(goal)) {
            arrives = true;
        } else if flow.method.instructions()[block.last()].is_return()
            || location.is_some_and(|location| flow.defines(&block.labels, location))
        {
            return false;
        } else if !seen.put(flow.graph.index_at(edge.to).index()) {
            unvisited.extend(flow.onward(block));
        }
    }
    arrives
}

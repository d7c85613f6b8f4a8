//! Finds the p-uses: those whose value feeds the decision that ends their block.
//!
//! A value feeds whatever is computed from it, the object that it is passed to the constructor of, the
//! new array that it is stored in (as for varargs), and later loads of a temporary that it is parked in.

use ducat_classfile::Label;
use ducat_classfile::opcode::*;
use ducat_classfile::stack::{Effect, OperandStack};
use rustc_hash::{FxHashMap, FxHashSet};

use super::model::Flow;
use crate::Result;
use crate::indices::{DecisionIndex, VariableIndex};
use crate::inlining::Owner;

pub(super) fn mark(flow: &mut Flow) -> Result<()> {
    let reads: Vec<Label> = flow.uses.iter().map(|read| read.at).collect();
    let decisions = flow.decisions_fed_by(&reads)?;
    for (read, decision) in flow.uses.iter_mut().zip(decisions) {
        read.decision = decision;
    }
    Ok(())
}

impl Flow<'_> {
    /// For each of these instructions, which are in code order: the decision that its result feeds.
    pub(crate) fn decisions_fed_by(&self, reads: &[Label]) -> Result<Vec<Option<DecisionIndex>>> {
        // Each decision with the instruction that takes the tested value, which is mostly its own jump.
        let selectors = self.idioms.selectors().iter();
        let selectors = selectors
            .filter_map(|selector| Some((self.decision_index_at(selector.decision)?, selector.taker)));
        let jumps = self.decisions.iter_enumerated().map(|(index, decision)| (index, decision.at));
        let owner = |label| self.method.inlined.owner(label);
        let mut fed = vec![None; reads.len()];
        for (decision, taker) in selectors.chain(jumps) {
            let start = self.start_of_written_block(taker);
            let candidates = reads.partition_point(|&at| at < start)..reads.partition_point(|&at| at < taker);
            if candidates.is_empty() {
                continue;
            }
            let slice = backward_slice(self, start, taker)?;
            for position in candidates {
                if slice.contains(&reads[position]) && owner(reads[position]) == owner(taker) {
                    fed[position].get_or_insert(decision);
                }
            }
        }
        Ok(fed)
    }
}

/// The result of `producer` goes into that of `consumer`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Feed {
    consumer: Label,
    producer: Label,
}

/// The instructions from `start` on whose results feed the operands of `taker`.
fn backward_slice(flow: &Flow, start: Label, taker: Label) -> Result<FxHashSet<Label>> {
    let mut feeds = feeds(flow, start, taker)?;
    feeds.sort_unstable();
    let mut slice = FxHashSet::default();
    let mut unvisited = vec![taker];
    while let Some(consumer) = unvisited.pop() {
        let first = feeds.partition_point(|feed| feed.consumer < consumer);
        for feed in feeds[first..].iter().take_while(|feed| feed.consumer == consumer) {
            if slice.insert(feed.producer) {
                unvisited.push(feed.producer);
            }
        }
    }
    Ok(slice)
}

/// A value that an earlier block left on the stack has no producer.
fn feeds(flow: &Flow, start: Label, last: Label) -> Result<Vec<Feed>> {
    let method = &flow.method;
    let mut feeds = Vec::new();
    let mut stack = OperandStack::<Option<Label>>::default();
    // The last store to each temporary.
    let mut parked = FxHashMap::default();
    for label in without_detours(flow, start, last) {
        let Some(instruction) = method.source_instruction(label) else { continue };
        let effect = method.source_effect(label)?;
        let operands = stack.operands_or(effect.needs(), None);
        if let Effect::Compute { .. } = effect {
            let mut feed = |consumer| {
                feeds.extend(operands.iter().flatten().map(|&producer| Feed { consumer, producer }))
            };
            if !flow.idioms.is_opaque(label) {
                feed(label);
            }
            if let Some(&Some(object)) = operands.first()
                && fills(flow, label, object)
            {
                feed(object);
            }
        }
        stack.apply(effect, Some(label));
        let Some(slot) = instruction.slot() else { continue };
        if instruction.is_load() {
            feeds.extend(parked.get(&slot).map(|&producer| Feed { consumer: label, producer }));
        } else if instruction.is_store() && is_transparent(flow, label) {
            parked.insert(slot, label);
        } else {
            parked.remove(&slot);
        }
    }
    Ok(feeds)
}

/// The labels from `start` to `last`, less the generated tests among them.
fn without_detours(flow: &Flow, start: Label, last: Label) -> Vec<Label> {
    let mut labels = vec![last];
    let mut label = last;
    loop {
        while let Some(detour) = flow.idioms.detour_to(label) {
            label = detour;
        }
        if label <= start {
            labels.reverse();
            return labels;
        }
        label -= 1;
        labels.push(label);
    }
}

/// Whether the instruction at `label` puts its operands into what `object` has just created.
fn fills(flow: &Flow, label: Label, object: Label) -> bool {
    let instructions = flow.method.instructions();
    match (instructions[object].opcode, instructions[label].opcode) {
        (NEW, INVOKESPECIAL) => flow.method.member_at(label).is_some_and(|callee| callee.name == b"<init>"),
        (NEWARRAY | ANEWARRAY, IASTORE..=SASTORE) => true,
        _ => false,
    }
}

/// Whether a store only parks a value in a local that the source does not show.
fn is_transparent(flow: &Flow, store: Label) -> bool {
    let in_caller = flow.method.inlined.owner(store) == Owner::Method;
    let is_hidden = |variable: VariableIndex| in_caller && flow.variables[variable].is_inlined;
    flow.definitions_at(store).iter().all(|definition| definition.variable.is_none_or(is_hidden))
        && !flow.idioms.is_opaque(store)
}

//! Finds the p-uses: those whose value feeds the decision that ends their block.
//!
//! A value feeds whatever is computed from it, the object that it is passed to the constructor of, the
//! new array that it is stored in (as for varargs), and later loads of a temporary that it is parked in.

use ducat_classfile::Label;
use ducat_classfile::opcode::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Flow;
use crate::Result;
use crate::inlining::Owner;

pub(super) fn mark(flow: &mut Flow) -> Result<()> {
    let decisions = flow.decisions_fed_by(&Vec::from_iter(flow.uses.iter().map(|read| read.at)))?;
    for (read, decision) in flow.uses.iter_mut().zip(decisions) {
        read.decision = decision;
    }
    Ok(())
}

impl Flow<'_> {
    /// For each of these instructions, which are in code order: the decision that its result feeds.
    pub(crate) fn decisions_fed_by(&self, reads: &[Label]) -> Result<Vec<Option<usize>>> {
        let decision_at = |label| self.decisions.binary_search_by_key(&label, |decision| decision.at).ok();
        let direct = self.decisions.iter().enumerate().map(|(index, decision)| (decision.at, index));
        let selectors = self.idioms.selectors().filter_map(|(taker, at)| Some((taker, decision_at(at)?)));
        let mut fed = vec![None; reads.len()];
        for (taker, decision) in selectors.chain(direct) {
            let start = self.start_of_written_block(taker);
            let candidates = reads.partition_point(|&at| at < start)..reads.partition_point(|&at| at < taker);
            if !candidates.is_empty() {
                let sources = sources_of(self, start, taker)?;
                let owner = |label| self.method.inlined.owner(label);
                let feeds = |at| sources.contains(&at) && owner(at) == owner(taker);
                for index in candidates.filter(|&index| feeds(reads[index])) {
                    fed[index].get_or_insert(decision);
                }
            }
        }
        Ok(fed)
    }
}

/// The instructions from `start` on whose results feed the operands of `taker`.
fn sources_of(flow: &Flow, start: Label, taker: Label) -> Result<FxHashSet<Label>> {
    let mut feeds = feeds(flow, start, taker)?;
    feeds.sort_unstable();
    let mut sources = FxHashSet::default();
    let mut unvisited = vec![taker];
    while let Some(consumer) = unvisited.pop() {
        let own = &feeds[feeds.partition_point(|&(other, _)| other < consumer)..];
        let producers = own.iter().take_while(|&&(other, _)| other == consumer).map(|&(_, it)| it);
        unvisited.extend(producers.filter(|&producer| sources.insert(producer)));
    }
    Ok(sources)
}

/// Pairs of a consumer and a producer. A value that an earlier block left on the stack has no producer.
fn feeds(flow: &Flow, start: Label, last: Label) -> Result<Vec<(Label, Label)>> {
    let method = &flow.method;
    let mut feeds = Vec::new();
    let mut stack = Vec::<Option<Label>>::new();
    let mut parked = FxHashMap::default();
    for label in without_detours(flow, start, last) {
        let Some(instruction) = method.source_instruction(label) else { continue };
        let effect = method.source_effect(label)?;
        stack.splice(..0, std::iter::repeat_n(None, effect.needs().saturating_sub(stack.len())));
        effect.apply(&mut stack, |operands| {
            let filled = operands.first().copied().flatten().filter(|&object| fills(flow, label, object));
            for consumer in (!flow.idioms.is_opaque(label)).then_some(label).into_iter().chain(filled) {
                feeds.extend(operands.iter().flatten().map(|&producer| (consumer, producer)));
            }
            Some(label)
        });
        match instruction.slot() {
            Some(slot) if instruction.is_load() => feeds.extend(parked.get(&slot).map(|&at| (label, at))),
            Some(slot) if instruction.is_store() && is_transparent(flow, label) => {
                parked.insert(slot, label);
            }
            Some(slot) => drop(parked.remove(&slot)),
            None => {}
        }
    }
    Ok(feeds)
}

fn without_detours(flow: &Flow, start: Label, last: Label) -> impl Iterator<Item = Label> {
    let previous = |&label: &Label| {
        let before_detours = std::iter::successors(Some(label), |&at| flow.idioms.detour_to(at)).last()?;
        before_detours.checked_sub(1).filter(|&at| at >= start)
    };
    std::iter::successors(Some(last), previous).collect::<Vec<_>>().into_iter().rev()
}

/// Whether the instruction at `label` puts its operands into what `object` has just created.
fn fills(flow: &Flow, label: Label, object: Label) -> bool {
    let instructions = flow.method.instructions();
    match (instructions[object].opcode, instructions[label].opcode) {
        (NEW, INVOKESPECIAL) => flow.method.member_at(label).is_some_and(|it| it.name == b"<init>"),
        (NEWARRAY | ANEWARRAY, IASTORE..=SASTORE) => true,
        _ => false,
    }
}

fn is_transparent(flow: &Flow, store: Label) -> bool {
    let in_caller = flow.method.inlined.owner(store) == Owner::Method;
    let is_hidden = |variable: usize| in_caller && flow.variables[variable].is_inlined;
    flow.definitions_in(&(store..store + 1)).iter().all(|it| it.variable.is_none_or(is_hidden))
        && !flow.idioms.is_opaque(store)
}

//! Blocks, branches and the other edges.

use std::collections::BTreeMap;

use ducat_classfile::Label;
use ducat_data::Fact;

use super::copies::{Copies, InstructionRef};
use super::model::{Branch, ClassItems, EnumSizes, Proofs};
use super::{lines, outcome};
use crate::Flow;
use crate::flow::{Arm, Decision};

pub(super) fn add(items: &mut ClassItems, copies: &Copies, enum_sizes: EnumSizes) {
    let mut branches = BTreeMap::<(InstructionRef, usize), Branch>::new();
    let mut blocks = BTreeMap::<InstructionRef, Proofs>::new();
    let mut plain_edges = BTreeMap::<InstructionRef, Proofs>::new();
    for (index, method) in copies.methods.iter().enumerate() {
        let flow = &method.flow;
        items.methods[method.position].lines = lines::of(method);
        for decision in flow.decisions.iter().filter(|decision| flow.is_own(decision.at)) {
            let turns = outcome::turns(method, decision, enum_sizes);
            for (number, (arm, (turn, route))) in decision.arms.iter().zip(turns).enumerate() {
                let original = copies.original(index, decision.at);
                let proofs = if decision.arms.len() == 1 {
                    plain_edges.entry(original).or_default()
                } else {
                    let branch = Branch { turn, route, proofs: Proofs::new() };
                    &mut branches.entry((original, number)).or_insert(branch).proofs
                };
                proofs.extend(arm.edges.iter().map(|&edge| method.proof(Fact::Left(flow.exit(edge)))));
                let untested = copies_without_test(flow, decision, arm);
                proofs.extend(untested.iter().map(|&label| method.proof_of_running(label)));
            }
        }
        for block in flow.graph.reachable_blocks() {
            let mut written = block.labels.clone().filter(|&label| flow.is_own(label));
            let Some(first) = written.next() else { continue };
            let key = copies.block_of(copies.original(index, first));
            blocks.entry(key).or_default().push(method.proof_of_running(first));
            if let Some(edge) = flow.plain_exit(block).filter(|edge| flow.idioms.detour_to(edge.to).is_none())
            {
                let key = copies.original(index, written.next_back().unwrap_or(first));
                plain_edges.entry(key).or_default().push(method.proof(Fact::Left(flow.exit(edge))));
            }
        }
    }
    let methods = &mut items.methods;
    let owner = |original: InstructionRef| copies.methods[original.method].position;
    for ((original, _), branch) in branches {
        methods[owner(original)].branches.push(branch);
    }
    for (original, proofs) in blocks {
        methods[owner(original)].blocks.push(proofs);
    }
    for (original, proofs) in plain_edges {
        methods[owner(original)].plain_edges.push(proofs);
    }
}

/// Kotlin drops a test from a copy of `finally` in which it knows the outcome. This gives what such copies have of an
/// instruction that only this arm leads to.
fn copies_without_test(flow: &Flow, decision: &Decision, arm: &Arm) -> Vec<Label> {
    let block = flow.graph.block_at(arm.target);
    if !block.has_one_way_in {
        return Vec::new();
    }
    let copies = flow.idioms.copies_without_test(decision.at);
    let in_arm =
        |copy: &BTreeMap<Label, Label>| copy.range(block.labels.clone()).next().map(|(_, &label)| label);
    copies.filter_map(in_arm).collect()
}

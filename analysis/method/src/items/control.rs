//! Lines, blocks, branches and the other edges.

use std::collections::BTreeMap;

use super::copies::{Copies, Spot};
use super::{Analysed, Branch, EnumSizes, Line, Proofs, Requirements, outcome};
use crate::Fact;

pub(super) fn add(requirements: &mut Requirements, copies: &Copies, enum_sizes: EnumSizes) {
    let mut branches = BTreeMap::<(Spot, usize), Branch>::new();
    let mut blocks = BTreeMap::<Spot, Proofs>::new();
    let mut plain_edges = BTreeMap::<Spot, Proofs>::new();
    for (index, method) in copies.methods.iter().enumerate() {
        let flow = &method.flow;
        requirements.methods[method.position].lines = lines(method);
        for decision in flow.decisions.iter().filter(|decision| flow.is_own(decision.at)) {
            let turns = outcome::turns(method, decision, enum_sizes);
            for (number, (arm, (turn, route))) in decision.arms.iter().zip(turns).enumerate() {
                let key = (copies.original(index, decision.at), number);
                let proofs = match decision.arms.len() {
                    1 => plain_edges.entry(key.0).or_default(),
                    _ => {
                        &mut branches
                            .entry(key)
                            .or_insert(Branch { turn, route, proofs: Proofs::new() })
                            .proofs
                    }
                };
                proofs.extend(arm.edges.iter().map(|&edge| method.proof(Fact::Left(flow.exit(edge)))));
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
    let methods = &mut requirements.methods;
    let owner = |spot: Spot| copies.methods[spot.method].position;
    for ((spot, _), branch) in branches {
        methods[owner(spot)].branches.push(branch);
    }
    for (spot, proofs) in blocks {
        methods[owner(spot)].blocks.push(proofs);
    }
    for (spot, proofs) in plain_edges {
        methods[owner(spot)].plain_edges.push(proofs);
    }
}

/// A line has run if any of its stretches has started.
fn lines(method: &Analysed) -> Vec<Line> {
    let flow = &method.flow;
    let mut lines = BTreeMap::<u16, Proofs>::new();
    for block in flow.graph.reachable_blocks() {
        let mut previous = 0;
        for label in block.labels.clone().filter(|&label| flow.is_own(label)) {
            let line = flow.method.lines[label];
            if std::mem::replace(&mut previous, line) != line && line != 0 {
                lines.entry(line).or_default().push(method.proof_of_running(label));
            }
        }
    }
    lines.into_iter().map(|(number, proofs)| Line { number, proofs }).collect()
}

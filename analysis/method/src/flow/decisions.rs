//! The tests and switches that the source shows, each with its outcomes.

use ducat_classfile::Label;
use index_vec::IndexVec;

use super::graph::Graph;
use crate::Method;
use crate::edge::Arm;
use crate::idioms::Idioms;
use crate::indices::DecisionIndex;

#[derive(Debug)]
pub struct Decision {
    pub at: Label,
    /// A switch whose cases all share its default has only one.
    pub arms: Vec<Arm>,
}

pub(super) fn of(method: &Method, graph: &Graph, idioms: &Idioms) -> IndexVec<DecisionIndex, Decision> {
    let mut decisions = IndexVec::new();
    for block in graph.reachable_blocks() {
        let at = block.last();
        if idioms.is_ignored(at) || !method.instructions()[at].is_decision() {
            continue;
        }
        let arms = match idioms.arms_of(at) {
            Some(arms) => arms.to_vec(),
            None => graph.exits(block).iter().copied().map(Arm::from).collect(),
        };
        if !arms.is_empty() {
            decisions.push(Decision { at, arms });
        }
    }
    decisions
}

//! The tests and switches that the source shows, each with its outcomes.

use ducat_classfile::Label;

use super::graph::Graph;
use crate::Method;
use crate::edge::Arm;
use crate::idioms::Idioms;

#[derive(Debug)]
pub struct Decision {
    pub at: Label,
    /// A switch whose cases all share its default has only one.
    pub arms: Vec<Arm>,
}

pub(super) fn of(method: &Method, graph: &Graph, idioms: &Idioms) -> Vec<Decision> {
    let mut decisions = Vec::new();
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

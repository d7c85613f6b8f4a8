//! The tests and switches that the source shows, each with its outcomes.

use ducat_classfile::Label;

use super::{Edge, Graph};
use crate::Method;
use crate::idioms::Idioms;

/// One outcome. It is taken when any of its edges is.
#[derive(Debug, Clone)]
pub struct Arm {
    pub target: Label,
    pub edges: Vec<Edge>,
}

#[derive(Debug)]
pub struct Decision {
    pub at: Label,
    /// A switch whose cases all share its default has only one.
    pub arms: Vec<Arm>,
}

pub(super) fn of(method: &Method, graph: &Graph, idioms: &Idioms) -> Vec<Decision> {
    let decisions = graph.reachable_blocks().filter_map(|block| {
        let at = block.last();
        let last = &method.instructions()[at];
        if idioms.is_ignored(at) || !(last.is_conditional_jump() || last.switch().is_some()) {
            return None;
        }
        let arms = idioms.arms_of(at).map(<[Arm]>::to_vec).unwrap_or_else(|| {
            graph.exits(block).iter().map(|&edge| Arm { target: edge.to, edges: vec![edge] }).collect()
        });
        (!arms.is_empty()).then_some(Decision { at, arms })
    });
    decisions.collect()
}

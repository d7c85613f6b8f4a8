//! The edges of a control-flow graph. They are named by labels, so idioms can speak of them before there are blocks.

use ducat_classfile::{Instruction, Label};

/// An edge that no exception takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edge {
    pub from: Label,
    pub to: Label,
    /// False if it falls through. A test with an empty body has two edges to one place.
    pub jumps: bool,
}

impl Edge {
    pub(crate) fn jump(from: Label, to: Label) -> Self {
        Self { from, to, jumps: true }
    }

    pub(crate) fn fall_through(from: Label) -> Self {
        Self { from, to: from + 1, jumps: false }
    }

    /// One edge for each distinct target of the instruction at `from`, in code order.
    pub(crate) fn jumps_of(from: Label, instruction: &Instruction) -> Vec<Self> {
        let mut edges: Vec<_> = instruction.targets().map(|to| Self::jump(from, to)).collect();
        edges.sort_unstable();
        edges.dedup();
        edges
    }
}

/// One outcome of a decision. It is taken when any of its edges is.
#[derive(Debug, Clone)]
pub struct Arm {
    pub target: Label,
    pub edges: Vec<Edge>,
}

impl Arm {
    /// Whether the test at `decision` jumps for this outcome. Generated tests may add edges of either kind.
    pub(crate) fn jumps_at(&self, decision: Label) -> bool {
        let own = self.edges.iter().find(|edge| edge.from == decision);
        own.map_or_else(|| self.edges.iter().any(|edge| edge.jumps), |edge| edge.jumps)
    }
}

impl From<Edge> for Arm {
    fn from(edge: Edge) -> Self {
        Self { target: edge.to, edges: vec![edge] }
    }
}

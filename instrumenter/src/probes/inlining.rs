//! Chooses which probes the JIT's first compiler, C1, must inline.
//!
//! Inlining takes C1 about as long for a probe as for the code that it measures, and in a method with a
//! thousand it gives up. So most probes stay calls in C1, and are inlined and deleted only by C2. That is
//! not certain in a very large method, so probes in loops are always forced.

use ducat_classfile::Place;
use ducat_method::Flow;
use fixedbitset::FixedBitSet;

/// A method with no more is cheap to compile, and is often inlined so deeply that C2 takes only what it must.
const FEW_PROBES: usize = 8;

#[derive(Clone, Copy)]
pub(crate) enum Inlining {
    Forced,
    LeftToC2,
}

/// The [`Inlining`] at each place of a method.
pub(crate) struct InliningPolicy {
    /// By label.
    left_to_c2: FixedBitSet,
}

impl InliningPolicy {
    pub fn of(flow: &Flow, probe_count: usize) -> Self {
        let mut left_to_c2 = FixedBitSet::new();
        if probe_count > FEW_PROBES {
            left_to_c2.grow(flow.method.instructions().len());
            left_to_c2.insert_range(..);
            let edges = flow.graph.reachable_blocks().flat_map(|block| flow.graph.exits(block));
            for back_edge in edges.filter(|edge| edge.to <= edge.from) {
                left_to_c2.remove_range(back_edge.to..back_edge.from + 1);
            }
        }
        Self { left_to_c2 }
    }

    pub fn at(&self, place: Place) -> Inlining {
        let label = match place {
            Place::Entry => 0,
            Place::Before(label) | Place::FallThrough(label) | Place::Jump { from: label, .. } => label,
        };
        if self.left_to_c2.contains(label) { Inlining::LeftToC2 } else { Inlining::Forced }
    }
}

//! Chooses which probes the JIT's first compiler, C1, must inline.
//!
//! Inlining takes C1 about as long for a probe as for the code that it measures, and in a method with a
//! thousand it gives up. So most probes stay calls in C1, and are inlined and deleted only by C2. That is
//! not certain once a method has 8,000 bytes with all that it inlines. So probes in loops are forced, and in a large
//! method all are, but only on C2.

use ducat_classfile::Place;
use ducat_method::Flow;
use fixedbitset::FixedBitSet;

/// A method with no more is cheap to compile, and is often inlined so deeply that C2 takes only what it must.
const FEW_PROBES: usize = 8;

/// A method with more is large.
const MANY_PROBES: usize = 30;

#[derive(Clone, Copy)]
pub(crate) enum Inlining {
    Forced,
    LeftToC2,
    ForcedInC2,
}

/// The [`Inlining`] at each place of a method.
pub(crate) struct InliningPolicy {
    /// By label.
    left_to_c2: FixedBitSet,
    is_large: bool,
}

impl InliningPolicy {
    pub fn of(flow: &Flow, probe_count: usize) -> Self {
        let mut left_to_c2 = FixedBitSet::new();
        let is_large = probe_count > MANY_PROBES;
        if probe_count > FEW_PROBES && !is_large {
            left_to_c2.grow(flow.method.instructions().len());
            left_to_c2.insert_range(..);
            let edges = flow.graph.reachable_blocks().flat_map(|block| flow.graph.exits(block));
            for back_edge in edges.filter(|edge| edge.to <= edge.from) {
                left_to_c2.remove_range(back_edge.to..back_edge.from + 1);
            }
        }
        Self { left_to_c2, is_large }
    }

    pub fn at(&self, place: Place) -> Inlining {
        if self.is_large {
            return Inlining::ForcedInC2;
        }
        let label = match place {
            Place::Entry => 0,
            Place::Before(label) | Place::FallThrough(label) | Place::Jump { from: label, .. } => label,
        };
        if self.left_to_c2.contains(label) { Inlining::LeftToC2 } else { Inlining::Forced }
    }
}

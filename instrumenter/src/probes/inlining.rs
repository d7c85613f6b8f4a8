//! Chooses which probes the JIT's first compiler, C1, must inline.
//!
//! Inlining takes C1 about as long for a probe as for the code that it measures, and in a method with a
//! thousand it gives up. A *light* probe stays a call in C1, and is inlined and deleted only by C2. That is
//! not certain in a very large method, so probes in loops are always forced.

use ducat_classfile::{Label, Place};
use ducat_method::Flow;
use fixedbitset::FixedBitSet;

/// A method with no more is cheap to compile, and is often inlined so deeply that C2 takes only what it must.
const FEW_PROBES: usize = 8;

#[derive(Clone, Copy)]
pub(crate) enum Linkage {
    Forced,
    Light,
}

pub(crate) struct Linkages {
    /// The instructions whose probes are light.
    light: FixedBitSet,
}

impl Linkages {
    pub fn of(flow: &Flow, probes: usize) -> Self {
        let mut light = FixedBitSet::new();
        if probes > FEW_PROBES {
            light.grow(flow.method.instructions().len());
            light.insert_range(..);
            let edges = flow.graph.reachable_blocks().flat_map(|block| flow.graph.exits(block));
            for edge in edges.filter(|edge| edge.to <= edge.from) {
                light.remove_range(edge.to..edge.from + 1);
            }
        }
        Self { light }
    }

    pub fn at(&self, place: Place) -> Linkage {
        let label: Label = match place {
            Place::Entry => 0,
            Place::Before(label) | Place::FallThrough(label) | Place::Jump { from: label, .. } => label,
        };
        if self.light.contains(label) { Linkage::Light } else { Linkage::Forced }
    }
}

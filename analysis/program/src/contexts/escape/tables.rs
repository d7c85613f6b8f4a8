//! What outlives the graph of one SCC, besides its summary.

use crate::contexts::allocation_sets::AllocationSets;
use crate::contexts::associations::Associations;
use crate::contexts::chain_sets::ChainSets;
use crate::contexts::inputs::Inputs;

/// The tables that all SCCs add to.
pub struct Tables {
    pub sets: ChainSets,
    pub allocations: AllocationSets,
    pub associations: Associations,
}

impl Tables {
    pub fn new(inputs: &Inputs) -> Self {
        Self {
            sets: ChainSets::new(),
            allocations: AllocationSets::new(inputs),
            associations: Associations::new(inputs),
        }
    }
}

//! The positions in the tables of a [`Flow`](crate::Flow).

use index_vec::define_index_type;

define_index_type! {
    /// A position in [`Graph::blocks`](crate::flow::Graph::blocks).
    pub struct BlockIndex = u32;
}

define_index_type! {
    /// A position in [`Flow::decisions`](crate::Flow::decisions).
    pub struct DecisionIndex = u32;
}

define_index_type! {
    /// A position in [`Flow::definitions`](crate::Flow::definitions).
    pub struct DefinitionIndex = u32;
}

define_index_type! {
    /// A position in [`Flow::locations`](crate::Flow::locations).
    pub struct LocationIndex = u32;
}

define_index_type! {
    /// A position in [`Flow::uses`](crate::Flow::uses).
    pub struct UseIndex = u32;
}

define_index_type! {
    /// A position in [`Flow::variables`](crate::Flow::variables).
    pub struct VariableIndex = u32;
}

impl BlockIndex {
    /// The block at which a method starts.
    pub const ENTRY: Self = Self::from_raw_unchecked(0);
}

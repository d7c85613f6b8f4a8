//! The positions in the tables of a [`Flow`](super::Flow).

pub type BlockIndex = usize;
pub type DecisionIndex = usize;
pub type DefinitionIndex = usize;
pub type LocationIndex = usize;
pub type UseIndex = usize;
pub type VariableIndex = usize;

//! A tuple, and the root that it belongs to.

use crate::contexts::call_graph::SccId;
use crate::contexts::chains::{Chain, Chains, ContextLevel};
use crate::contexts::component::{ComponentClassIndex, FieldIndex};

/// A contextual def-use association: a field, with the chains to an object's creation, a store and a load.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tuple {
    pub field: FieldIndex,
    /// The chains of the creation, the store and the load. The first is empty for an object that a caller of the
    /// component creates.
    pub chains: [Chain; 3],
}

impl Tuple {
    /// What a level keeps of a tuple of that level or a higher one.
    pub(in crate::contexts) fn projected(self, level: ContextLevel, chains: &mut Chains) -> Self {
        Self { field: self.field, chains: self.chains.map(|chain| chains.project(chain, level)) }
    }
}

/// Where the chains of a tuple start. The limit on tuples holds for each root, and all tuples of a root have one
/// level.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Root {
    /// All three start in this method or recursion.
    Scc(SccId),
    /// They start in different methods, which the callers of the component call. The class declares the field.
    Callers(ComponentClassIndex),
    /// Stands for the tuples that a field gets when it falls back.
    Fallback(FieldIndex),
}

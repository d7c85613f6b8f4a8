//! Former names.

use super::*;

#[deprecated(note = "use ContextAnalysis")]
pub type Contexts = ContextAnalysis;
#[deprecated(note = "use MethodLine")]
pub type Site = MethodLine;
#[deprecated(note = "use ContextLevel")]
pub type Level = ContextLevel;
#[deprecated(note = "use AnnotatedGraph")]
pub type Picture = AnnotatedGraph;
#[deprecated(note = "use AnnotatedNode")]
pub type PictureNode = AnnotatedNode;
#[deprecated(note = "use NoGraph")]
pub type NoPicture = NoGraph;

impl ContextLevel {
    #[deprecated(note = "use LastLine")]
    pub const FREE: Self = Self::LastLine;
}

impl NoGraph {
    #[deprecated(note = "use RecursionTooLarge")]
    #[allow(non_upper_case_globals)]
    pub const Tangled: Self = Self::RecursionTooLarge;
}

impl Chains {
    #[deprecated(note = "use lines")]
    pub fn sites(&self, chain: Chain) -> impl Iterator<Item = MethodLine> + '_ {
        self.lines(chain)
    }
}

impl ContextAnalysis {
    #[deprecated(note = "use observed_tuple")]
    pub fn place(&mut self, tuple: Tuple) -> Option<(Tuple, ContextLevel)> {
        self.observed_tuple(tuple)
    }

    #[deprecated(note = "use chain_of_stack")]
    pub fn chain_of(&mut self, stack: &[MethodLine]) -> Chain {
        self.chain_of_stack(stack)
    }
}

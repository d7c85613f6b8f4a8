//! The types of the coverage items.

use ducat_classfile::ClassName;
use ducat_data::{Depth, Fact};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::Flow;
use crate::du_paths::NoPaths;
use crate::flow::{DefinitionIndex, Edge, UseIndex};
use crate::source_names::WrittenMethod;

/// Tells how many constants an enum has, if it is one of the project's.
pub type EnumSizes<'e> = &'e (dyn Fn(&ClassName) -> Option<usize> + Sync);

/// A fact about one method of the class. Any one of an item's proofs covers it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Proof {
    /// The method's position in the class file.
    pub method: usize,
    pub fact: Fact,
}

pub type Proofs = SmallVec<[Proof; 1]>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Position {
    /// 0 if the class has no line numbers.
    pub line: u16,
    pub offset: u16,
}

/// One outcome of a decision: where it is made, where it leads, and what the bytecode suggests that it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Turn {
    pub decision: Position,
    pub target: Position,
    /// Only the [source](crate::alignment::Alignment::truth) can tell true from false with certainty.
    pub outcome: Outcome,
    /// Whether another outcome of the decision leads to the same line.
    pub shares_line: bool,
}

/// How a definition can get to a use, from the most ordinary way to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Route {
    Normal,
    Exceptional,
    /// Only by an error or a switch default that no test is expected to cause. It counts once it is seen.
    Unpredicted,
}

#[derive(Debug)]
pub struct Pair {
    /// An index into [`ClassItems::definitions`].
    pub definition: usize,
    pub read: Position,
    /// Equal for the pairs of one use that differ only in their turn.
    pub read_number: usize,
    /// `None` for a c-use.
    pub turn: Option<Turn>,
    pub route: Route,
    /// A hash of the pair's place among those of its variable and method, which edits elsewhere keep.
    pub fingerprint: u64,
    pub proofs: Proofs,
    pub instances: SmallVec<[BytecodePair; 1]>,
    /// Empty until [`ClassItems::add_paths`].
    pub paths: Vec<Path>,
}

/// One of the pairs in the bytecode that a pair of the source stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct BytecodePair {
    /// An index into the methods that [`ClassItems::with_flows`] gives.
    pub method: usize,
    pub read: UseIndex,
    pub definition: DefinitionIndex,
    /// For a p-use, an index into its decision's arms.
    pub arm: Option<usize>,
}

impl BytecodePair {
    /// The edges that take its arm. A c-use has none.
    pub fn edges<'f>(&self, flow: &'f Flow) -> &'f [Edge] {
        let arm = flow.uses[self.read].decision.zip(self.arm);
        arm.map_or(&[], |(decision, arm)| &flow.decisions[decision].arms[arm].edges)
    }

    /// The ways to cover it once its use has run: each edge of its arm, or for a c-use just `None`.
    pub(crate) fn endings(&self, flow: &Flow) -> impl Iterator<Item = Option<Edge>> {
        let plain = if self.arm.is_none() { Some(None) } else { None };
        self.edges(flow).iter().copied().map(Some).chain(plain)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum DefinitionKind {
    /// An assignment to a local or a parameter.
    Local,
    /// A change to the object that the variable holds.
    Change,
    /// One on entry, to a field, or by `catch`.
    Other,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Definition {
    pub variable: String,
    /// `None` at the method's entry.
    pub at: Option<Position>,
    pub kind: DefinitionKind,
    /// The position in the class file of the method that it counts for.
    pub method: usize,
}

#[derive(Debug)]
pub struct Branch {
    pub turn: Turn,
    pub route: Route,
    pub proofs: Proofs,
}

#[derive(Debug)]
pub struct Line {
    pub number: u16,
    pub proofs: Proofs,
}

#[derive(Debug)]
pub struct MethodItems {
    /// Its position in the class file.
    pub index: usize,
    /// As the JVM knows it. An aspect's members have the name and the descriptor of their source.
    pub jvm_name: String,
    pub descriptor: String,
    pub written: WrittenMethod,
    /// The first line of its code, or 0.
    pub line: u16,
    pub depth: Depth,
    /// Whether some of its variables are known only by their slot numbers.
    pub lacks_names: bool,
    /// The variables that are not measured because closures share them.
    pub boxed: Vec<String>,
    pub pairs: Vec<Pair>,
    /// The definitions that reach no use, as indexes into [`ClassItems::definitions`].
    pub unused: Vec<usize>,
    pub lines: Vec<Line>,
    pub branches: Vec<Branch>,
    pub blocks: Vec<Proofs>,
    /// The edges that leave a block with no decision.
    pub plain_edges: Vec<Proofs>,
    /// Why [`ClassItems::add_paths`] gave it none.
    pub pathless: Option<NoPaths>,
}

#[derive(Debug)]
pub struct ClassItems {
    pub methods: Vec<MethodItems>,
    /// These belong to the class, since its constructors share those of field initialisers.
    pub definitions: Vec<Definition>,
}

/// Which way a decision went, as far as its bytecode tells.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Outcome {
    True,
    False,
    Case,
    Default,
}

/// One du-path of a pair.
#[derive(Debug)]
pub struct Path {
    /// The turns between the definition and the use.
    pub turns: Vec<Turn>,
    /// The less ordinary of its own and its pair's.
    pub route: Route,
    pub proofs: Proofs,
}

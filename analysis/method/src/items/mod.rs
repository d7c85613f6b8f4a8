//! What the tests of a class should cover, counted as its source shows it.

mod control;
pub(crate) mod copies;
mod null_links;
pub(crate) mod outcome;
mod pairs;
mod paths;
mod prologues;

pub use outcome::Outcome;
pub use paths::Path;

use ducat_classfile::Label;
use smallvec::SmallVec;

use crate::du_paths::Pathless;
use crate::flow::{Edge, MAX_PAIRS};
use crate::{Class, Depth, Fact, Flow, Method, aspects};
use copies::Copies;

/// Tells how many constants an enum has, by its internal name, if it is one of the project's.
pub type EnumSizes<'e> = &'e (dyn Fn(&[u8]) -> Option<usize> + Sync);

/// A fact about one method of the class. Any one of a requirement's proofs covers it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Proof {
    /// The method's position in the class file.
    pub method: usize,
    pub fact: Fact,
}

pub type Proofs = SmallVec<[Proof; 1]>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    /// 0 if the class has no line numbers.
    pub line: u16,
    pub offset: u16,
}

/// One outcome of a decision.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Turn {
    pub decision: Position,
    pub target: Position,
    pub outcome: Outcome,
}

/// How a definition can get to a use, from the most ordinary way to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Route {
    Normal,
    Exceptional,
    /// Only by an error or a switch default that no test is expected to cause. It counts once it is seen.
    Unpredicted,
}

#[derive(Debug)]
pub struct Pair {
    /// An index into [`Requirements::definitions`].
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
    pub instances: SmallVec<[Instance; 1]>,
    /// Empty until [`Requirements::add_paths`].
    pub paths: Vec<Path>,
}

/// One of the pairs in the bytecode that a pair of the source stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Instance {
    /// An index into the methods that [`Requirements::with_flows`] gives.
    pub method: usize,
    /// An index into [`Flow::uses`].
    pub read: usize,
    /// An index into [`Flow::definitions`].
    pub definition: usize,
    /// For a p-use, an index into its decision's arms.
    pub arm: Option<usize>,
}

impl Instance {
    /// Those of its arm. A c-use has none.
    pub fn edges<'f>(&self, flow: &'f Flow) -> &'f [Edge] {
        let arm = flow.uses[self.read].decision.zip(self.arm);
        arm.map_or(&[], |(decision, arm)| &flow.decisions[decision].arms[arm].edges)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DefinitionKind {
    /// An assignment to a local or a parameter.
    Local,
    /// A change to the object that the variable holds.
    Change,
    /// One on entry, to a field, or by `catch`.
    Other,
}

#[derive(Debug)]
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
pub struct MethodRequirements {
    /// Its position in the class file.
    pub index: usize,
    pub name: String,
    pub descriptor: String,
    /// The first line of its code, or 0.
    pub line: u16,
    pub depth: Depth,
    /// Whether some of its variables are known only by their slot numbers.
    pub lacks_names: bool,
    /// The variables that are not measured because closures share them.
    pub boxed: Vec<String>,
    pub pairs: Vec<Pair>,
    /// The definitions that reach no use, as indexes into [`Requirements::definitions`].
    pub unused: Vec<usize>,
    pub lines: Vec<Line>,
    pub branches: Vec<Branch>,
    pub blocks: Vec<Proofs>,
    /// The edges that leave a block with no decision.
    pub plain_edges: Vec<Proofs>,
    /// Why [`Requirements::add_paths`] gave it none.
    pub pathless: Option<Pathless>,
}

#[derive(Debug)]
pub struct Requirements {
    pub methods: Vec<MethodRequirements>,
    /// These belong to the class, since its constructors share those of field initialisers.
    pub definitions: Vec<Definition>,
}

impl Requirements {
    pub fn of(class: &Class, enum_sizes: EnumSizes) -> Self {
        Self::with_flows(class, enum_sizes).0
    }

    pub fn with_flows<'a>(class: &'a Class<'a>, enum_sizes: EnumSizes) -> (Self, Vec<Analysed<'a>>) {
        let mut methods = Vec::new();
        let mut flows = Vec::new();
        for (index, member) in class.written_methods() {
            let mut method = MethodRequirements::empty(class, index);
            match Flow::of(class, member) {
                Ok(flow) if !(0..flow.risks.len()).any(|label| flow.is_own(label)) => continue,
                Ok(flow) => {
                    method.describe(&flow);
                    flows.push(Analysed { flow, index, position: methods.len() });
                }
                Err(error) => {
                    method.line = Method::decode(class, member).map_or(0, |it| first_line(it.lines));
                    method.depth = Depth::Nothing(error.to_string());
                }
            }
            methods.push(method);
        }
        let copies = Copies::of(&flows);
        let mut requirements = Self { methods, definitions: Vec::new() };
        control::add(&mut requirements, &copies, enum_sizes);
        pairs::add(&mut requirements, &copies, enum_sizes);
        prologues::fold(&mut requirements, class);
        pairs::add_fingerprints(&mut requirements);
        (requirements, flows)
    }
}

impl MethodRequirements {
    fn empty(class: &Class, index: usize) -> Self {
        let (name, descriptor) = aspects::source_signature(class, index);
        Self {
            index,
            name,
            descriptor,
            line: 0,
            depth: Depth::Pairs,
            lacks_names: false,
            boxed: Vec::new(),
            pairs: Vec::new(),
            unused: Vec::new(),
            lines: Vec::new(),
            branches: Vec::new(),
            blocks: Vec::new(),
            plain_edges: Vec::new(),
            pathless: None,
        }
    }

    fn describe(&mut self, flow: &Flow) {
        let written = (0..flow.risks.len()).filter(|&label| flow.is_own(label));
        let lines = written.map(|label| flow.method.lines[label]);
        // A constructor also has the lines of field initialisers, which may be anywhere.
        self.line = if self.name == "<init>" { first_line(lines.take(1)) } else { first_line(lines) };
        self.lacks_names = flow.uses.iter().any(|read| flow.variables[read.variable].is_anonymous);
        self.boxed.clone_from(&flow.method.boxed);
        if flow.too_many_pairs {
            self.depth = Depth::Branches(too_many_pairs());
        }
    }
}

/// Why a method whose [`Flow::too_many_pairs`] is set has only its branches measured.
pub fn too_many_pairs() -> String {
    format!("it is past the limit of {MAX_PAIRS} pairs")
}

fn first_line(lines: impl IntoIterator<Item = u16>) -> u16 {
    lines.into_iter().filter(|&line| line != 0).min().unwrap_or(0)
}

/// A method that could be analysed.
pub struct Analysed<'a> {
    pub flow: Flow<'a>,
    /// Its position in the class file.
    pub index: usize,
    /// Its position in [`Requirements::methods`].
    position: usize,
}

impl<'a> Analysed<'a> {
    /// For a method that has no requirements of its own.
    pub(crate) fn aside(flow: Flow<'a>) -> Self {
        Self { index: flow.method.index, flow, position: usize::MAX }
    }

    pub(crate) fn position_of(&self, label: Label) -> Position {
        Position { line: self.flow.method.lines[label], offset: self.flow.method.offset(label) }
    }

    fn proof(&self, fact: Fact) -> Proof {
        Proof { method: self.index, fact }
    }

    fn proof_of_running(&self, label: Label) -> Proof {
        self.proof(self.flow.started(label))
    }
}

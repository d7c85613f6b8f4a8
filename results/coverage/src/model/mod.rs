//! What every report is made from.

use std::collections::BTreeMap;
use std::sync::Arc;

use ducat_method::du_paths::Pathless;
use ducat_method::members::{Level, WriterId};
use ducat_method::requirements::{Definition, Position, Proof, Route, Turn};
use ducat_method::{Class, ClassChanges, Depth};

use ducat_collector::ClassId;
use ducat_program::relations::Diagram;

use ducat_project::SourceFile;

use crate::class_scope::Cluster;
use crate::contexts::ContextReport;
use crate::{MethodEdges, PUseRule, Scope, TestReport, TestSet, Totals};

#[derive(Debug, Default)]
pub struct Report {
    pub scope: Scope,
    pub p_use: PUseRule,
    /// In order of name.
    pub classes: Vec<ClassReport>,
    pub totals: Totals,
    /// In class scope, the units of a program that has aspects.
    pub clusters: Vec<Cluster>,
    pub skipped: Vec<Skipped>,
    /// How many classes are left out because the build generated their sources.
    pub generated: usize,
    pub complete: bool,
    /// What a reader should know before trusting the figures.
    pub warnings: Vec<String>,
    /// Why the figures may not be the whole truth. A gate does not pass on them.
    pub doubts: Vec<String>,
    /// Empty unless the run was made with `--per-test`.
    pub tests: Vec<TestReport>,
    /// Present if the report has only what changed since a revision.
    pub diff: Option<Diff>,
    /// In class scope, [`ClassReport::source`] of each class of the data, also of those that are not shown.
    pub sources: BTreeMap<ClassId, String>,
    /// In relation scope, what the analysis predicted.
    pub diagram: Option<Diagram>,
    /// Present in context scope, whose methods have no pairs.
    pub contexts: Option<ContextReport>,
}

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Diff {
    /// As the user named it.
    pub revision: String,
    /// The commit that was compared with: the last one that the revision shares with `HEAD`.
    pub base: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// The user has left it out of the totals.
    Ignored,
    /// No input can cover it, so it is outside the totals too. Only a pair can be.
    Infeasible,
    Missed,
    Covered,
}

/// A file that is not a readable class.
#[derive(Debug)]
pub struct Skipped {
    pub origin: String,
    pub reason: String,
}

#[derive(Debug)]
pub struct ClassReport {
    /// Dotted.
    pub name: String,
    /// The source file's path, or only its place in its package if it was not found.
    pub source: Option<String>,
    /// Where to read the source, if it was found and is the text that was measured.
    pub source_file: Option<SourceFile>,
    /// Its key in the coverage that the report was made of, which has its bytes.
    pub id: ClassId,
    /// The folder of its Maven, Gradle or sbt module. Empty for the top one, and outside such builds.
    pub module: String,
    /// The class file's path.
    pub origin: String,
    pub loaded: bool,
    /// Whether it ran with other bytes than `origin` has.
    pub mismatch: bool,
    pub methods: Vec<MethodReport>,
    pub definitions: Vec<Definition>,
    /// In class scope, where the definitions of fields and arguments are, by their indexes.
    pub origins: BTreeMap<usize, Arc<Origin>>,
    /// What state scope took for definitions.
    pub changes: ClassChanges,
    /// Whether a merged run took others, and so does not count for them.
    pub has_other_changes: bool,
    pub totals: Totals,
}

/// The method of a definition that class scope follows, which may be another class's.
#[derive(Debug)]
pub struct Origin {
    pub id: WriterId,
    /// Dotted.
    pub class: String,
    pub class_id: ClassId,
    /// As [`ClassReport::source`].
    pub source: Option<String>,
    /// Its position in that class file. A default value has that of the first constructor or static initialiser.
    pub method: Option<usize>,
    pub method_name: String,
    pub descriptor: String,
    /// That of the method.
    pub line: u16,
    /// What the variable is called there.
    pub variable: String,
    /// As in `shop.Cart.total`. `None` for an argument.
    pub field: Option<String>,
    pub is_default: bool,
}

#[derive(Debug)]
pub struct MethodReport {
    /// Its position in the class file.
    pub index: usize,
    pub name: String,
    pub descriptor: String,
    pub line: u16,
    pub depth: Depth,
    pub lacks_names: bool,
    /// The variables that are not measured because closures share them.
    pub boxed: Vec<String>,
    /// Whether it is an inline function that may have done more than its optimised copies show.
    pub approximated: bool,
    /// Whether some of its infeasible pairs may have gone unproved for its size.
    pub is_too_large_to_prove: bool,
    /// `None` in a report without du-paths.
    pub paths: Option<Result<(), Pathless>>,
    pub pairs: Vec<PairReport>,
    /// Present in relation scope.
    pub relations: Option<Box<MethodEdges>>,
    /// Indexes into [`ClassReport::definitions`].
    pub unused: Vec<usize>,
    pub lines: BTreeMap<u16, LineReport>,
    /// Each outcome of each decision.
    pub branches: Vec<(Turn, Status)>,
    pub blocks: Vec<Piece>,
    /// The edges that leave a block with no decision.
    pub plain_edges: Vec<Piece>,
    /// Whether a pattern or an annotation leaves all of it out.
    pub ignored: bool,
    pub unchanged: Unchanged,
    pub totals: Totals,
}

/// A block, by its first instruction, or an edge, by the instruction that it leaves.
#[derive(Debug, Clone, Copy)]
pub struct Piece {
    /// A position in the class file. It is another constructor's for some field initialisers.
    pub method: u16,
    pub offset: u16,
    pub status: Status,
}

/// What a [`Diff`] took out of a method. It still decides which test of a line is "the 2nd".
#[derive(Debug, Default)]
pub struct Unchanged {
    pub pairs: Vec<PairReport>,
    pub turns: Vec<Turn>,
}

#[derive(Debug)]
pub struct PairReport {
    pub id: u32,
    /// An index into [`ClassReport::definitions`].
    pub definition: usize,
    pub read: Position,
    /// Equal for the pairs of one use that differ only in their turn.
    pub read_number: usize,
    /// `None` for a c-use.
    pub turn: Option<Turn>,
    pub route: Route,
    /// Present in class scope.
    pub level: Option<Level>,
    pub status: Status,
    pub tests: TestSet,
    /// Ascending within its method, and kept when other pairs are taken out.
    pub number: u32,
    /// The number of the missed pair that cannot be covered without this one, or else its own.
    pub leader: u32,
    /// Whether it is missed although its definition, its use and every branch between them ran.
    pub beyond_branches: bool,
    pub details: Option<Box<PairDetails>>,
}

/// What few of a large project's millions of pairs have.
#[derive(Debug, Default)]
pub struct PairDetails {
    /// Why it was proved infeasible. If it is covered all the same, the proof was wrong.
    pub obstacle: Option<String>,
    pub paths: Vec<PathReport>,
    /// Any one of them covers it. Only [`Report::with_proofs`] keeps them.
    pub proofs: Vec<(ClassId, Proof)>,
}

#[derive(Debug)]
pub struct PathReport {
    /// The branches between the definition and the use.
    pub turns: Vec<Turn>,
    pub covered: bool,
}

#[derive(Debug)]
pub struct LineReport {
    pub status: Status,
    pub tests: TestSet,
}

impl Status {
    pub fn of(covered: bool) -> Self {
        if covered { Self::Covered } else { Self::Missed }
    }

    /// Whether totals have it.
    pub fn counts(self) -> bool {
        self >= Self::Missed
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Ignored => "ignored",
            Self::Infeasible => "infeasible",
            Self::Missed => "missed",
            Self::Covered => "covered",
        }
    }
}

impl std::fmt::Display for Diff {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "Only what has changed since {} ({:.8})", self.revision, self.base)
    }
}

impl Report {
    pub fn methods(&self) -> impl Iterator<Item = (&ClassReport, &MethodReport)> {
        self.classes.iter().flat_map(|class| class.methods.iter().map(move |method| (class, method)))
    }
}

impl ClassReport {
    pub fn origin_of(&self, definition: usize) -> Option<&Origin> {
        self.origins.get(&definition).map(Arc::as_ref)
    }

    /// The line of a definition, unless it has none in this class's source file.
    pub fn line_of(&self, definition: usize) -> Option<u16> {
        let is_here = self
            .origin_of(definition)
            .is_none_or(|it| it.class_id == self.id || (it.source.is_some() && it.source == self.source));
        self.definitions[definition].at.filter(|_| is_here).map(|at| at.line)
    }

    /// The class as this report saw it, from the bytes that it was made of.
    pub fn parse<'b>(&self, bytes: &'b [u8]) -> Option<Class<'b>> {
        Some(Class { changes: self.changes.clone(), ..Class::parse(bytes).ok()? })
    }
}

impl PairReport {
    /// Why it is infeasible, if it is.
    pub fn obstacle(&self) -> Option<&str> {
        self.details.as_ref()?.obstacle.as_deref().filter(|_| self.status == Status::Infeasible)
    }

    pub fn proofs(&self) -> &[(ClassId, Proof)] {
        self.details.as_ref().map_or(&[], |details| &details.proofs)
    }

    pub fn paths(&self) -> &[PathReport] {
        self.details.as_ref().map_or(&[], |details| &details.paths)
    }

    /// Those of a covered pair. That a missed pair misses all its paths goes without saying.
    pub fn missed_paths(&self) -> impl Iterator<Item = &PathReport> {
        self.paths().iter().filter(|path| self.status == Status::Covered && !path.covered)
    }

    pub fn is_beyond_branches(&self) -> bool {
        self.beyond_branches && self.status == Status::Missed
    }
}

impl MethodReport {
    /// Why its pairs are not measured, if they are not.
    pub fn reason(&self) -> Option<&str> {
        match &self.depth {
            Depth::Pairs => None,
            Depth::Branches(reason) | Depth::Nothing(reason) => Some(reason),
        }
    }
}

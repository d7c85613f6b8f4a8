//! The one type for whatever a scope asks of the tests.

use std::fmt;
use std::ops::Deref;
use std::str::FromStr;
use std::sync::Arc;

use ducat_data::ClassId;
use ducat_method::feasibility::Obstacle;
use ducat_method::items::{Position, Proof, Route, Turn};
use ducat_method::members::Level;
use ducat_program::contexts::{Chain, ContextLevel};
use ducat_program::relations::{self, ClassIndex, EdgeStatement};
use serde::{Deserialize, Serialize};

use super::{DefinitionIndex, Status, TestSet};
use crate::Criterion;
use crate::baseline::Acceptance;
use crate::scopes::context::LinePairIndex;
use crate::scopes::flow::{Handover, WaySummary};

/// Something that a test should make happen at one use. It stands under the method of that use.
///
/// A large project has millions, so what few of them have is boxed in `details`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Requirement {
    #[serde(with = "IdAsNumber")]
    pub id: RequirementId,
    /// Where the use is.
    pub at: Position,
    pub subject: Subject,
    /// Whether it was predicted, and whether it needs an exception.
    pub route: Route,
    pub status: Status,
    /// Whether it is missed although all the code and every branch that it needs have run.
    pub beyond_branches: bool,
    /// Whether it is a gap of flow scope in a report of method scope, which shows it and does not count it.
    pub is_guest: bool,
    /// What a missed pair of method scope asks of a loop.
    pub rounds: Option<Rounds>,
    pub tests: TestSet,
    /// Ascends among a method's requirements of one criterion, and is kept when others are taken out.
    pub(crate) number: u32,
    /// The number of the missed requirement that cannot be covered without this one, or else its own.
    pub(crate) leader: u32,
    pub(crate) details: Option<Box<Details>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rounds {
    /// It is the loop's test, which must fail at once.
    Skipped,
    /// It is the loop's test, which must hold again after a round.
    Second,
    /// A statement must read what it wrote in an earlier round. If it is the loop's only write of the variable, any two
    /// rounds that run it will do.
    Repeated { is_only_write: bool },
    /// Some other use must read a value from an earlier round.
    Later,
}

/// Unique in a report. It is a hash without lines or offsets, so edits to other methods keep it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RequirementId(pub(crate) u32);

#[derive(Serialize, Deserialize)]
#[serde(remote = "RequirementId")]
struct IdAsNumber(u32);

/// What should reach the use.
#[derive(Debug, Serialize, Deserialize)]
pub enum Subject {
    /// The value of a definition.
    Pair {
        definition: DefinitionIndex,
        /// Equal for the pairs of one use that differ only in their turn.
        use_number: u32,
        /// The outcome that the use's decision should then have. `None` for a c-use.
        turn: Option<Turn>,
        /// How far the pair reaches. Only class scope tells.
        level: Option<Level>,
    },
    /// An object of one class.
    #[serde(skip)]
    Edge(Edge),
    /// The value of a definition, under particular calls.
    #[serde(skip)]
    Tuple {
        definition: DefinitionIndex,
        lines: LinePairIndex,
        /// The calls that lead to the object's creation, to the definition and to the use.
        chains: [Chain; 3],
        level: ContextLevel,
    },
}

/// A statement, and one class that it has met or can meet.
#[derive(Debug)]
pub struct Edge {
    pub statement: Arc<EdgeStatement>,
    /// Among the classes of the report's [diagram](crate::Report::diagram).
    pub to: ClassIndex,
    pub kind: relations::Kind,
    /// The mocked class, if the statement met a mock of it, and its class never met a real one.
    pub only_mock: Option<ClassIndex>,
}

/// The kinds of requirement that results name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    CUse,
    PUse,
    Edge,
    Tuple,
}

/// What few of a report's requirements have.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Details {
    /// Why it was proved infeasible. If it is covered all the same, the proof was wrong.
    pub obstacle: Option<Obstacle>,
    /// Present if it is ignored because the user has accepted it as a gap.
    #[serde(skip)]
    pub acceptance: Option<Box<Acceptance>>,
    pub paths: Vec<PathReport>,
    /// In flow scope, the copies between the origin and the use.
    #[serde(skip)]
    pub through: Box<[Arc<Handover>]>,
    /// Present for a missed pair of flow scope.
    #[serde(skip)]
    pub(crate) way_summary: Option<WaySummary>,
    /// Any one of them covers it. They are kept only on [request](crate::Options::keeps_proofs).
    #[serde(skip)]
    pub proofs: Vec<(ClassId, Proof)>,
}

/// One du-path of a pair.
#[derive(Debug, Serialize, Deserialize)]
pub struct PathReport {
    /// The branches between the definition and the use.
    pub turns: Vec<Turn>,
    pub covered: bool,
}

/// A requirement that is known to be a def-use pair.
#[derive(Debug, Clone, Copy)]
pub struct Pair<'r> {
    pub requirement: &'r Requirement,
    pub definition: DefinitionIndex,
    /// `None` for a c-use.
    pub turn: Option<Turn>,
    pub level: Option<Level>,
}

impl Requirement {
    /// A predicted requirement that no test has covered. `hash` becomes its id.
    pub(crate) fn new(hash: u64, number: u32, at: Position, subject: Subject) -> Self {
        Self {
            id: RequirementId(hash as u32),
            at,
            subject,
            route: Route::Normal,
            status: Status::Missed,
            beyond_branches: false,
            is_guest: false,
            rounds: None,
            tests: TestSet::default(),
            number,
            leader: number,
            details: None,
        }
    }

    pub fn kind(&self) -> Kind {
        match self.subject {
            Subject::Pair { turn: None, .. } => Kind::CUse,
            Subject::Pair { .. } => Kind::PUse,
            Subject::Edge(_) => Kind::Edge,
            Subject::Tuple { .. } => Kind::Tuple,
        }
    }

    /// Where the value that should reach the use is written. An edge has no definition.
    pub fn definition(&self) -> Option<DefinitionIndex> {
        match self.subject {
            Subject::Pair { definition, .. } | Subject::Tuple { definition, .. } => Some(definition),
            Subject::Edge(_) => None,
        }
    }

    pub fn as_pair(&self) -> Option<Pair<'_>> {
        let Subject::Pair { definition, turn, level, .. } = self.subject else { return None };
        Some(Pair { requirement: self, definition, turn, level })
    }

    pub fn as_edge(&self) -> Option<&Edge> {
        if let Subject::Edge(edge) = &self.subject { Some(edge) } else { None }
    }

    pub fn is_missed(&self) -> bool {
        self.status == Status::Missed
    }

    pub fn is_covered(&self) -> bool {
        self.status == Status::Covered
    }

    /// False for one that the analysis did not expect, and that is listed because it happened.
    pub fn is_predicted(&self) -> bool {
        self.route != Route::Unpredicted
    }

    /// Whether it is a gap that branch coverage cannot show.
    pub fn is_beyond_branches(&self) -> bool {
        self.beyond_branches && self.is_missed()
    }

    /// Why it is infeasible, if it is.
    pub fn obstacle(&self) -> Option<&Obstacle> {
        if self.status == Status::Infeasible { self.details.as_ref()?.obstacle.as_ref() } else { None }
    }

    pub fn acceptance(&self) -> Option<&Acceptance> {
        self.details.as_ref()?.acceptance.as_deref()
    }

    pub fn proofs(&self) -> &[(ClassId, Proof)] {
        self.details.as_ref().map_or(&[], |details| &details.proofs)
    }

    pub fn through(&self) -> &[Arc<Handover>] {
        self.details.as_ref().map_or(&[], |details| &details.through)
    }

    pub(crate) fn way_summary(&self) -> Option<&WaySummary> {
        self.details.as_ref()?.way_summary.as_ref()
    }

    /// Whether the totals include it.
    pub fn counts(&self) -> bool {
        self.status.counts() && !self.is_guest
    }

    pub fn paths(&self) -> &[PathReport] {
        self.details.as_ref().map_or(&[], |details| &details.paths)
    }

    /// The missed du-paths of a covered pair. That a missed pair misses all its paths goes without saying.
    pub fn missed_paths(&self) -> impl Iterator<Item = &PathReport> {
        let paths = if self.is_covered() { self.paths() } else { &[] };
        paths.iter().filter(|path| !path.covered)
    }
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::CUse => "c-use",
            Self::PUse => "p-use",
            Self::Edge => "edge",
            Self::Tuple => "tuple",
        }
    }

    /// The criteria that count a requirement of this kind. The first counts all of the kind, and names the scope's gaps.
    pub fn criteria(self) -> &'static [Criterion] {
        match self {
            Self::CUse => &[Criterion::AllUses, Criterion::AllCUses, Criterion::AllCUsesSomePUses],
            Self::PUse => &[Criterion::AllUses, Criterion::AllPUses, Criterion::AllPUsesSomeCUses],
            Self::Edge => &[Criterion::AllRelations],
            Self::Tuple => &[Criterion::AllUses],
        }
    }
}

impl Deref for Pair<'_> {
    type Target = Requirement;

    fn deref(&self) -> &Requirement {
        self.requirement
    }
}

impl fmt::Display for RequirementId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:08x}", self.0)
    }
}

impl FromStr for RequirementId {
    type Err = ();

    /// Takes exactly eight hexadecimal digits.
    fn from_str(text: &str) -> Result<Self, ()> {
        if text.len() != 8 || !text.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return Err(());
        }
        u32::from_str_radix(text, 16).map(Self).map_err(drop)
    }
}

impl Serialize for RequirementId {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

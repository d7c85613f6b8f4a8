//! One method of a report.

use std::collections::BTreeMap;

use ducat_data::Depth;
use ducat_method::du_paths::NoPaths;
use ducat_method::items::Turn;
use serde::{Deserialize, Serialize};

use super::{DefinitionIndex, Pair, Requirement, Status, TestSet};
use crate::{Criterion, Totals};

/// It is serialised only for the cache, and so without what comes after the judging of method scope.
#[derive(Debug, Serialize, Deserialize)]
pub struct MethodReport {
    /// The method's position in the class file.
    pub index: usize,
    /// As the source has it.
    pub name: String,
    /// What other tools know it by, together with its descriptor.
    pub jvm_name: String,
    pub descriptor: String,
    /// Has the parameters that the source declares.
    pub written_descriptor: String,
    /// Whether it has only the default arguments of the Kotlin function with its name.
    pub is_for_defaults: bool,
    pub line: u16,
    pub depth: Depth,
    /// Whether any test has entered it, whatever is ignored or unchanged.
    pub has_run: bool,
    /// Whether it was compiled without the names of its variables.
    pub lacks_names: bool,
    /// The variables that are not measured because closures share them.
    pub boxed: Vec<String>,
    /// Whether it is an inline function that may have done more than its optimised copies show.
    pub approximated: bool,
    /// Whether it has pairs that the release which measured it did not record. Those count as missed.
    pub has_unrecorded_pairs: bool,
    /// Whether some of its infeasible pairs may have gone unproved for its size.
    pub is_too_large_to_prove: bool,
    /// Whether it has edges that no probe watched for. Those are left out.
    pub lacks_edges: bool,
    /// Whether its du-paths are counted, or why not. `None` in a report without du-paths.
    pub paths: Option<Result<(), NoPaths>>,
    /// The requirements whose use is in this method.
    pub requirements: Vec<Requirement>,
    /// The criterion that counts the scope's [own requirements](Self::own_requirements).
    #[serde(skip)]
    pub criterion: Criterion,
    /// The definitions that reach no use.
    pub unused: Vec<DefinitionIndex>,
    /// The unused parameters that no supertype and no framework dictates.
    pub needless_parameters: Vec<DefinitionIndex>,
    pub lines: BTreeMap<u16, LineReport>,
    /// Each outcome of each decision.
    pub branches: Vec<(Turn, Status)>,
    /// The tests that took each outcome, for those that a known test took.
    pub branch_tests: Vec<(Turn, TestSet)>,
    pub blocks: Vec<BlockPart>,
    /// The edges that leave a block with no decision.
    pub plain_edges: Vec<BlockPart>,
    /// Whether a pattern or an annotation leaves all of it out.
    pub ignored: bool,
    #[serde(skip)]
    pub unchanged: Unchanged,
    #[serde(skip)]
    pub totals: Totals,
}

/// The instructions from one offset to the end of their basic block. It stands for a block if it starts at the first,
/// and for the edge out of the block if it has only the last.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct BlockPart {
    /// A position in the class file. It is another constructor's for some field initialisers.
    pub method: u16,
    pub offset: u16,
    pub status: Status,
}

/// What a [`Diff`](crate::Diff) took out of a method. It still decides which test of a line is "the 2nd".
#[derive(Debug, Default)]
pub struct Unchanged {
    pub pairs: Vec<Requirement>,
    pub turns: Vec<(Turn, Status)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct LineReport {
    pub status: Status,
    pub tests: TestSet,
}

impl MethodReport {
    /// The requirements that results list. Relation scope also counts the pairs of method scope, but lists its edges.
    pub fn own_requirements(&self) -> impl Iterator<Item = &Requirement> + Clone {
        self.requirements.iter().filter(|requirement| requirement.kind().criteria()[0] == self.criterion)
    }

    pub fn pairs(&self) -> impl Iterator<Item = Pair<'_>> + Clone {
        self.requirements.iter().filter_map(Requirement::as_pair)
    }

    /// Why its pairs are not measured, if they are not.
    pub fn reason(&self) -> Option<&str> {
        match &self.depth {
            Depth::Pairs => None,
            Depth::Branches(reason) | Depth::Nothing(reason) => Some(reason),
        }
    }

    /// False if not even its lines are measured.
    pub fn has_probes(&self) -> bool {
        !matches!(self.depth, Depth::Nothing(_))
    }

    pub fn last_line(&self) -> Option<u16> {
        self.lines.keys().next_back().copied()
    }
}

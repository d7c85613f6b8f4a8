//! What every result is made from: a report of classes, their methods, and the requirements of those.

mod aligned_file;
mod class;
mod method;
mod requirement;
mod status;
mod test_set;

pub use aligned_file::AlignedSources;
pub use class::{ClassReport, DefinitionIndex, DefinitionSite, SiteKey};
pub use method::{BlockPart, LineReport, MethodReport, Unchanged};
pub use requirement::{Details, Edge, Kind, Pair, PathReport, Requirement, RequirementId, Rounds, Subject};
pub use status::Status;
pub use test_set::TestSet;

use std::collections::BTreeMap;
use std::fmt;

use ducat_data::{ClassId, Project, Scope, SourceStamp, Test};
use ducat_program::relations::Diagram;
use rustc_hash::FxHashMap;

use crate::baseline::Comparison;
use crate::scopes::class::Cluster;
use crate::scopes::context::ContextReport;
use crate::scopes::{self, ScopeRules};
use crate::{PUseRule, Totals};

#[derive(Debug, Default)]
pub struct Report {
    pub scope: Scope,
    pub p_use: PUseRule,
    /// In order of name.
    pub classes: Vec<ClassReport>,
    /// Where each class is in `classes`.
    pub(crate) positions: FxHashMap<ClassId, usize>,
    pub totals: Totals,
    pub findings: Findings,
    pub skipped: Vec<Skipped>,
    /// How many classes are left out because the build generated their sources.
    pub generated: usize,
    pub complete: bool,
    /// What a reader should know before trusting the figures.
    pub warnings: Vec<String>,
    /// Why the figures may not be the whole truth. A gate does not pass on them.
    pub doubts: Vec<String>,
    /// In order of name. Empty unless the run was made with `--per-test`.
    pub tests: Vec<Test>,
    /// Present if the report has only what changed since a revision.
    pub diff: Option<Diff>,
    /// Present if the report was held against a baseline.
    pub comparison: Option<Comparison>,
    /// In the folder in which its sources are now.
    pub(crate) project: Project,
    /// The source files that could be read, as they are now, each with its classes.
    pub(crate) source_stamps: Vec<(SourceStamp, Vec<ClassId>)>,
}

/// What a scope has found out about the whole program, beside its requirements.
#[derive(Debug, Default)]
pub enum Findings {
    #[default]
    None,
    Class {
        /// The units of a program that has aspects.
        clusters: Vec<Cluster>,
        /// The source path of each class of the data, also of those that the report does not show.
        source_paths: BTreeMap<ClassId, String>,
    },
    Relations(Box<Diagram>),
    Contexts(Box<ContextReport>),
}

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Diff {
    /// As the user named it.
    pub revision: String,
    /// The commit that was compared with: the last one that the revision shares with `HEAD`.
    pub base: String,
}

/// A file that is not a readable class.
#[derive(Debug)]
pub struct Skipped {
    pub file: String,
    pub reason: String,
}

impl Report {
    pub fn rules(&self) -> &'static ScopeRules {
        scopes::rules(self.scope)
    }

    pub fn methods(&self) -> impl Iterator<Item = (&ClassReport, &MethodReport)> {
        self.classes.iter().flat_map(|class| class.methods.iter().map(move |method| (class, method)))
    }

    /// The scope's [own requirements](MethodReport::own_requirements) in every method.
    pub fn requirements(&self) -> impl Iterator<Item = &Requirement> {
        self.methods().flat_map(|(_, method)| method.own_requirements())
    }

    pub fn class(&self, id: ClassId) -> Option<&ClassReport> {
        self.positions.get(&id).map(|&position| &self.classes[position])
    }

    /// Call it whenever classes have come or gone.
    pub(crate) fn index_classes(&mut self) {
        self.positions =
            self.classes.iter().enumerate().map(|(position, class)| (class.id, position)).collect();
    }

    pub fn tests_in<'r>(&'r self, set: &'r TestSet) -> impl Iterator<Item = &'r Test> {
        set.indexes().iter().map(|&index| &self.tests[index as usize])
    }

    /// The units of a program that has aspects. Only class scope has any.
    pub fn clusters(&self) -> &[Cluster] {
        if let Findings::Class { clusters, .. } = &self.findings { clusters } else { &[] }
    }

    /// In class scope, the source path of any class of the data.
    pub fn source_path(&self, class: ClassId) -> Option<&str> {
        let Findings::Class { source_paths, .. } = &self.findings else { return None };
        source_paths.get(&class).map(String::as_str)
    }

    /// In relation scope, the diagram that the analysis predicted.
    pub fn diagram(&self) -> Option<&Diagram> {
        if let Findings::Relations(diagram) = &self.findings { Some(diagram) } else { None }
    }

    /// In context scope, the fields and call chains that the tuples refer to.
    pub fn contexts(&self) -> Option<&ContextReport> {
        if let Findings::Contexts(contexts) = &self.findings { Some(contexts) } else { None }
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Only what has changed since {} ({:.8})", self.revision, self.base)
    }
}

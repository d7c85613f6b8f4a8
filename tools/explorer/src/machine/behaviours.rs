//! Turns the branches that a call took into conditions in the source's words.

use std::collections::BTreeSet;
use std::sync::Arc;

use ducat_coverage::machine::Behaviour;
use ducat_data::Fact;
use ducat_method::{Class, conditions};
use ducat_project::with_plain_line_ends;
use ducat_syntax::{Language, Syntax};
use index_vec::{IndexVec, define_index_type};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::space::{BranchesId, Edge, StateSpace};
use crate::executor::{FactId, PlacedFact};
use crate::types::{OperationId, Types};
use crate::{Explorer, Result};

define_index_type! {
    /// One outcome of a condition in the source. The subject's come first, in the order of its source.
    pub struct ConditionId = u32;
}

define_index_type! {
    struct ConditionSetId = u32;
}

/// The conditions of the classes that the calls have passed.
#[derive(Default)]
pub struct Conditions {
    /// As in `!(count > 0)`.
    pub texts: IndexVec<ConditionId, Arc<str>>,
    /// A branch that a compiler made up has none, and several branches may be one condition.
    pub of_branch: FxHashMap<FactId, ConditionId>,
}

impl Conditions {
    pub fn of(explorer: &Explorer, space: &StateSpace) -> Result<Self> {
        let coverage = explorer.executor.coverage()?;
        let facts = &explorer.executor.facts.list;
        let branches: FxHashMap<_, _> = space.branch_lists().flatten().map(|&id| (facts[id], id)).collect();
        let classes: BTreeSet<_> = branches.keys().map(|branch| branch.class).collect();
        let mut files: Vec<_> = classes
            .into_iter()
            .filter_map(|id| Some((id, coverage.classes.get(&id)?.file.as_ref()?)))
            .collect();
        files.sort_by_key(|(_, file)| (file.name != explorer.subject.class, &file.name));

        let read_source = explorer.subject.source_reader();
        let mut found = Self::default();
        for (id, file) in files {
            let Ok(mut class) = Class::parse(&file.bytes) else { continue };
            let source = read_source(file).unwrap_or_default();
            let language = Language::of(class.source_in_package().unwrap_or_default().as_ref());
            let syntax = Syntax::parse(with_plain_line_ends(&source), language);
            class.alignment = ducat_alignment::align(&syntax, &[&class]).remove(0).into();
            for condition in conditions::of_class(&class, syntax.text()) {
                let condition_id = found.texts.push(condition.text.into());
                for exit in condition.exits {
                    let branch =
                        PlacedFact { class: id, method: condition.method as u16, fact: Fact::Left(exit) };
                    if let Some(&branch) = branches.get(&branch) {
                        found.of_branch.insert(branch, condition_id);
                    }
                }
            }
        }
        Ok(found)
    }
}

/// A method with the conditions that one call of it met. Two conditions may have the same words, so it goes by ids.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BranchCoverage {
    operation: OperationId,
    /// `None` if the call was cut off.
    conditions: Option<ConditionSetId>,
}

pub struct Behaviours<'b> {
    conditions: &'b Conditions,
    space: &'b StateSpace,
    sets: IndexSet<BTreeSet<ConditionId>, FxBuildHasher>,
    set_of_branches: IndexVec<BranchesId, ConditionSetId>,
    /// Many states share a behaviour.
    worded: FxHashMap<BranchCoverage, Arc<Behaviour>>,
}

impl<'b> Behaviours<'b> {
    pub fn new(conditions: &'b Conditions, space: &'b StateSpace) -> Self {
        let mut sets = IndexSet::default();
        let mut set_of_branches = IndexVec::new();
        for branches in space.branch_lists() {
            let met = branches.iter().filter_map(|branch| conditions.of_branch.get(branch)).copied();
            let (index, _) = sets.insert_full(met.collect());
            set_of_branches.push(ConditionSetId::from_usize(index));
        }
        Self { conditions, space, sets, set_of_branches, worded: FxHashMap::default() }
    }

    pub fn coverage_of(&self, edge: &Edge) -> BranchCoverage {
        BranchCoverage {
            operation: self.space.calls.operation_of(edge.call),
            conditions: edge.outcome.branches().map(|branches| self.set_of_branches[branches]),
        }
    }

    fn conditions_of(&self, coverage: BranchCoverage) -> Option<&BTreeSet<ConditionId>> {
        coverage.conditions.map(|set| &self.sets[set.index()])
    }

    /// In order of method and of place in the source. A call that met no condition is left out.
    pub fn word_all(&mut self, coverages: &BTreeSet<BranchCoverage>, types: &Types) -> Vec<Arc<Behaviour>> {
        let mut coverages: Vec<_> = coverages.iter().copied().collect();
        coverages.sort_by_key(|&coverage| (coverage.operation, self.conditions_of(coverage)));
        let mut behaviours = Vec::new();
        for coverage in coverages {
            if !self.worded.contains_key(&coverage) {
                self.worded.insert(coverage, self.word(coverage, types).into());
            }
            behaviours.push(self.worded[&coverage].clone());
        }
        behaviours.retain(|behaviour| !behaviour.conditions.is_empty());
        behaviours
    }

    fn word(&self, coverage: BranchCoverage, types: &Types) -> Behaviour {
        let conditions = match self.conditions_of(coverage) {
            Some(met) => {
                let different: IndexSet<_> =
                    met.iter().map(|&id| self.conditions.texts[id].clone()).collect();
                different.into_iter().collect()
            }
            None => vec!["is cut off".into()],
        };
        let operation = &types[coverage.operation];
        Behaviour { method: operation.name.clone(), descriptor: operation.descriptor.clone(), conditions }
    }
}

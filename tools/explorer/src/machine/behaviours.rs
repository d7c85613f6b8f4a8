//! Turns the branches that a call took into conditions in the source's words.

use std::collections::BTreeSet;
use std::sync::Arc;

use ducat_coverage::machine::Behaviour;
use ducat_method::{Class, Fact, conditions};
use rustc_hash::FxHashMap;

use super::space::{Edge, Space};
use crate::executor::PlacedFact;
use crate::types::OperationId;
use crate::{Lab, Result};

/// The branch coverage of a call. Two conditions may have the same words, so it goes by their numbers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Way {
    operation: OperationId,
    /// An index into [`Behaviours::sets`], or `None` if the call was cut off.
    conditions: Option<usize>,
}

pub struct Behaviours {
    texts: Vec<Arc<str>>,
    sets: Vec<Vec<usize>>,
    /// For each of the space's coverages, an index into `sets`.
    of_coverage: Vec<usize>,
    known: FxHashMap<Way, Arc<Behaviour>>,
}

impl Behaviours {
    pub fn of(lab: &Lab, space: &Space) -> Result<Self> {
        let coverage = lab.explorer.coverage()?;
        let facts = &lab.explorer.facts.list;
        let source_of = lab.source_finder();
        let taken: BTreeSet<_> = space.coverages.keys().flatten().map(|&fact| facts[fact].0).collect();
        let mut files = Vec::from_iter(
            taken.into_iter().filter_map(|id| Some((id, coverage.classes.get(&id)?.file.as_ref()?))),
        );
        files.sort_by_key(|(_, file)| (file.name != lab.subject.class, &file.name));
        let mut texts = Vec::new();
        let mut numbers = FxHashMap::<PlacedFact, usize>::default();
        for (id, file) in files {
            let (Ok(class), source) = (Class::parse(&file.bytes), source_of(file).unwrap_or_default()) else {
                continue;
            };
            for condition in conditions::of_class(&class, &source) {
                numbers.extend(
                    condition
                        .exits
                        .iter()
                        .map(|&exit| ((id, condition.method as u16, Fact::Left(exit)), texts.len())),
                );
                texts.push(condition.text.into());
            }
        }
        let mut sets = Vec::new();
        let mut positions = FxHashMap::default();
        let mut of_coverage = vec![0; space.coverages.len()];
        for (branches, &coverage) in &space.coverages {
            let set =
                BTreeSet::from_iter(branches.iter().filter_map(|&fact| numbers.get(&facts[fact]).copied()));
            of_coverage[coverage] = *positions.entry(set).or_insert_with_key(|set| {
                sets.push(set.iter().copied().collect());
                sets.len() - 1
            });
        }
        Ok(Self { texts, sets, of_coverage, known: FxHashMap::default() })
    }

    pub fn way(&self, operation: OperationId, edge: Edge) -> Way {
        let conditions =
            if let Edge::Ends { coverage, .. } = edge { Some(self.of_coverage[coverage]) } else { None };
        Way { operation, conditions }
    }

    /// In order of method and of place in the source.
    pub fn worded(&mut self, lab: &Lab, ways: &BTreeSet<Way>) -> Vec<Arc<Behaviour>> {
        let mut ways = Vec::from_iter(ways.iter().copied());
        ways.sort_by_key(|way| (way.operation, way.conditions.map(|set| &self.sets[set])));
        let word = |way: Way| {
            let operation = &lab.types()[way.operation];
            let mut seen = BTreeSet::new();
            let texts = way.conditions.map(|set| self.sets[set].iter().map(|&it| self.texts[it].clone()));
            let conditions = || {
                texts.map_or(vec!["is cut off".into()], |it| {
                    it.filter(|text| seen.insert(text.clone())).collect()
                })
            };
            let behaviour = || Behaviour {
                method: operation.name.clone(),
                descriptor: operation.descriptor.clone(),
                conditions: conditions(),
            };
            self.known.entry(way).or_insert_with(|| behaviour().into()).clone()
        };
        ways.into_iter().map(word).filter(|behaviour| !behaviour.conditions.is_empty()).collect()
    }
}

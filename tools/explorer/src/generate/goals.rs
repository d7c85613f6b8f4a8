//! The missed pairs, and what a run has to show to cover one, or to come near it.

use std::collections::{BTreeMap, BTreeSet};

use ducat_classfile::innermost_name;
use ducat_coverage::scopes::class::ClusterKind;
use ducat_coverage::wording::{Mood, Phrases, call_of};
use ducat_coverage::{ClassReport, MethodReport, Pair, Report, RequirementId, Status};
use ducat_data::{ClassId, Fact};
use ducat_method::items::Proof;
use ducat_method::members::Level;
use index_vec::{IndexVec, define_index_type};
use rustc_hash::FxHashMap;

use super::names::{camel_case, method_word};
use crate::executor::{FactId, Facts, PlacedFact, Trial};
use crate::subject::Subject;

define_index_type! {
    /// Something that a run can show, and for which the search keeps examples. The first features are the goals. Then
    /// come the milestones on the way to them, and then any other branches as they turn up.
    pub struct Feature = u32;
}

/// A missed pair.
pub struct Goal {
    pub id: RequirementId,
    /// The milestone that its write has run. An entry and a default value have none.
    pub written: Option<Feature>,
    /// The milestone that its read has run.
    pub read: Feature,
    /// The milestone that its read has run and, in a condition, has gone the pair's way.
    pub used: Feature,
    /// The name of the method that has the read.
    pub method: String,
    /// Whether its write is in another method, which makes a better name for a test.
    pub is_between_methods: bool,
    /// As in `CountFromPushReachesPop`.
    pub name: String,
    /// As in "In pop(), this.count: set at 20 in push(), read at 23".
    pub flow: String,
}

#[derive(Default)]
pub struct Goals {
    pub list: IndexVec<Feature, Goal>,
    /// How many pairs count, covered or not.
    pub pair_count: usize,
    feature_count: usize,
    /// The features that each fact shows. That an instruction has run is keyed by [`has_run`].
    watched: BTreeMap<PlacedFact, Vec<Feature>>,
    milestones: FxHashMap<PlacedFact, Feature>,
    /// The results of [`Self::shown_by`].
    shown: IndexVec<FactId, Vec<Feature>>,
}

/// Stands for "this instruction has run". A probe reports a range of instructions, and these keys sort by offset.
fn has_run(class: ClassId, method: u16, offset: u16) -> PlacedFact {
    PlacedFact { class, method, fact: Fact::Ran { first: offset, last: 0 } }
}

fn key_of(&(class, Proof { method, fact }): &(ClassId, Proof)) -> PlacedFact {
    match fact {
        Fact::Ran { first, .. } => has_run(class, method as u16, first),
        _ => PlacedFact { class, method: method as u16, fact },
    }
}

impl Goals {
    /// The missed pairs of the subject, of the classes in it, and of the advice that is woven into them.
    pub fn of(subject: &Subject, report: &Report) -> Self {
        let clusters = report.clusters().iter();
        let clusters = clusters
            .filter(|cluster| cluster.kind == ClusterKind::Class && subject.is_in_nest(&cluster.name));
        let woven: BTreeSet<_> = clusters.flat_map(|cluster| &cluster.methods).collect();
        let methods: Vec<_> = report
            .methods()
            .filter(|(class, method)| {
                subject.is_in_nest(&class.name) || woven.contains(&(class.id, method.index))
            })
            .collect();
        let pairs = || methods.iter().flat_map(|(_, method)| method.pairs());
        let is_missed = |pair: &Pair| pair.status == Status::Missed;
        let mut goals = Self {
            pair_count: pairs().filter(|pair| pair.status.counts()).count(),
            feature_count: pairs().filter(is_missed).count(),
            ..Self::default()
        };
        for &(class, method) in &methods {
            let phrases = Phrases::new(class, method);
            let place = call_of(&class.name, &method.name, Some(&subject.class));
            for pair in method.pairs().filter(is_missed) {
                goals.add(class, method, pair, format!("In {place}, {}", phrases.pair(pair, Mood::Happens)));
            }
        }
        goals
    }

    fn add(&mut self, class: &ClassReport, method: &MethodReport, pair: Pair, flow: String) {
        for proof in pair.proofs().iter() {
            self.watched.entry(key_of(proof)).or_default().push(self.list.next_idx());
        }
        let written = write_of(class, pair).map(|write| self.milestone(write));
        let read = self.milestone(has_run(class.id, method.index as u16, pair.at.offset));
        let used = branch_of(pair).map_or(read, |branch| self.milestone(branch));
        let write = class.site_of(pair.definition);
        self.list.push(Goal {
            id: pair.id,
            written,
            read,
            used,
            method: method.name.clone(),
            is_between_methods: write
                .is_some_and(|write| write.field.is_some() && write.method != Some(method.index)),
            name: name_of(class, method, pair),
            flow,
        });
    }

    fn new_feature(&mut self) -> Feature {
        self.feature_count += 1;
        Feature::from_usize(self.feature_count - 1)
    }

    fn milestone(&mut self, fact: PlacedFact) -> Feature {
        if let Some(&known) = self.milestones.get(&fact) {
            return known;
        }
        let feature = self.new_feature();
        self.milestones.insert(fact, feature);
        self.watched.entry(fact).or_default().push(feature);
        feature
    }

    pub fn shown_by(&mut self, fact: FactId, facts: &Facts) -> &[Feature] {
        while self.shown.next_idx() <= fact {
            let features = self.features_of(facts.list[self.shown.next_idx()]);
            self.shown.push(features);
        }
        &self.shown[fact]
    }

    fn features_of(&mut self, placed: PlacedFact) -> Vec<Feature> {
        let PlacedFact { class, method, fact } = placed;
        let keys = match fact {
            Fact::Ran { first, last } => {
                has_run(class, method, first)..=has_run(class, method, last.max(first))
            }
            _ => placed..=placed,
        };
        let mut features: Vec<_> =
            self.watched.range(keys).flat_map(|(_, features)| features).copied().collect();
        // A new branch of a callee may be the way to a new state.
        if features.is_empty() && matches!(fact, Fact::Left(_)) {
            features.push(self.new_feature());
        }
        features
    }

    /// The goals that a trial has covered.
    pub fn covered_by(&mut self, trial: &Trial, facts: &Facts) -> BTreeSet<Feature> {
        let first_milestone = self.list.next_idx();
        let mut covered = BTreeSet::new();
        for &fact in trial.steps.iter().flat_map(|step| &step.facts) {
            covered.extend(self.shown_by(fact, facts).iter().filter(|&&feature| feature < first_milestone));
        }
        covered
    }
}

/// The fact that the write of a pair has run, if it is an instruction.
fn write_of(class: &ClassReport, pair: Pair) -> Option<PlacedFact> {
    let definition = &class.definitions[pair.definition];
    let offset = definition.at?.offset;
    match class.site_of(pair.definition) {
        Some(write) => Some(has_run(write.class_id, write.method? as u16, offset)),
        None => Some(has_run(class.id, definition.method as u16, offset)),
    }
}

/// The fact that the condition of a pair has gone its way, if its read is in one.
fn branch_of(pair: Pair) -> Option<PlacedFact> {
    let proof = key_of(pair.proofs().first()?);
    match proof.fact {
        Fact::Reached { exit, .. } | Fact::Met { exit, .. } => {
            Some(PlacedFact { fact: Fact::Left(exit?), ..proof })
        }
        _ => None,
    }
}

fn name_of(class: &ClassReport, method: &MethodReport, pair: Pair) -> String {
    let variable = camel_case(innermost_name(&class.definitions[pair.definition].variable));
    let reader = method_word(&method.name);
    match class.site_of(pair.definition) {
        Some(write) if write.is_default => format!("Default{variable}Reaches{reader}"),
        Some(write) if write.framework.is_some() => format!("Filled{variable}Reaches{reader}"),
        Some(write) if pair.level > Some(Level::IntraMethod) => {
            format!("{variable}From{}Reaches{reader}", method_word(&write.method_name))
        }
        _ => format!("{variable}In{reader}ReachesLine{}", pair.at.line),
    }
}

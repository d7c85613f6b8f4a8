//! The missed pairs, and what a run has to show to cover one, or to come near it.

use std::collections::{BTreeMap, BTreeSet};

use ducat_coverage::wording::{Mood, Phrases, call_of};
use ducat_coverage::{ClassReport, Pair, RequirementId};
use ducat_data::{ClassId, Fact};
use ducat_method::items::Proof;
use index_vec::{IndexVec, define_index_type};
use rustc_hash::FxHashMap;

use super::names::{circumstance_of, is_only_for_a_call};
use super::request::Target;
use crate::executor::{FactId, Facts, PlacedFact, StepResult, Trial};
use crate::subject::Subject;

define_index_type! {
    /// Something that a run can show, and for which the search keeps examples. The first features are the goals. Then
    /// come the milestones on the way to them, and then any other branches as they turn up.
    pub struct Feature = u32;
    DEFAULT = Feature::from_raw_unchecked(0);
}

/// A missed pair.
pub struct Goal {
    pub id: RequirementId,
    /// The milestone that its write has run. An entry and a default value have none.
    pub written: Option<Feature>,
    /// The milestone that the method of its read has started.
    pub entered: Feature,
    /// The milestone that its read has run.
    pub read: Feature,
    /// The milestone that its read has run and, in a condition, has gone the pair's way.
    pub used: Feature,
    /// The name of the method that has the read.
    pub method: String,
    /// Whether all its lines and branches have run, only never together.
    pub is_beyond_branches: bool,
    /// The end of a test's name, as in `WhenCountIsZero`.
    pub circumstance: String,
    /// As in "In pop(), this.count: set at 20 in push(), read at 23".
    pub flow: String,
}

#[derive(Default)]
pub struct Goals {
    /// The most wanted comes first.
    pub list: IndexVec<Feature, Goal>,
    /// The classes of their reads.
    classes: BTreeSet<ClassId>,
    /// The first feature after the milestones.
    first_other: Feature,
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

/// For a fact of flow scope: that the instruction of its use has run, with whatever value.
fn arrival_of(PlacedFact { class, method, fact }: PlacedFact) -> Option<PlacedFact> {
    let Fact::Flowed { to, .. } = fact else { return None };
    Some(has_run(class, method, to.offset))
}

fn key_of(&(class, Proof { method, fact }): &(ClassId, Proof)) -> PlacedFact {
    match fact {
        Fact::Ran { first, .. } => has_run(class, method as u16, first),
        _ => PlacedFact { class, method: method as u16, fact },
    }
}

impl Goals {
    /// The goals keep the order of their targets.
    pub fn of(subject: &Subject, targets: &[Target]) -> Self {
        let mut goals = Self { feature_count: targets.len(), ..Self::default() };
        let mut phrases = FxHashMap::default();
        for &target in targets {
            let Target { class, method, pair } = target;
            let phrases =
                phrases.entry(std::ptr::from_ref(method)).or_insert_with(|| Phrases::new(class, method));
            let place = call_of(&class.name, &method.name, Some(&subject.class));
            let flow = if is_only_for_a_call(target) {
                format!("No earlier test calls {place}")
            } else {
                format!("In {place}, {}", phrases.pair(pair, Mood::Happens))
            };
            goals.add(target, flow);
        }
        goals.first_other = Feature::from_usize(goals.feature_count);
        goals
    }

    fn add(&mut self, target: Target, flow: String) {
        let Target { class, method, pair } = target;
        for proof in pair.proofs().iter() {
            self.watched.entry(key_of(proof)).or_default().push(self.list.next_idx());
        }
        let written = write_of(class, pair).map(|write| self.milestone(write));
        let entered = self.milestone(has_run(class.id, method.index as u16, 0));
        let read = self.milestone(has_run(class.id, method.index as u16, pair.at.offset));
        // A use that reads no variable may have no probe but that of flow scope.
        for fact in pair.proofs().iter().filter_map(|proof| arrival_of(key_of(proof))) {
            self.watched.entry(fact).or_default().push(read);
        }
        let used = branch_of(pair).map_or(read, |branch| self.milestone(branch));
        self.classes.insert(class.id);
        self.list.push(Goal {
            id: pair.id,
            written,
            entered,
            read,
            used,
            method: method.name.clone(),
            is_beyond_branches: pair.beyond_branches,
            circumstance: circumstance_of(target),
            flow,
        });
    }

    /// Whether a feature is a goal or a milestone.
    pub fn is_near(&self, feature: Feature) -> bool {
        feature < self.first_other
    }

    /// Whether a step has run code of a class that has goals.
    pub fn is_touched_by(&self, step: &StepResult, facts: &Facts) -> bool {
        step.facts.iter().any(|&fact| self.classes.contains(&facts.list[fact].class))
    }

    pub fn is_shown_by(&mut self, feature: Feature, trial: &Trial, facts: &Facts) -> bool {
        trial
            .steps
            .iter()
            .flat_map(|step| &step.facts)
            .any(|&fact| self.shown_by(fact, facts).contains(&feature))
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
        features
            .extend(arrival_of(placed).and_then(|arrival| self.watched.get(&arrival)).into_iter().flatten());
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
        Fact::Reached { exit, .. } | Fact::Met { exit, .. } | Fact::Flowed { exit, .. } => {
            Some(PlacedFact { fact: Fact::Left(exit?), ..proof })
        }
        _ => None,
    }
}

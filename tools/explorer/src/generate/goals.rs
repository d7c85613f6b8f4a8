//! The missed pairs, and what a run has to show to cover one, or to come near it.
//!
//! Each thing to show is a *feature*. The goals have the first numbers.

use std::collections::{BTreeMap, BTreeSet};

use ducat_classfile::innermost_name;
use ducat_coverage::scopes::class::ClusterKind;
use ducat_coverage::wording::{Mood, Phrases, call_of};
use ducat_coverage::{ClassReport, MethodReport, Pair, Report, RequirementId, Status};
use ducat_data::ClassId;
use ducat_method::Fact;
use ducat_method::members::Level;
use ducat_method::requirements::Proof;
use rustc_hash::FxHashMap;

use crate::Lab;
use crate::explorer::{FactId, Facts, PlacedFact, Trial};

pub type Feature = usize;

pub struct Goal {
    pub id: RequirementId,
    /// That its write has run. An entry and a default value have none.
    pub written: Option<Feature>,
    /// That its read has run.
    pub read: Feature,
    /// The same, and that it has gone the pair's way.
    pub used: Feature,
    /// That of the read.
    pub method: String,
    /// Whether its write is in another method, which makes a better name for a test.
    pub is_between_methods: bool,
    /// As in `countFromPushReachesPop`.
    pub name: String,
    /// As in "In pop(), this.count: set at 20 in push(), read at 23".
    pub flow: String,
}

#[derive(Default)]
pub struct Goals {
    pub list: Vec<Goal>,
    /// All those that count, covered or not.
    pub pairs: usize,
    feature_count: usize,
    /// The features that a fact shows. One that an instruction has run goes by that instruction alone.
    watched: BTreeMap<PlacedFact, Vec<Feature>>,
    milestones: FxHashMap<PlacedFact, Feature>,
    /// By the number of each fact that has been met.
    shown: Vec<Vec<Feature>>,
}

fn ran(class: ClassId, method: usize, offset: u16) -> PlacedFact {
    (class, method as u16, Fact::Ran { first: offset, last: 0 })
}

fn placed(&(class, Proof { method, fact }): &(ClassId, Proof)) -> PlacedFact {
    if let Fact::Ran { first, .. } = fact { ran(class, method, first) } else { (class, method as u16, fact) }
}

/// Only its letters and digits, and with a capital to start each word.
pub fn camel_case(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}

/// As a part of a test's name.
pub fn method_word(method: &str) -> String {
    match method {
        "<init>" => "Constructor".into(),
        _ if method.starts_with("lambda$") => camel_case(method.split('$').nth(1).unwrap_or(method)),
        _ => camel_case(method),
    }
}

impl Goals {
    pub fn of(lab: &Lab, report: &Report) -> Self {
        let clusters =
            report.clusters().iter().filter(|it| it.kind == ClusterKind::Class && lab.is_in_nest(&it.name));
        let woven: BTreeSet<_> = clusters.flat_map(|cluster| &cluster.methods).collect();
        let methods = report.methods().filter(|(class, method)| {
            lab.is_in_nest(&class.name) || woven.contains(&(class.id, method.index))
        });
        let pairs = methods.flat_map(|(class, method)| method.pairs().map(move |pair| (class, method, pair)));
        let pairs = Vec::from_iter(pairs.filter(|it| it.2.status.counts()));
        let missed = Vec::from_iter(pairs.iter().filter(|it| it.2.status == Status::Missed));
        let mut goals = Self { pairs: pairs.len(), feature_count: missed.len(), ..Self::default() };
        for of_method in missed.chunk_by(|one, other| std::ptr::eq(one.1, other.1)) {
            let phrases = Phrases::new(of_method[0].0, of_method[0].1);
            for &&(class, method, pair) in of_method {
                let place = call_of(&class.name, &method.name, Some(&lab.subject.class));
                goals.add(class, method, pair, format!("In {place}, {}", phrases.pair(pair, Mood::Happens)));
            }
        }
        goals
    }

    fn add(&mut self, class: &ClassReport, method: &MethodReport, pair: Pair, flow: String) {
        for proof in pair.proofs().iter() {
            self.watched.entry(placed(proof)).or_default().push(self.list.len());
        }
        let definition = &class.definitions[pair.definition];
        let site = class.site_of(pair.definition);
        let (home, writer) = site.map_or((class.id, Some(definition.method)), |it| (it.class_id, it.method));
        let written =
            writer.zip(definition.at).map(|(writer, at)| self.milestone(ran(home, writer, at.offset)));
        let read = self.milestone(ran(class.id, method.index, pair.at.offset));
        let used = match pair.proofs().first().map(placed) {
            Some((
                class,
                method,
                Fact::Reached { exit: Some(exit), .. } | Fact::Met { exit: Some(exit), .. },
            )) => self.milestone((class, method, Fact::Left(exit))),
            _ => read,
        };
        let variable = camel_case(innermost_name(&definition.variable));
        let reader = method_word(&method.name);
        let name = match site.filter(|it| it.is_default || pair.level > Some(Level::IntraMethod)) {
            Some(site) if site.is_default => format!("Default{variable}Reaches{reader}"),
            Some(site) => format!("{variable}From{}Reaches{reader}", method_word(&site.method_name)),
            None => format!("{variable}In{reader}ReachesLine{}", pair.at.line),
        };
        let is_between_methods = site.is_some_and(|it| it.field.is_some() && it.method != Some(method.index));
        self.list.push(Goal {
            id: pair.id,
            written,
            read,
            used,
            method: method.name.clone(),
            is_between_methods,
            name,
            flow,
        });
    }

    fn milestone(&mut self, fact: PlacedFact) -> Feature {
        *self.milestones.entry(fact).or_insert_with(|| {
            self.watched.entry(fact).or_default().push(self.feature_count);
            self.feature_count += 1;
            self.feature_count - 1
        })
    }

    /// Any fact is a feature of its own too, since a new branch of a callee may be the way to a new state.
    pub fn shown_by(&mut self, fact: FactId, facts: &Facts) -> &[Feature] {
        for &(class, method, fact) in facts.list.get(self.shown.len()..=fact).unwrap_or_default() {
            let (first, last) = match fact {
                Fact::Ran { first, last } => {
                    (ran(class, method.into(), first), ran(class, method.into(), last.max(first)))
                }
                _ => ((class, method, fact), (class, method, fact)),
            };
            let mut features = Vec::from_iter(self.watched.range(first..=last).flat_map(|it| it.1).copied());
            if features.is_empty() && matches!(fact, Fact::Left(_)) {
                features.push(self.feature_count);
                self.feature_count += 1;
            }
            self.shown.push(features);
        }
        &self.shown[fact]
    }

    pub fn covered_by(&mut self, trial: &Trial, facts: &Facts) -> BTreeSet<usize> {
        let count = self.list.len();
        let mut covered = BTreeSet::new();
        for &fact in trial.steps.iter().flat_map(|step| &step.facts) {
            covered.extend(self.shown_by(fact, facts).iter().filter(|&&feature| feature < count));
        }
        covered
    }
}

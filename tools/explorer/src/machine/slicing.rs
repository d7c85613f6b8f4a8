//! Makes a machine that can be read, by telling its states apart by only a few [facets](super::facets).
//!
//! The facets are chosen as a decision tree chooses its attributes (Quinlan's gain ratio), except that each splits all
//! states. What is to be predicted is how each method behaves on a concrete state: which branches its calls take, and
//! above all what they throw. A facet is worth the entropy that it takes from that, for each bit that it adds to the
//! states. So a flag that one getter tests loses to a field that decides which calls are allowed.
//!
//! The class's *protocol* comes first: which methods refuse all calls in which states. Each of its states counts, however
//! rare it is among the objects that were explored.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use ducat_coverage::machine::Slice;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::behaviours::Behaviours;
use super::facets::{Facet, Grain};
use super::request::Abstraction;
use super::space::{ConcreteId, Outcome, StateSpace};
use crate::types::Types;
use crate::{Error, Result};

/// A machine with more states is sliced, and a slice that ducat chooses has no more.
const MAX_STATES: usize = 15;

/// Nor has it more pairs of different states with a transition between them.
const MAX_ARROWS: usize = 36;

/// What a method throws counts so many times as much as its branches.
const WEIGHT_OF_THROWS: f64 = 3.0;

/// A further facet must take at least this share of the entropy that the unsliced class has.
const MIN_GAIN: f64 = 0.04;

/// More than an error of rounding.
const ANY_GAIN: f64 = 1e-9;

/// A protocol with so many states is a slice by itself.
const MIN_STATES_OF_PROTOCOL: usize = 4;

pub struct Slicing {
    pub slice: Slice,
    /// For each expanded concrete state, the values of the chosen facets.
    pub traits: Vec<Vec<String>>,
}

/// For each expanded concrete state, the number of the group that it is in. The numbers count up from 0.
type Partition = Vec<usize>;

/// One side of a method's behaviour.
struct Target {
    groups: Partition,
    weight: f64,
}

struct Slicer {
    facets: Vec<Facet>,
    targets: Vec<Target>,
    /// For each method, whether it throws for all arguments.
    refusals: Vec<Target>,
    /// For each expanded concrete state. Those of one state of the whole machine add up to 1, since it says nothing
    /// how many objects the samples happen to make of a state.
    weights: Vec<f64>,
    /// The pairs of expanded concrete states that a call leads between.
    arrows: FxHashSet<(usize, usize)>,
}

/// `None` if the whole machine is to be shown. `whole_state_of` gives the number of a concrete state's state in that.
pub fn choose(
    abstraction: &Abstraction,
    space: &StateSpace,
    behaviours: &Behaviours,
    whole_state_of: impl Fn(ConcreteId) -> usize,
    types: &Types,
) -> Result<Option<Slicing>> {
    let whole: Partition = space.expanded().map(|(concrete, _)| whole_state_of(concrete)).collect();
    let whole_states = group_count(&whole);
    let names = match abstraction {
        Abstraction::Slice(names) => Some(names),
        Abstraction::Readable if whole_states > MAX_STATES => None,
        Abstraction::Readable | Abstraction::Whole | Abstraction::Concrete => return Ok(None),
    };
    let slicer = Slicer::new(space, behaviours, &whole, types);
    let chosen = match names {
        Some(names) => slicer.named(names)?,
        None => slicer.best(),
    };
    if chosen.is_empty() {
        return Ok(None);
    }
    let by: Vec<_> = chosen.iter().map(|facet| facet.name.clone()).collect();
    let others =
        slicer.names_by_worth(&slicer.partition_by(&chosen)).filter(|name| !by.contains(name)).collect();
    let traits =
        (0..whole.len()).map(|state| chosen.iter().map(|facet| facet.words(state)).collect()).collect();
    Ok(Some(Slicing { slice: Slice { by, others, whole_states }, traits }))
}

impl Slicer {
    fn new(space: &StateSpace, behaviours: &Behaviours, whole: &Partition, types: &Types) -> Self {
        let positions: FxHashMap<_, _> = space.expanded().map(|(concrete, _)| concrete).zip(0..).collect();
        let mut arrows = FxHashSet::default();
        // Overloads count as one method.
        let mut methods = BTreeMap::new();
        for (from, (_, expansion)) in space.expanded().enumerate() {
            for edge in &expansion.edges {
                let Outcome::Ends { to, thrown, .. } = edge.outcome else { continue };
                let name = &types[space.calls.operation_of(edge.call)].name;
                let of_states = methods
                    .entry(name)
                    .or_insert_with(|| vec![(BTreeSet::new(), BTreeSet::new()); whole.len()]);
                let (coverages, endings) = &mut of_states[from];
                coverages.insert(behaviours.coverage_of(edge));
                endings.insert(thrown);
                arrows.extend(to.and_then(|to| positions.get(&to)).map(|&to| (from, to)));
            }
        }
        let mut targets = Vec::new();
        let mut refusals = Vec::new();
        for of_states in methods.into_values() {
            let (coverages, endings): (Vec<_>, Vec<_>) = of_states.into_iter().unzip();
            let can_return = endings.iter().map(|endings| endings.contains(&None));
            refusals.push(Target { groups: partition_of(can_return), weight: 1.0 });
            targets.push(Target { groups: partition_of(coverages), weight: 1.0 });
            targets.push(Target { groups: partition_of(endings), weight: WEIGHT_OF_THROWS });
        }
        targets.retain(|target| group_count(&target.groups) > 1);
        refusals.retain(|target| group_count(&target.groups) > 1);

        let mut sizes = vec![0.0; group_count(whole)];
        for &state in whole {
            sizes[state] += 1.0;
        }
        let weights = whole.iter().map(|&state| 1.0 / sizes[state]).collect();
        Self { facets: Facet::all(space, types), targets, refusals, weights, arrows }
    }

    fn best(&self) -> Vec<&Facet> {
        let mut chosen = Vec::new();
        self.add_best(&mut chosen, &self.refusals, ANY_GAIN);
        if group_count(&self.partition_by(&chosen)) < MIN_STATES_OF_PROTOCOL {
            let min_gain = MIN_GAIN * self.uncertainty(&self.partition_by(&[]), &self.targets);
            self.add_best(&mut chosen, &self.targets, min_gain);
        }
        if chosen.is_empty() {
            let splits = self.splits(&self.partition_by(&[]), &self.targets);
            chosen
                .extend(splits.iter().find(|split| self.is_small(&split.partition)).map(|split| split.facet));
        }
        // A later facet may have made an earlier one needless.
        let count = group_count(&self.partition_by(&chosen));
        for position in (0..chosen.len()).rev() {
            let facet = chosen.remove(position);
            if group_count(&self.partition_by(&chosen)) < count {
                chosen.insert(position, facet);
            }
        }
        chosen
    }

    /// Adds the best facet for as long as one is worth it and the slice stays small.
    fn add_best<'s>(&'s self, chosen: &mut Vec<&'s Facet>, targets: &[Target], min_gain: f64) {
        let is_worth_it = |split: &Split| split.gain >= min_gain && self.is_small(&split.partition);
        while let Some(split) = self.splits(&self.partition_by(chosen), targets).into_iter().find(is_worth_it)
        {
            chosen.push(split.facet);
        }
    }

    /// The facets that the user has named. Each is as fine as the slice has room for.
    fn named(&self, names: &[String]) -> Result<Vec<&Facet>> {
        let mut chosen = Vec::<&Facet>::new();
        for name in names {
            let as_method = format!("{name}()");
            let find = |name: &String| self.facets.iter().find(|facet| facet.name == *name);
            let Some(facet) = find(name).or_else(|| find(&as_method)) else {
                let choices = Vec::from_iter(self.names_by_worth(&self.partition_by(&[]))).join(", ");
                let remedy =
                    if choices.is_empty() { "None does".into() } else { format!("These do: {choices}") };
                return Err(Error::Unusable(format!(
                    "no field or method {name} tells states apart. {remedy}."
                )));
            };
            if chosen.iter().all(|known| known.name != facet.name) {
                chosen.push(facet);
            }
        }
        for position in 0..chosen.len() {
            let is_finer = |facet: &&Facet| facet.name == chosen[position].name && facet.grain == Grain::Fine;
            if let Some(fine) = self.facets.iter().find(is_finer) {
                let mut finer = chosen.clone();
                finer[position] = fine;
                if self.is_small(&self.partition_by(&finer)) {
                    chosen = finer;
                }
            }
        }
        Ok(chosen)
    }

    /// The names of the facets that would split a partition further, the best first.
    fn names_by_worth(&self, partition: &Partition) -> impl Iterator<Item = String> {
        let splits = self.splits(partition, &self.targets);
        IndexSet::<_>::from_iter(splits.iter().map(|split| split.facet.name.clone())).into_iter()
    }

    /// Each facet that splits a partition further, the best first. Of equals, a field comes before a method.
    fn splits(&self, partition: &Partition, targets: &[Target]) -> Vec<Split<'_>> {
        let uncertainty = self.uncertainty(partition, targets);
        let mut splits = Vec::new();
        for facet in &self.facets {
            let finer = refined(partition, &facet.positions);
            let growth = group_count(&finer) as f64 / group_count(partition) as f64;
            if growth > 1.0 {
                let gain = uncertainty - self.uncertainty(&finer, targets);
                splits.push(Split { facet, partition: finer, gain, worth: gain / growth.log2() });
            }
        }
        splits.sort_by(|one, other| other.worth.total_cmp(&one.worth));
        splits
    }

    fn partition_by(&self, facets: &[&Facet]) -> Partition {
        facets
            .iter()
            .fold(vec![0; self.weights.len()], |partition, facet| refined(&partition, &facet.positions))
    }

    fn is_small(&self, partition: &Partition) -> bool {
        let arrows = self.arrows.iter().map(|&(from, to)| (partition[from], partition[to]));
        group_count(partition) <= MAX_STATES
            && arrows.filter(|(from, to)| from != to).collect::<FxHashSet<_>>().len() <= MAX_ARROWS
    }

    /// How much is unknown of the methods' behaviour to one who knows only a state's group: the conditional entropy.
    fn uncertainty(&self, partition: &Partition, targets: &[Target]) -> f64 {
        let known = self.entropy(partition);
        let of_target =
            |target: &Target| target.weight * (self.entropy(&refined(partition, &target.groups)) - known);
        targets.iter().map(of_target).sum()
    }

    fn entropy(&self, partition: &Partition) -> f64 {
        let mut sizes = vec![0.0; group_count(partition)];
        for (&group, weight) in partition.iter().zip(&self.weights) {
            sizes[group] += weight;
        }
        let total: f64 = sizes.iter().sum();
        sizes.iter().map(|size| -(size / total) * (size / total).log2()).sum()
    }
}

/// A partition after one more facet has split it.
struct Split<'f> {
    facet: &'f Facet,
    partition: Partition,
    /// The entropy that it takes away.
    gain: f64,
    /// The gain for each doubling of the states.
    worth: f64,
}

/// Equal keys make a group.
fn partition_of<Key: Hash + Eq>(keys: impl IntoIterator<Item = Key>) -> Partition {
    let mut groups = IndexSet::<_, FxBuildHasher>::default();
    keys.into_iter().map(|key| groups.insert_full(key).0).collect()
}

/// The groups in which both partitions agree.
fn refined(one: &Partition, other: &Partition) -> Partition {
    partition_of(one.iter().zip(other))
}

fn group_count(partition: &Partition) -> usize {
    partition.iter().max().map_or(0, |last| last + 1)
}

//! Counts the totals from the statuses. A report is counted again whenever some of it is left out.

use std::collections::hash_map::Entry;

use ducat_program::contexts::Chain;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{
    ClassReport, Count, Criterion, DefinitionIndex, Kind, MethodReport, PUseRule, Report, Requirement,
    SiteKey, Status, Subject, Totals,
};

/// The calls that tell one definition of a line from another: those to the object's creation, and those to the write.
/// Only a tuple has any.
type DefinitionContext = Option<[Chain; 2]>;

/// What the requirements of one definition say of it, for the criteria that ask for *some* use.
#[derive(Clone, Copy, Default)]
pub(crate) struct DefinitionTally {
    has_c_use: bool,
    has_p_use: bool,
    is_satisfied: bool,
}

/// The tally of one definition among some requirements of one class.
pub(crate) struct TalliedDefinition {
    pub definition: DefinitionIndex,
    context: DefinitionContext,
    /// The position in the class file of the first method with one of these requirements.
    first_reader: usize,
    pub tally: DefinitionTally,
}

/// A method, by its class's position in the report and its own position in the class file.
#[derive(Clone, Copy)]
struct MethodPlace {
    class: usize,
    method: usize,
}

impl Report {
    pub(crate) fn count(&mut self) {
        let rule = self.p_use;
        let writes: Vec<_> = self.classes.par_iter_mut().map(|class| class.count(rule)).collect();
        self.count_writes_of_fields(writes);
        self.count_clusters();
        self.totals = Self::totals_of(&self.classes.iter().collect::<Vec<_>>());
        self.totals.add_criterion(self.rules().criterion);
    }

    /// A write counts once, whichever classes read it: in its own method, or if the report lacks that, in its first
    /// reader. `writes` has a list for each class.
    fn count_writes_of_fields(&mut self, writes: Vec<Vec<TalliedDefinition>>) {
        let mut places = FxHashMap::default();
        for (position, class) in self.classes.iter().enumerate() {
            for method in &class.methods {
                places.insert(
                    (class.id, Some(method.index)),
                    MethodPlace { class: position, method: method.index },
                );
            }
        }
        let mut merged = FxHashMap::<(SiteKey, DefinitionContext), (MethodPlace, DefinitionTally)>::default();
        for (position, writes) in writes.into_iter().enumerate() {
            for write in writes {
                let site = &self.classes[position].definition_sites[&write.definition];
                match merged.entry((site.key, write.context)) {
                    Entry::Occupied(mut entry) => {
                        let (_, tally) = entry.get_mut();
                        tally.merge(write.tally);
                    }
                    Entry::Vacant(entry) => {
                        let reader = MethodPlace { class: position, method: write.first_reader };
                        let home = places.get(&(site.class_id, site.method)).copied().unwrap_or(reader);
                        entry.insert((home, write.tally));
                    }
                }
            }
        }
        for (home, tally) in merged.into_values() {
            let class = &mut self.classes[home.class];
            tally.add_to(&mut class.totals);
            if let Some(method) = class.methods.iter_mut().find(|method| method.index == home.method) {
                tally.add_to(&mut method.totals);
            }
        }
    }

    /// The totals of some classes, such as one module's. A line that classes share counts once.
    pub fn totals_of(classes: &[&ClassReport]) -> Totals {
        let mut files = FxHashMap::<_, Vec<_>>::default();
        for class in classes {
            files.entry(class.source.as_ref().unwrap_or(&class.name)).or_default().extend(&class.methods);
        }
        let mut totals: Totals = classes.iter().map(|class| class.totals).sum();
        totals[Criterion::Line] = Count::default();
        for methods in files.into_values() {
            totals[Criterion::Line] += count_lines(methods);
        }
        totals
    }
}

impl ClassReport {
    /// Counts all but the writes of fields and the origins that the scope follows, which other classes may read too. Returns those.
    pub(crate) fn count(&mut self, rule: PUseRule) -> Vec<TalliedDefinition> {
        let requirements = self
            .methods
            .iter()
            .flat_map(|method| method.requirements.iter().map(|requirement| (method.index, requirement)));
        let mut by_method = FxHashMap::<usize, Totals>::default();
        let mut writes = Vec::new();
        for tallied in tally_definitions(requirements, rule) {
            match self.site_of(tallied.definition) {
                None => tallied
                    .tally
                    .add_to(by_method.entry(self.definitions[tallied.definition].method).or_default()),
                Some(site) if site.field.is_some() || site.maker.is_some() => writes.push(tallied),
                // An argument's definition has counted as the caller's local.
                Some(_) => {}
            }
        }
        for method in &mut self.methods {
            method.count(by_method.remove(&method.index).unwrap_or_default());
        }
        self.totals = self.methods.iter().map(|method| method.totals).sum();
        self.totals[Criterion::Line] = count_lines(&self.methods);
        writes.sort_by_key(|write| write.first_reader);
        writes
    }
}

impl MethodReport {
    /// `totals` has the method's definitions already.
    fn count(&mut self, mut totals: Totals) {
        for requirement in &self.requirements {
            totals.add_requirement(requirement);
        }
        let branches = self.branches.iter().map(|&(_, status)| status);
        let plain_edges = self.plain_edges.iter().map(|edge| edge.status);
        totals[Criterion::Line] = Count::of(self.lines.values().map(|line| line.status));
        totals[Criterion::Branch] = Count::of(branches.clone());
        totals[Criterion::AllNodes] = Count::of(self.blocks.iter().map(|block| block.status));
        totals[Criterion::AllEdges] = Count::of(branches.chain(plain_edges));
        totals.add_criterion(self.criterion);
        if self.paths.is_some() {
            totals.add_criterion(Criterion::AllDuPaths);
        }
        self.totals = totals;
    }
}

impl Totals {
    pub(crate) fn add_requirement(&mut self, requirement: &Requirement) {
        if !requirement.counts() {
            return;
        }
        for &criterion in requirement.kind().criteria() {
            self[criterion] += Count::of([requirement.status]);
        }
        self[Criterion::AllDuPaths] += Count::of_flags(requirement.paths().iter().map(|path| path.covered));
    }
}

/// Tallies each definition of some requirements of one class. Each comes with the position of its method.
pub(crate) fn tally_definitions<'r>(
    requirements: impl Iterator<Item = (usize, &'r Requirement)>,
    rule: PUseRule,
) -> Vec<TalliedDefinition> {
    let mut counted: Vec<_> = requirements
        .filter(|(_, requirement)| requirement.counts() && requirement.definition().is_some())
        .collect();
    let key = |requirement: &Requirement| (requirement.definition(), definition_context(requirement));
    counted.sort_unstable_by_key(|&(_, requirement)| (key(requirement), use_number(requirement)));
    let mut tallies = Vec::new();
    for of_definition in counted.chunk_by(|(_, one), (_, other)| key(one) == key(other)) {
        let (_, first) = of_definition[0];
        let Some(definition) = first.definition() else { continue };
        let mut tally = DefinitionTally::default();
        let mut first_reader = usize::MAX;
        for of_use in of_definition.chunk_by(|(_, one), (_, other)| use_number(one) == use_number(other)) {
            let (reader, requirement) = of_use[0];
            first_reader = first_reader.min(reader);
            let mut outcomes = of_use.iter().map(|&(_, requirement)| requirement);
            tally.merge(DefinitionTally {
                has_c_use: requirement.kind() == Kind::CUse,
                has_p_use: requirement.kind() == Kind::PUse,
                is_satisfied: match rule {
                    PUseRule::AnyEdge => outcomes.any(Requirement::is_covered),
                    PUseRule::EveryEdge => outcomes.all(Requirement::is_covered),
                },
            });
        }
        tallies.push(TalliedDefinition {
            definition,
            context: definition_context(first),
            first_reader,
            tally,
        });
    }
    tallies
}

fn definition_context(requirement: &Requirement) -> DefinitionContext {
    let Subject::Tuple { chains: [creation, write, _], .. } = requirement.subject else { return None };
    Some([creation, write])
}

/// Equal for the requirements of one definition that are outcomes of one use.
fn use_number(requirement: &Requirement) -> u32 {
    if let Subject::Pair { use_number, .. } = requirement.subject { use_number } else { requirement.number }
}

impl DefinitionTally {
    pub(crate) fn merge(&mut self, other: Self) {
        self.has_c_use |= other.has_c_use;
        self.has_p_use |= other.has_p_use;
        self.is_satisfied |= other.is_satisfied;
    }

    /// A definition that lacks one kind of use needs some use of the other kind.
    pub(crate) fn add_to(self, totals: &mut Totals) {
        let count = Count::of_flags([self.is_satisfied]);
        totals[Criterion::AllDefs] += count;
        if self.has_p_use && !self.has_c_use {
            totals[Criterion::AllCUsesSomePUses] += count;
        }
        if self.has_c_use && !self.has_p_use {
            totals[Criterion::AllPUsesSomeCUses] += count;
        }
    }
}

/// A line that several methods share has the best of their statuses.
fn count_lines<'m>(methods: impl IntoIterator<Item = &'m MethodReport>) -> Count {
    let mut lines = FxHashMap::<u16, Status>::default();
    for (&number, line) in methods.into_iter().flat_map(|method| &method.lines) {
        let best = lines.entry(number).or_insert(line.status);
        *best = line.status.max(*best);
    }
    Count::of(lines.into_values())
}

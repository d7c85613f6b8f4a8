//! Merges a class's links into the pairs that its source shows, and holds them against the evidence.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use ducat_data::{ClassData, Depth, Fact, Layer};
use ducat_method::credits::Credits;
use ducat_method::items::{Definition, DefinitionKind, Position, Proof, Route};
use ducat_method::values::{DescribedMethod, DescribedSink, Maker, Origin, UseGroup};
use ducat_program::flows::{MethodId, SourceId};
use rustc_hash::FxHashMap;

use super::linked::LinkedProject;
use super::links::Link;
use super::pool::Pool;
use super::stand_ins::StandIns;
use super::way::{self, Handovers, WaySummary};
use crate::judge::{CoveringTests, Evidence, is_watched};
use crate::scopes::ids::{StableIds, stem};
use crate::{
    ClassReport, DefinitionIndex, DefinitionSite, Details, Kind, MethodReport, Pair, Requirement, SiteKey,
    Status, Subject,
};

/// Past the numbers of a method's own pairs.
const FIRST_NUMBER: u32 = 1 << 30;

/// What stands for the variable of a use that reads none, as in `log(express ? 2 : 1)`.
pub(crate) const NAMELESS: &str = "the value";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// They replace the pairs of method scope.
    AllPairs,
    /// Only the gaps that nothing else shows join the pairs of method scope, and count in no total.
    FurtherGaps,
}

/// A use as the source shows it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct UseKey<'p> {
    method: usize,
    group: UseGroup,
    line: u16,
    variable: &'p str,
}

/// An origin as the source shows it. Its class goes by name first, so that the order is that of every build.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct OriginKey<'p> {
    class: (&'p str, u32),
    method: usize,
    at: Option<Position>,
    text: Option<&'p str>,
}

/// A link with the descriptions of its ends.
#[derive(Clone, Copy)]
struct Described<'p> {
    link: &'p Link,
    origin: &'p Origin,
    sink: &'p DescribedSink,
}

/// What the runs have shown of one class.
pub(super) struct Observations<'o> {
    pub stored: &'o ClassData,
    pub credits: Credits,
    pub tests: CoveringTests<'o>,
    pub keeps_proofs: bool,
}

/// What the pairs of all classes share.
pub(super) struct Shared<'p> {
    handovers: Handovers<'p>,
    sites: Pool<SourceId, DefinitionSite>,
}

impl Shared<'_> {
    pub fn new(classes: usize) -> Self {
        Self { handovers: Pool::new(classes), sites: Pool::new(classes) }
    }
}

struct PairLister<'l, 'p, 'j> {
    report: &'l mut ClassReport,
    shared: &'l Shared<'p>,
    stand_ins: StandIns,
    project: &'p LinkedProject<'p>,
    observations: &'l mut Observations<'j>,
    definitions: FxHashMap<(OriginKey<'p>, &'p str), DefinitionIndex>,
    ids: StableIds,
}

/// `links` are those whose use is in the class.
pub(super) fn add<'p>(
    report: &mut ClassReport,
    links: &[Link],
    project: &'p LinkedProject<'p>,
    shared: &Shared<'p>,
    purpose: Purpose,
    observations: &mut Observations,
) {
    let mut uses = BTreeMap::<(UseKey, OriginKey), BTreeMap<usize, Vec<Described>>>::new();
    for link in links {
        let (Some(origin), Some(sink)) = (project.origin(link.origin), project.sink(link.sink)) else {
            continue;
        };
        let variable = sink.variable.as_deref().unwrap_or(NAMELESS);
        let used = UseKey { method: sink.method, group: sink.group, line: sink.at.line, variable };
        let class = (project.class(link.origin.method).stored.file.name.as_str(), link.origin.method.class);
        let from = OriginKey { class, method: origin.method, at: origin.at, text: origin.maker.text() };
        uses.entry((used, from)).or_default().entry(link.arm).or_default().push(Described {
            link,
            origin,
            sink,
        });
    }

    let mut choices = BTreeMap::<_, Choice>::new();
    for ((used, from), outcomes) in &uses {
        let choice = choices.entry((*used, from.class, from.method)).or_default();
        let mut proofs = outcomes.values().flatten().flat_map(|instance| instance.proofs());
        let methods = observations.stored.methods.as_ref();
        choice.origins += 1;
        choice.is_covered |=
            methods.is_some_and(|methods| proofs.any(|proof| Evidence::shows(methods, proof)));
    }

    let stand_ins = StandIns::of(links, observations.stored, project);
    let mut lister = PairLister {
        report,
        shared,
        stand_ins,
        project,
        observations,
        definitions: FxHashMap::default(),
        ids: StableIds::default(),
    };
    let mut added: Vec<Vec<Requirement>> = lister.report.methods.iter().map(|_| Vec::new()).collect();
    for (use_number, ((used, from), outcomes)) in (FIRST_NUMBER..).zip(&uses) {
        let Some(position) = lister.position_of(used.method) else { continue };
        for instances in outcomes.values() {
            let number = FIRST_NUMBER + added[position].len() as u32;
            let choice = choices[&(*used, from.class, from.method)];
            let ends = Ends { used: *used, from: *from, position, number, use_number, choice };
            added[position].extend(lister.pair(ends, instances, purpose));
        }
    }
    for (method, mut pairs) in report.methods.iter_mut().zip(added) {
        if purpose == Purpose::FurtherGaps {
            keep_one_outcome_of_each_origin(&mut pairs, &report.definition_sites);
        } else {
            method.requirements.clear();
            method.unused.clear();
            method.needless_parameters.clear();
            if method.depth == Depth::Pairs && !is_watched(observations.stored, method.index, Layer::Flow) {
                method.depth = Depth::Branches("it ran without the probes for flow scope".into());
            }
        }
        method.requirements.extend(pairs);
    }
}

/// A value that never gets to a chain of tests misses an outcome of each. The last of them says it all, and so does a
/// c-use.
fn keep_one_outcome_of_each_origin(
    gaps: &mut Vec<Requirement>,
    sites: &BTreeMap<DefinitionIndex, Arc<DefinitionSite>>,
) {
    let origin = |gap: &Requirement| gap.definition().map(|definition| sites[&definition].key);
    let mut best = FxHashMap::default();
    for gap in gaps.iter() {
        let merit = (gap.kind() == Kind::CUse, gap.number);
        best.entry(origin(gap))
            .and_modify(|known: &mut (bool, u32)| *known = merit.max(*known))
            .or_insert(merit);
    }
    gaps.retain(|gap| gap.kind() == Kind::CUse || best[&origin(gap)] == (false, gap.number));
}

/// Where a pair stands.
#[derive(Clone, Copy)]
struct Ends<'p> {
    used: UseKey<'p>,
    from: OriginKey<'p>,
    /// That of the use's method in the report.
    position: usize,
    number: u32,
    use_number: u32,
    choice: Choice,
}

/// The origins of one method that can get to one use.
#[derive(Clone, Copy, Default)]
struct Choice {
    origins: usize,
    /// Whether a test has got any of them there.
    is_covered: bool,
}

impl<'p> PairLister<'_, 'p, '_> {
    /// The position in the report of a method that can have pairs. An inline function runs only as its copies.
    fn position_of(&self, method: usize) -> Option<usize> {
        let is_measured = |other: &MethodReport| other.index == method && other.depth == Depth::Pairs;
        self.report
            .methods
            .iter()
            .position(is_measured)
            .filter(|_| !self.observations.credits.has_method(method))
    }

    /// `instances` are the compiler's copies of one pair. `None` if the report is not to have it.
    fn pair(&mut self, ends: Ends<'p>, instances: &[Described], purpose: Purpose) -> Option<Requirement> {
        let merit =
            |one: &&Described| (Reverse(one.link.is_possible), one.link.route, Reverse(one.link.is_trodden));
        let best @ Described { link, sink, .. } = *instances.iter().min_by_key(merit)?;
        let outcome = &sink.ways[link.arm];
        let route = link.route.max(outcome.route);
        let proofs: Vec<_> = instances.iter().flat_map(|instance| instance.proofs()).collect();
        let methods = self.observations.stored.methods.as_ref();
        let is_covered =
            methods.is_some_and(|methods| proofs.iter().any(|&proof| Evidence::shows(methods, proof)));
        if route == Route::Unpredicted && !is_covered {
            return None;
        }
        let hash = self.hash(ends, best, route);

        let last_copy = self.pair_of_last_copy(ends, best);
        let obstacle = if link.is_possible {
            last_copy
                .filter(|_| {
                    best.is_assigned_to_its_use() && !instances.iter().any(|one| one.link.may_be_handed)
                })
                .and_then(|pair| pair.requirement.obstacle().cloned())
        } else {
            link.obstacle.clone()
        };
        let status =
            if obstacle.is_some() && !is_covered { Status::Infeasible } else { Status::of(is_covered) };
        let beyond_branches = status == Status::Missed
            && instances.iter().any(|instance| instance.link.is_trodden)
            && !instances.iter().any(|instance| self.stand_ins.has(instance.link, self.project));
        let is_further_gap = beyond_branches && last_copy.is_none_or(|pair| pair.is_covered());
        if purpose == Purpose::FurtherGaps && !is_further_gap {
            return None;
        }

        let definition = self.definition(ends, best);
        let subject =
            Subject::Pair { definition, use_number: ends.use_number, turn: outcome.turn, level: None };
        let mut details = Details {
            obstacle,
            through: way::copies_of(link, self.project, &self.shared.handovers),
            ..Details::default()
        };
        if status == Status::Missed {
            details.way_summary = Some(WaySummary {
                legs: way::legs_of(link, self.project),
                rivals: ends.choice.origins - 1,
                has_covered_rival: ends.choice.is_covered,
            });
        }
        if self.observations.keeps_proofs {
            details.proofs = proofs.iter().map(|&proof| (self.report.id, proof)).collect();
        }
        Some(Requirement {
            route,
            status,
            beyond_branches,
            is_guest: purpose == Purpose::FurtherGaps,
            tests: self.observations.tests.of(&proofs),
            details: Some(details.into()),
            ..Requirement::new(hash, ends.number, sink.at, subject)
        })
    }

    /// The pair of method scope that ends a link's way: from the last assignment on it, or from the entry, to the use.
    fn pair_of_last_copy(&self, ends: Ends, Described { link, sink, .. }: Described) -> Option<Pair<'_>> {
        let (last_source, _) = link.legs.last()?;
        let assignment = sink.copies_from(last_source.source)?.last().map(|copy| copy.at);
        let turn = sink.ways[link.arm].turn;
        self.report.methods[ends.position].pairs().find(|pair| {
            let definition = &self.report.definitions[pair.definition];
            let is_same_read = pair.at == sink.at && (turn.is_none() || pair.turn == turn);
            is_same_read
                && definition.at == assignment
                && (turn.is_some() || pair.turn.is_none() || pair.is_missed())
        })
    }

    fn origin_method(&self, Described { link, origin, .. }: Described) -> Option<&'p DescribedMethod> {
        let first_copy = MethodId { method: origin.method as u16, ..link.origin.method };
        self.project.method(first_copy).or(self.project.method(link.origin.method))
    }

    fn hash(&mut self, ends: Ends, described: Described, route: Route) -> u64 {
        let writer = self.origin_method(described).map(|method| &method.written);
        let reader = &self.report.methods[ends.position];
        self.ids.next(&[
            if route == Route::Unpredicted { "unpredicted flow" } else { "flow" },
            &self.report.name,
            stem(&reader.jvm_name),
            &reader.descriptor,
            ends.used.variable,
            ends.from.class.0,
            writer.map_or("", |writer| stem(&writer.name)),
            writer.map_or("", |writer| &writer.descriptor),
            ends.from.text.unwrap_or_default(),
        ])
    }

    fn definition(&mut self, ends: Ends<'p>, described: Described) -> DefinitionIndex {
        let key = (ends.from, ends.used.variable);
        if let Some(&known) = self.definitions.get(&key) {
            return known;
        }
        let Described { link, origin, .. } = described;
        let class = self.project.class(link.origin.method);
        let method = self.origin_method(described);
        let site = self.shared.sites.get(link.origin.method.class, link.origin, || DefinitionSite {
            key: SiteKey::Origin(origin.tag),
            class: class.stored.file.name.clone(),
            class_id: class.stored.id,
            source: self.project.source_of(link.origin.method),
            method: Some(origin.method),
            method_name: method.map(|method| method.written.name.clone()).unwrap_or_default(),
            descriptor: method.map(|method| method.descriptor.clone()).unwrap_or_default(),
            line: method.map_or(0, |method| method.line),
            variable: origin.variable.as_deref().or(origin.maker.text()).unwrap_or(NAMELESS).into(),
            field: None,
            is_default: false,
            framework: None,
            maker: Some(origin.maker.clone()),
        });
        let variable = ends.used.variable.into();
        let definition =
            Definition { variable, at: origin.at, kind: DefinitionKind::Other, method: ends.used.method };
        let index = self.report.add_followed_definition(definition, site);
        self.definitions.insert(key, index);
        index
    }
}

impl Described<'_> {
    fn proofs(self) -> impl Iterator<Item = Proof> {
        let Self { link, origin, sink } = self;
        let fact = move |&exit| Fact::Flowed { to: sink.operand, exit, origin: origin.tag };
        sink.ways[link.arm]
            .exits
            .iter()
            .map(fact)
            .map(move |fact| Proof { method: link.sink.method.method.into(), fact })
    }

    /// Whether the origin goes straight into the variable of the use, so that method scope has the very same pair.
    fn is_assigned_to_its_use(self) -> bool {
        let Self { link, origin, sink } = self;
        let copies = sink.copies_from(link.origin.source).map_or(0, <[_]>::len);
        let is_direct = match &origin.maker {
            Maker::Parameter(name) => copies == 0 && sink.variable.as_ref() == Some(name),
            _ => copies == 1 && origin.variable.is_some() && origin.variable == sink.variable,
        };
        link.legs.len() == 1 && is_direct && sink.has_only_direct_sources
    }
}

//! Lists what the tests miss, with the gaps most worth a test first.

use std::cmp::Reverse;

use ducat_method::items::DefinitionKind;
use ducat_method::values::Maker;
use rustc_hash::FxHashMap;

use crate::{
    ClassReport, DefinitionIndex, DefinitionSite, Kind, MethodReport, Report, Requirement, Scope, Status,
};

/// A missed requirement, with the others that a test which covers it covers too.
pub struct Gap<'r> {
    pub lead: &'r Requirement,
    pub followers: Vec<&'r Requirement>,
}

impl<'r> Gap<'r> {
    /// Groups the missed ones among some requirements of one method and criterion. The gaps that branch coverage
    /// cannot show come first, and then those with the most followers.
    pub fn among(requirements: impl Iterator<Item = &'r Requirement>) -> Vec<Self> {
        let (leaders, followers): (Vec<_>, Vec<_>) = requirements
            .filter(|requirement| requirement.is_missed())
            .partition(|requirement| requirement.leader == requirement.number);
        let mut gaps: Vec<_> = leaders.iter().map(|&lead| Self { lead, followers: Vec::new() }).collect();
        for follower in followers {
            match leaders.binary_search_by_key(&follower.leader, |lead| lead.number) {
                Ok(position) => gaps[position].followers.push(follower),
                // Its leader has been left out since.
                Err(_) => gaps.push(Self { lead: follower, followers: Vec::new() }),
            }
        }
        gaps.sort_by_key(|gap| (!gap.lead.beyond_branches, Reverse(gap.followers.len()), gap.lead.number));
        gaps
    }

    /// How many missed requirements it has.
    pub fn size(&self) -> usize {
        1 + self.followers.len()
    }
}

impl MethodReport {
    /// The gaps among the scope's own requirements, the best first.
    pub fn gaps(&self) -> Vec<Gap<'_>> {
        Gap::among(self.own_requirements())
    }
}

/// The definition of a pair of flow scope.
fn origin_of<'c>(class: &'c ClassReport, requirement: &Requirement) -> Option<&'c DefinitionSite> {
    class.site_of(requirement.definition()?).filter(|site| site.maker.is_some())
}

/// Puts the gaps of flow scope into their order, with the best of each origin before the other gaps.
fn rank_flows(gaps: &mut [(&ClassReport, &MethodReport, Gap)]) {
    let choice_of = |origin: &DefinitionSite| (origin.class_id, origin.method);
    let mut crowds = FxHashMap::<_, usize>::default();
    for origin in gaps.iter().filter_map(|(class, _, gap)| origin_of(class, gap.lead)) {
        *crowds.entry(choice_of(origin)).or_default() += 1;
    }
    gaps.sort_by_cached_key(|(class, _, gap)| {
        let origin = origin_of(class, gap.lead)?;
        // A constant is a case that someone wrote down. A method with many gaps makes tokens or the like, most of
        // which are not meant for each of its callers.
        let is_constant = matches!(origin.maker, Some(Maker::Constant(_)));
        let crowd = crowds[&choice_of(origin)].ilog2();
        Some((!is_constant, gap.lead.kind() == Kind::PUse, crowd, gap.lead.through().len()))
    });
    // One test often closes all the gaps of an origin, so each origin has its turn before any has a second.
    let mut turns = FxHashMap::<_, usize>::default();
    gaps.sort_by_cached_key(|(class, _, gap)| match origin_of(class, gap.lead) {
        Some(origin) => *turns.entry(origin.key).and_modify(|turn| *turn += 1).or_default() * 2,
        None => 1,
    });
}

impl Report {
    /// The gaps that branch coverage cannot show. The best of each origin of flow scope comes first, and then
    /// those with the most followers.
    pub fn gaps_beyond_branches(&self) -> Vec<(&ClassReport, &MethodReport, Gap<'_>)> {
        let mut found = Vec::new();
        for (class, method) in self.methods() {
            if method.own_requirements().any(Requirement::is_beyond_branches) {
                let gaps = method.gaps().into_iter().filter(|gap| gap.lead.beyond_branches);
                found.extend(gaps.map(|gap| (class, method, gap)));
            }
        }
        found.sort_by_key(|(_, _, gap)| Reverse(gap.followers.len()));
        rank_flows(&mut found);
        found
    }

    /// Whether no test has entered a method. A report of changes does not have all that ran, and so cannot tell.
    pub fn never_ran(&self, method: &MethodReport) -> bool {
        self.diff.is_none() && method.blocks.iter().all(|block| block.status == Status::Missed)
    }

    /// Whether an unused definition is likely a mistake. In state scope an object may well be changed for others to read.
    pub fn is_anomaly(&self, class: &ClassReport, method: &MethodReport, unused: DefinitionIndex) -> bool {
        let definition = &class.definitions[unused];
        let line = definition.at.and_then(|at| method.lines.get(&at.line));
        self.scope != Scope::State
            && (definition.kind == DefinitionKind::Local || method.needless_parameters.contains(&unused))
            && !method.ignored
            && line.is_none_or(|line| line.status != Status::Ignored)
    }
}

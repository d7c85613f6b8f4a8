//! Lists the missed pairs that new tests are to cover, the most wanted first.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::{Context, Result, bail};
use ducat_coverage::scopes::class::ClusterKind;
use ducat_coverage::{Report, RequirementId, Status};
use ducat_data::ExecutionData;
use ducat_explorer::generate::Target;

/// For so many gaps, so many of the nearest tests are looked up.
const GAPS_WITH_TESTS: usize = 100;
const NEAREST_TESTS: usize = 3;

/// Every pair of a report, missed or not.
pub fn pairs_of(report: &Report) -> impl Iterator<Item = Target<'_>> {
    report
        .methods()
        .flat_map(|(class, method)| method.pairs().map(move |pair| Target { class, method, pair }))
}

/// The top-level class that a class is in.
pub fn outermost(class: &str) -> &str {
    let package_length = class.rfind('.').map_or(0, |dot| dot + 1);
    let nested = class.match_indices('$').map(|(at, _)| at).find(|&at| at > package_length);
    &class[..nested.unwrap_or(class.len())]
}

/// Holds for the pairs of a class, of the classes in it, and of the advice that is woven into them.
pub fn belonging_to(class: &str, reports: &[Report]) -> impl Fn(&Target) -> bool {
    let is_in_nest = move |name: &str| {
        name.strip_prefix(class).is_some_and(|rest| rest.is_empty() || rest.starts_with('$'))
    };
    let clusters = reports.iter().flat_map(Report::clusters);
    let clusters = clusters.filter(|cluster| cluster.kind == ClusterKind::Class && is_in_nest(&cluster.name));
    let woven: BTreeSet<_> = clusters.flat_map(|cluster| &cluster.methods).copied().collect();
    move |target| is_in_nest(&target.class.name) || woven.contains(&(target.class.id, target.method.index))
}

/// The missed pairs of some reports, in the order in which they are wanted.
pub struct Ranked<'r> {
    /// Each is there once. First come those that lead a gap, in the order of `ducat gaps`, and then the others of each gap.
    pub targets: Vec<Target<'r>>,
    /// For the leading pair of each of the best gaps: the tests that come nearest to it, if the run told tests apart.
    nearest_tests: HashMap<RequirementId, Vec<String>>,
}

impl<'r> Ranked<'r> {
    /// `data` is what the reports were made of.
    pub fn of(
        reports: &'r [Report],
        data: &ExecutionData,
        is_wanted: impl Fn(RequirementId) -> bool + Sync,
    ) -> Self {
        let mut leads = Vec::new();
        let mut others = Vec::new();
        let mut nearest_tests = HashMap::new();
        for report in reports {
            let ranking = report.ranked_gaps_among(data, |requirement| is_wanted(requirement.id));
            for gap in ranking.gaps.iter().take(GAPS_WITH_TESTS) {
                let nearest = gap.nearest_tests(report).into_iter().take(NEAREST_TESTS);
                nearest_tests.insert(gap.lead.id, nearest.map(|test| test.name.clone()).collect());
            }
            leads.extend(ranking.gaps.iter().map(|gap| gap.lead.id));
            others.extend(ranking.gaps.iter().flat_map(|gap| &gap.others).map(|other| other.id));
        }
        let mut ranks = HashMap::new();
        for (rank, id) in leads.into_iter().chain(others).enumerate() {
            ranks.entry(id).or_insert(rank);
        }
        let mut seen = HashSet::new();
        let is_target =
            |Target { pair, .. }: &Target| pair.is_missed() && is_wanted(pair.id) && seen.insert(pair.id);
        let mut targets: Vec<_> = reports.iter().flat_map(pairs_of).filter(is_target).collect();
        targets.sort_by_key(|target| ranks.get(&target.pair.id).copied().unwrap_or(usize::MAX));
        Self { targets, nearest_tests }
    }

    /// Only the targets that pass a test.
    pub fn only(&self, is_wanted: impl Fn(&Target) -> bool) -> Self {
        Self {
            targets: self.targets.iter().copied().filter(is_wanted).collect(),
            nearest_tests: self.nearest_tests.clone(),
        }
    }

    /// The names of the tests that come nearest to the targets, those of the best first.
    pub fn nearest_tests(&self) -> Vec<String> {
        self.targets
            .iter()
            .filter_map(|target| self.nearest_tests.get(&target.pair.id))
            .flatten()
            .cloned()
            .collect()
    }
}

pub fn find(reports: &[Report], id: RequirementId) -> Option<Target<'_>> {
    reports.iter().flat_map(pairs_of).find(|target| target.pair.id == id)
}

pub fn ensure_missed(reports: &[Report], id: RequirementId) -> Result<()> {
    let target = find(reports, id).with_context(|| {
        format!("the last run has no pair {id} in method, flow or class scope. `ducat gaps` lists the ids.")
    })?;
    match target.pair.status {
        Status::Missed => Ok(()),
        Status::Covered => bail!("{id} is covered already."),
        _ => bail!("{id} is infeasible or ignored, and so needs no test. `ducat explain {id}` tells why."),
    }
}

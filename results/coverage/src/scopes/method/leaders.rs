//! Groups missed pairs under the few that imply the rest. That is costly, so it is done for what will be shown.

use std::cmp::Reverse;

use ducat_collector::Coverage;
use ducat_method::Requirements;
use ducat_method::requirements::{Instance, Pair};
use ducat_method::subsumption::{self, MAX_COMPARED};
use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use crate::{ClassReport, MethodReport, PairReport, Report, Status};

/// A missed pair, with those that a test which covers it covers too.
pub struct Gap<'r> {
    pub lead: &'r PairReport,
    pub followers: Vec<&'r PairReport>,
}

impl MethodReport {
    /// Those that branch coverage cannot show come first, and then those with the most followers.
    pub fn gaps(&self) -> Vec<Gap<'_>> {
        let missed = || self.pairs.iter().filter(|pair| pair.status == Status::Missed);
        let lone = |lead| Gap { lead, followers: Vec::new() };
        let mut gaps: Vec<_> = missed().filter(|pair| pair.leader == pair.number).map(lone).collect();
        let leaders = gaps.len();
        for pair in missed().filter(|pair| pair.leader != pair.number) {
            match gaps[..leaders].binary_search_by_key(&pair.leader, |gap| gap.lead.number) {
                Ok(position) => gaps[position].followers.push(pair),
                // Its leader has been left out since.
                Err(_) => gaps.push(lone(pair)),
            }
        }
        gaps.sort_by_key(|gap| (!gap.lead.beyond_branches, Reverse(gap.followers.len()), gap.lead.number));
        gaps
    }
}

impl Report {
    /// Groups the missed pairs of the methods that are `wanted`, and of those with a gap that branch coverage
    /// cannot show. Until then, each pair leads only itself.
    pub fn group_gaps(
        &mut self,
        coverage: &Coverage,
        wanted: impl Fn(&ClassReport, &MethodReport) -> bool + Sync,
    ) {
        self.classes.par_iter_mut().for_each(|class| {
            let is_chosen = |method: &MethodReport| {
                let missed = method.pairs.iter().filter(|pair| pair.status == Status::Missed).count();
                let is_shown =
                    || wanted(class, method) || method.pairs.iter().any(PairReport::is_beyond_branches);
                (2..=MAX_COMPARED).contains(&missed) && is_shown()
            };
            let chosen: Vec<_> =
                (0..class.methods.len()).filter(|&it| is_chosen(&class.methods[it])).collect();
            if !chosen.is_empty() {
                class.group_gaps(coverage.bytes_of(class.id), &chosen);
            }
        });
    }

    /// The gaps that branch coverage cannot show, those with the most followers first.
    pub fn gaps_beyond_branches(&self) -> Vec<(&ClassReport, &MethodReport, Gap<'_>)> {
        let methods =
            self.methods().filter(|(_, method)| method.pairs.iter().any(|pair| pair.beyond_branches));
        let gaps = methods
            .flat_map(|(class, method)| method.gaps().into_iter().map(move |gap| (class, method, gap)));
        let mut gaps: Vec<_> = gaps.filter(|(_, _, gap)| gap.lead.beyond_branches).collect();
        gaps.sort_by_key(|(_, _, gap)| Reverse(gap.followers.len()));
        gaps
    }

    pub fn count_pairs(&self, test: impl Fn(&PairReport) -> bool) -> usize {
        self.methods().flat_map(|(_, method)| &method.pairs).filter(|pair| test(pair)).count()
    }
}

impl ClassReport {
    fn group_gaps(&mut self, bytes: &[u8], methods: &[usize]) {
        let Some(class) = self.parse(bytes) else { return };
        let (requirements, flows) = Requirements::with_flows(&class, &|_| None);
        for &position in methods {
            let method = &mut self.methods[position];
            let required = requirements.methods.iter().find(|it| it.index == method.index);
            let Some((required, own)) = required.zip(flows.iter().position(|it| it.index == method.index))
            else {
                continue;
            };
            let (missed, instances) = candidates(method, &required.pairs, own);
            choose_leaders(method, &missed, &subsumption::implied(&flows[own].flow, &instances));
        }
    }
}

/// The missed pairs, less those of class scope, and of field initialisers, which another constructor can cover too.
fn candidates<'p>(
    method: &MethodReport,
    required: &'p [Pair],
    own: usize,
) -> (Vec<usize>, Vec<&'p [Instance]>) {
    let missed = method.pairs.iter().enumerate().filter(|(_, pair)| pair.status == Status::Missed);
    let instances = missed
        .filter_map(|(index, pair)| Some((index, required.get(pair.number as usize)?.instances.as_slice())));
    instances.filter(|(_, instances)| instances.iter().all(|it| it.method == own)).unzip()
}

/// A gap that branch coverage cannot show stays in view: it follows only another such.
fn choose_leaders(method: &mut MethodReport, missed: &[usize], implied: &[FixedBitSet]) {
    let mut order: Vec<_> = (0..missed.len()).collect();
    // Of pairs that imply each other, the last in the code shows best how far a test must go.
    order.sort_by_cached_key(|&it| {
        (!method.pairs[missed[it]].beyond_branches, Reverse((implied[it].count_ones(..), it)))
    });
    let mut is_placed = vec![false; missed.len()];
    for leader in order {
        if !is_placed[leader] {
            let number = method.pairs[missed[leader]].number;
            for follower in implied[leader].ones().filter(|&it| !std::mem::replace(&mut is_placed[it], true))
            {
                method.pairs[missed[follower]].leader = number;
            }
        }
    }
}

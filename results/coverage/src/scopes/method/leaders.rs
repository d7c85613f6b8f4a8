//! Groups missed pairs under the few that imply the rest. That is costly, so it is done only for what will be shown.

use std::cmp::Reverse;

use ducat_data::ExecutionData;
use ducat_method::ClassItems;
use ducat_method::items::{AnalysedMethod, Pair};
use ducat_method::subsumption::{self, MAX_COMPARED};
use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use crate::{ClassReport, MethodReport, Report, Requirement};

impl Report {
    /// Groups the missed pairs of the methods that are `wanted`. Until then, each pair leads only itself.
    pub fn group_gaps(
        &mut self,
        data: &ExecutionData,
        wanted: impl Fn(&ClassReport, &MethodReport) -> bool + Sync,
    ) {
        self.classes.par_iter_mut().for_each(|class| {
            let is_chosen = |&position: &usize| {
                let method = &class.methods[position];
                let missed = method.pairs().filter(|pair| pair.is_missed()).count();
                (2..=MAX_COMPARED).contains(&missed) && wanted(class, method)
            };
            let chosen: Vec<_> = (0..class.methods.len()).filter(is_chosen).collect();
            if !chosen.is_empty() {
                group_in_class(class, data.bytes_of(class.id), &chosen);
            }
        });
    }
}

/// `chosen` has positions among the class's methods.
fn group_in_class(report: &mut ClassReport, bytes: &[u8], chosen: &[usize]) {
    let Some(class) = report.parse(bytes) else { return };
    let (analysed, flows) = ClassItems::with_flows(&class, &|_| None);
    for &position in chosen {
        let method = &mut report.methods[position];
        if let Some(analysed) = analysed.methods.iter().find(|analysed| analysed.index == method.index) {
            group_in_method(method, &analysed.pairs, &flows);
        }
    }
}

fn group_in_method(method: &mut MethodReport, analysed: &[Pair], flows: &[AnalysedMethod]) {
    let Some(own) = flows.iter().position(|flow| flow.index == method.index) else { return };
    let mut candidates = Vec::new();
    let mut instances = Vec::new();
    for pair in &mut method.requirements {
        // A pair of class scope is not among those analysed, and one of a field's initialiser has instances in
        // other constructors, which can cover it too.
        if pair.is_missed()
            && pair.as_pair().is_some()
            && let Some(analysed) = analysed.get(pair.number as usize)
            && analysed.instances.iter().all(|instance| instance.method == own)
        {
            candidates.push(pair);
            instances.push(analysed.instances.as_slice());
        }
    }
    choose_leaders(&mut candidates, &subsumption::implied(&flows[own].flow, &instances));
}

/// `implied` has, for each pair, the positions of those that a test for it covers too, its own among them.
fn choose_leaders(pairs: &mut [&mut Requirement], implied: &[FixedBitSet]) {
    let mut order: Vec<_> = (0..pairs.len()).collect();
    // A gap that branch coverage cannot show stays in view: it follows only another such. Of pairs that imply each
    // other, the last in the code shows best how far a test must go.
    order.sort_by_cached_key(|&pair| {
        (!pairs[pair].beyond_branches, Reverse((implied[pair].count_ones(..), pair)))
    });
    let mut placed = FixedBitSet::with_capacity(pairs.len());
    for leader in order {
        if placed.contains(leader) {
            continue;
        }
        for follower in implied[leader].difference(&placed) {
            pairs[follower].leader = pairs[leader].number;
        }
        placed.union_with(&implied[leader]);
    }
}

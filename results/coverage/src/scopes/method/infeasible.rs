//! Takes the pairs that no input can cover out of the totals.

use ducat_method::feasibility::Prover;
use ducat_method::items::Pair;
use rustc_hash::FxHashMap;

use crate::judge::Judge;
use crate::{MethodReport, Status};

/// `analysed` has what each of the method's pairs was made from, at the pair's number. Covered pairs are tried too, so
/// that a wrong proof is noticed.
pub(super) fn prove(method: &mut MethodReport, analysed: &[Pair], judge: &Judge) {
    let mut provers = FxHashMap::default();
    for pair in method.requirements.iter_mut().filter(|pair| pair.is_predicted()) {
        // The compiler may have made several copies of a pair, and each must be infeasible.
        let obstacles = analysed[pair.number as usize].instances.iter().map(|instance| {
            let prover = provers
                .entry(instance.method)
                .or_insert_with(|| Prover::of(&judge.flows[instance.method].flow, judge.project));
            prover.as_mut()?.obstacle(instance)
        });
        let Some(obstacles) = obstacles.collect::<Option<Vec<_>>>() else { continue };
        let Some(obstacle) = obstacles.into_iter().next() else { continue };
        pair.details.get_or_insert_default().obstacle = Some(obstacle);
        if pair.is_missed() {
            pair.status = Status::Infeasible;
        }
    }
    method.is_too_large_to_prove = provers.values().flatten().any(Prover::gave_up);
}

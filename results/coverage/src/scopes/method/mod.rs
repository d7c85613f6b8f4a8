//! Method scope: a definition of a variable, and a use that it reaches within one call of the method.

mod beyond_branches;
mod infeasible;
mod leaders;
mod phrases;
mod rounds;

pub use phrases::Phrases;

use ducat_method::items::{Pair as AnalysedPair, Route};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{ScopeRules, flow};
use crate::build::Builder;
use crate::judge::Judge;
use crate::{
    Criterion, DefinitionIndex, Details, MethodReport, PathReport, Report, Requirement, Result, Scope,
    Status, Subject,
};

pub(super) const RULES: ScopeRules = ScopeRules {
    noun: "pair",
    criterion: Criterion::AllUses,
    ranked_by: Criterion::AllUses,
    has_method_pairs: true,
    has_local_pairs: true,
    analysis: None,
    build,
};

fn build(builder: &Builder) -> Result<Report> {
    let Builder { data, options, .. } = builder;
    if options.shows_flow_gaps && options.scope == Scope::Method && data.scopes().contains(Scope::Flow) {
        Ok(flow::beside_method_scope(builder))
    } else {
        Ok(builder.judge_in_method_scope(|_| {}))
    }
}

/// Judges the pairs of a method whose branches have been judged. Each one's number is its position in `analysed`.
pub(crate) fn add_pairs(method: &mut MethodReport, analysed: &[AnalysedPair], judge: &mut Judge) {
    let has_paths = method.paths == Some(Ok(()));
    for (number, pair) in (0..).zip(analysed) {
        let is_covered = match judge.evidence().judge(&pair.proofs, pair.route) {
            Some(is_covered) => is_covered,
            None if is_unrecorded(pair, judge) => {
                method.has_unrecorded_pairs = true;
                false
            }
            None => continue,
        };
        let hash = xxh3_64_with_seed(judge.name.as_bytes(), pair.fingerprint);
        let subject = Subject::Pair {
            definition: DefinitionIndex::new(pair.definition),
            use_number: pair.read_number as u32,
            turn: pair.turn,
            level: None,
        };
        method.requirements.push(Requirement {
            route: pair.route,
            status: Status::of(is_covered),
            tests: judge.tests.of(&pair.proofs),
            details: if has_paths || judge.keeps_proofs { Some(details(pair, judge).into()) } else { None },
            ..Requirement::new(hash, number, pair.read, subject)
        });
    }
    infeasible::prove(method, analysed, judge);
    beyond_branches::mark(method, analysed, judge);
    rounds::mark(method, analysed, judge.flows);
}

/// Whether a pair that no probe watched for counts as missed. To leave it out would let a gate pass on an old run that
/// fails on a new one.
fn is_unrecorded(pair: &AnalysedPair, judge: &Judge) -> bool {
    pair.route != Route::Unpredicted && judge.evidence().has_only_other_outcomes(&pair.proofs)
}

fn details(pair: &AnalysedPair, judge: &Judge) -> Details {
    let paths = pair.paths.iter().filter_map(|path| {
        let covered = match judge.evidence().judge(&path.proofs, path.route) {
            Some(covered) => covered,
            None if path.route != Route::Unpredicted && is_unrecorded(pair, judge) => false,
            None => return None,
        };
        Some(PathReport { turns: path.turns.clone(), covered })
    });
    let mut details = Details { paths: paths.collect(), ..Details::default() };
    if judge.keeps_proofs {
        details.proofs = pair.proofs.iter().map(|&proof| (judge.id, proof)).collect();
    }
    details
}

//! Sorts out the missed pairs that no test can cover, and those that branch coverage cannot show.

use ducat_classfile::Label;
use ducat_method::feasibility::Prover;
use ducat_method::flow::Liveness;
use ducat_method::requirements::{Analysed, Instance, Pair, Proof, Route};
use ducat_method::{Fact, Flow};
use rustc_hash::FxHashMap;

use crate::evidence::Evidence;
use crate::{MethodReport, Status};

/// `required` has what each of the method's pairs was made from, at the pair's number.
pub(crate) fn sort_out(method: &mut MethodReport, required: &[Pair], flows: &[Analysed], evidence: Evidence) {
    prove_infeasible(method, required, flows);
    let has_run = method.blocks.iter().any(|block| block.status == Status::Covered);
    let has_gaps = method.pairs.iter().any(|pair| pair.status == Status::Missed);
    let Some(own) = flows.iter().position(|it| it.index == method.index).filter(|_| has_run && has_gaps)
    else {
        return;
    };
    let run = Run::of(&flows[own], method, evidence);
    for pair in method.pairs.iter_mut().filter(|pair| pair.status == Status::Missed) {
        let took_turn = pair.turn.is_none_or(|turn| !method.branches.contains(&(turn, Status::Missed)));
        let mut instances = required[pair.number as usize].instances.iter();
        pair.beyond_branches = took_turn && instances.any(|it| it.method == own && run.hides(it));
    }
}

/// Covered pairs are tried too, so that a wrong proof is noticed.
fn prove_infeasible(method: &mut MethodReport, required: &[Pair], flows: &[Analysed]) {
    let mut provers = FxHashMap::default();
    for pair in method.pairs.iter_mut().filter(|pair| pair.route != Route::Unpredicted) {
        let mut obstacles = required[pair.number as usize].instances.iter().map(|instance| {
            let prover =
                provers.entry(instance.method).or_insert_with(|| Prover::of(&flows[instance.method].flow));
            prover.as_mut()?.obstacle(instance)
        });
        if let Some(first) = obstacles.next().flatten().filter(|_| obstacles.all(|it| it.is_some())) {
            pair.details.get_or_insert_default().obstacle = Some(first);
            pair.status = if pair.status == Status::Missed { Status::Infeasible } else { pair.status };
        }
    }
    method.is_too_large_to_prove = provers.values().flatten().any(Prover::gave_up);
}

/// What the tests did in one method.
struct Run<'r, 'a> {
    method: &'r Analysed<'a>,
    evidence: Evidence<'r>,
    liveness: Liveness<'r, 'a>,
    /// Each as its decision and its target.
    missed_branches: Vec<(Label, Label)>,
}

impl<'r, 'a> Run<'r, 'a> {
    fn of(method: &'r Analysed<'a>, report: &MethodReport, evidence: Evidence<'r>) -> Self {
        let label = |offset: u16| method.flow.method.code.label_at(offset.into());
        let missed = report.branches.iter().filter(|(_, status)| *status == Status::Missed);
        let missed_branches =
            missed.filter_map(|(turn, _)| label(turn.decision.offset).zip(label(turn.target.offset)));
        Self {
            method,
            evidence,
            liveness: Liveness::of(&method.flow),
            missed_branches: missed_branches.collect(),
        }
    }

    /// Whether a pair's definition and use both ran, and so did every branch that lies between them.
    fn hides(&self, pair: &Instance) -> bool {
        let flow: &Flow = &self.method.flow;
        let definition = &flow.definitions[pair.definition];
        self.has_started(flow.uses[pair.read].at)
            && definition.at.is_none_or(|at| self.has_started(at + usize::from(definition.through.is_some())))
            && (self.missed_branches.is_empty()
                || !self.liveness.any_between(pair.definition, pair.read, &self.missed_branches))
    }

    /// An instruction that brings no news has no fact of its own, but what follows it in its block does.
    fn has_started(&self, at: Label) -> bool {
        let flow = &self.method.flow;
        let block = flow.graph.block_at(at.min(flow.risks.len() - 1));
        let exits = flow.graph.exits(block).iter().map(|&edge| Fact::Left(flow.exit(edge)));
        let facts = (at..block.labels.end).map(|label| flow.started(label)).chain(exits);
        let mut proofs = facts.map(|fact| Proof { method: self.method.index, fact });
        proofs.any(|proof| self.evidence.judge(&[proof], Route::Normal) == Some(true))
    }
}

//! Finds the missed pairs that branch coverage cannot show.

use ducat_classfile::Label;
use ducat_data::Fact;
use ducat_method::Flow;
use ducat_method::flow::Liveness;
use ducat_method::items::{AnalysedMethod, BytecodePair, Pair, Proof, Route};

use crate::judge::{Evidence, Judge};
use crate::{MethodReport, Requirement, Status};

/// `analysed` has what each of the method's pairs was made from, at the pair's number.
pub(super) fn mark(method: &mut MethodReport, analysed: &[Pair], judge: &Judge) {
    if !method.has_run || !method.requirements.iter().any(Requirement::is_missed) {
        return;
    }
    let Some(own) = judge.flows.iter().position(|flow| flow.index == method.index) else { return };
    let run = MethodRun::of(&judge.flows[own], method, judge.evidence());
    for requirement in method.requirements.iter_mut().filter(|requirement| requirement.is_missed()) {
        let pair = &analysed[requirement.number as usize];
        let took_turn = pair.turn.is_none_or(|turn| !method.branches.contains(&(turn, Status::Missed)));
        requirement.beyond_branches = took_turn
            && pair.instances.iter().any(|instance| instance.method == own && run.has_run_around(instance));
    }
}

/// What the tests did in one method.
struct MethodRun<'r, 'a> {
    method: &'r AnalysedMethod<'a>,
    evidence: Evidence<'r>,
    liveness: Liveness<'r, 'a>,
    /// Each as its decision and its target.
    missed_branches: Vec<(Label, Label)>,
}

impl<'r, 'a> MethodRun<'r, 'a> {
    fn of(method: &'r AnalysedMethod<'a>, report: &MethodReport, evidence: Evidence<'r>) -> Self {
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
    fn has_run_around(&self, pair: &BytecodePair) -> bool {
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

//! Finds the missed pairs that only ask for some number of rounds of a loop, which is far easier to say.

use ducat_method::Flow;
use ducat_method::flow::Liveness;
use ducat_method::items::{AnalysedMethod, BytecodePair, Pair};
use ducat_witness::{LoopOutcome, Loops};

use crate::{MethodReport, Rounds};

/// `analysed` has what each of the method's pairs was made from, at the pair's number.
pub(super) fn mark(method: &mut MethodReport, analysed: &[Pair], flows: &[AnalysedMethod]) {
    let Some(own) = flows.iter().position(|flow| flow.index == method.index) else { return };
    let flow = &flows[own].flow;
    let loops = Loops::of(flow);
    if loops.bodies().is_empty() {
        return;
    }
    let liveness = Liveness::of(flow);
    for requirement in method.requirements.iter_mut().filter(|requirement| requirement.is_missed()) {
        let mut instances = analysed[requirement.number as usize].instances.iter();
        let instance = instances.find(|instance| instance.method == own);
        requirement.rounds = instance.and_then(|pair| rounds_of(pair, flow, &loops, &liveness));
    }
}

fn rounds_of(pair: &BytecodePair, flow: &Flow, loops: &Loops, liveness: &Liveness) -> Option<Rounds> {
    let read = &flow.uses[pair.read];
    let definition = &flow.definitions[pair.definition];
    let body = loops.bodies().iter().rfind(|body| body.contains(&read.at))?;
    let inside = definition.at.filter(|at| body.contains(at));
    let lines = &flow.method.lines;
    if let Some((decision, arm)) = read.decision.zip(pair.arm) {
        let decision = &flow.decisions[decision];
        let is_only_test = || {
            let mut others = flow.decisions.iter().filter(|other| other.at != decision.at);
            !others.any(|other| body.contains(&other.at) && lines[other.at] == lines[decision.at])
        };
        match loops.outcome(flow, decision, &decision.arms[arm]) {
            Some(LoopOutcome::Leave) if inside.is_none() && is_only_test() => {
                let before_test =
                    liveness.leading_to(&[flow.graph.index_at(read.at)], Some(definition.location));
                let outlasts_round = before_test[flow.graph.index_at(decision.arms[1 - arm].target).index()];
                return if outlasts_round { None } else { Some(Rounds::Skipped) };
            }
            Some(LoopOutcome::Enter) if inside.is_some() && read.reaching.len() == 2 && is_only_test() => {
                return Some(Rounds::Second);
            }
            _ => {}
        }
    }
    let at = inside.filter(|&at| at >= read.at)?;
    let is_update = pair.arm.is_none()
        && lines[at] == lines[read.at]
        && flow.graph.index_at(at) == flow.graph.index_at(read.at);
    let writes = flow.definitions.iter().filter(|other| other.location == definition.location);
    let is_only_write =
        writes.filter_map(|other| other.at).all(|other| other == at || !body.contains(&other));
    Some(if is_update { Rounds::Repeated { is_only_write } } else { Rounds::Later })
}

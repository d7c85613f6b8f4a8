//! Estimates whether a test can bring together a definition and a use that have each run.
//!
//! It can if the conditions that choose the definition, those that keep others from overwriting it and those that lead
//! to the use have no [input](super::influence) in common:
//!
//! ```java
//! if (member) rate = 0;          // chosen by `member`
//! if (express) cost += rate;     // reached by `express`, so any combination is possible
//! ```
//!
//! A value of flow scope carries the inputs that chose it from method to method, by way of the arguments of each call.

use ducat_classfile::opcode::*;
use ducat_method::flow::Use;

use super::inputs::Inputs;
use super::signal::{Doubt, Signal};
use super::stretch::{Stretch, needs_empty_loop};
use super::topic::Topic;
use crate::Rounds;

/// The signals of a pair of method scope, whose use is at the end of `stretch`.
pub(super) fn of_pair(stretch: &Stretch, rounds: Option<Rounds>) -> Option<Vec<Signal>> {
    let &Stretch { influence, start, end, .. } = stretch;
    let flow = &influence.flow;
    let read = &flow.uses[flow.use_at(end)?];
    let definitions = read.reaching.iter().map(|&definition| &flow.definitions[definition]);
    let definition = definitions.clone().find(|definition| definition.at == start)?;
    if rounds == Some(Rounds::Skipped) || needs_empty_loop(influence, definition, end) {
        return Some(vec![Signal::Combination, Signal::EmptyLoop]);
    }
    let is_constant = start.is_some_and(|at| influence.is_constant(at));
    let mut signals;
    let doubt;
    if let Some(rounds) = rounds {
        signals = vec![Signal::NextRound];
        doubt = doubt_of_next_round(stretch, read, rounds);
        signals.extend(start.is_some_and(|at| influence.only_steps(at, end)).then_some(Signal::PlainRound));
    } else {
        signals = vec![Signal::Combination];
        let rivals: Vec<_> =
            definitions.filter_map(|other| other.at).filter(|&at| Some(at) > start).collect();
        if stretch.must_skip_loop_of(&rivals) {
            return Some(vec![Signal::Combination, Signal::EmptyLoop]);
        }
        let mut conditions = stretch.conditions(&rivals);
        signals.extend(stretch.only_asks_for_null(&rivals).then_some(Signal::Topic(Topic::Null)));
        let mut of_outcome = None;
        if let Some(decision) = read.decision {
            let at = flow.decisions[decision].at;
            let others = influence.inputs_of(&influence.slice(&[at], Some(end)), at);
            match start {
                _ if is_constant => conditions.push(others),
                None => conditions.push(others | influence.input_in(definition.location)),
                Some(_) => of_outcome = Some(Doubt::Result),
            }
            if is_constant && others == Inputs::default() {
                signals.push(Signal::SameOutcome);
            }
        }
        doubt = match doubt_among(&conditions, stretch).or(of_outcome) {
            None if stretch.rests_on_state() => Some(Doubt::State),
            None => {
                signals.push(Signal::Independent);
                signals.extend((!is_constant && influence.only_joins_text(end)).then_some(Signal::JoinsText));
                None
            }
            Some(_)
                if read.decision.is_none() && stretch.outlasts_round() && !stretch.asks_for_its_type() =>
            {
                signals.push(Signal::OutlastsRound);
                signals.extend(
                    start.is_some_and(|at| influence.accumulates(at, end)).then_some(Signal::SameSum),
                );
                None
            }
            doubt => doubt,
        };
    }
    let is_null =
        start.is_some_and(|at| influence.feeders(at).iter().any(|&at| influence.opcode(at) == ACONST_NULL));
    if is_constant && read.decision.is_none() {
        signals.push(if is_null { Signal::Doubt(Doubt::Null) } else { Signal::Constant });
    }
    signals
        .extend(start.is_some_and(|at| influence.takes_builder_back(at, end)).then_some(Signal::SameBuilder));
    signals.extend(doubt.map(Signal::Doubt));
    Some(signals)
}

/// Another round is mostly a matter of one more element, unless the value also steers the loop.
fn doubt_of_next_round(stretch: &Stretch, read: &Use, rounds: Rounds) -> Option<Doubt> {
    let &Stretch { influence, start, end, .. } = stretch;
    let flow = &influence.flow;
    let start = start?;
    let is_loop_test = |&guard: &usize| influence.is_loop_test(guard);
    let tests = influence.guards(start).ones().filter(is_loop_test);
    if !influence.deciding(tests).is_open() {
        return Some(Doubt::Fixed);
    }
    if read.decision.is_some() && rounds != Rounds::Second {
        return Some(Doubt::Result);
    }
    // With several definitions in the loop, it is a state machine, in which not every state can follow every other.
    if read.reaching.len() > 2 {
        return Some(Doubt::Tied);
    }
    let mut choosers =
        influence.guards(start).difference(influence.guards(end)).filter(|guard| !is_loop_test(guard));
    // A counter steps in every round that does not end the loop.
    let steps_always = influence.opcode(start) == IINC
        && flow.graph.exits(flow.graph.block_at(start)).iter().any(|edge| edge.to <= start);
    if choosers.next().is_some() && !steps_always && !matches!(rounds, Rounds::Repeated { .. }) {
        Some(Doubt::Tied)
    } else {
        None
    }
}

/// Each of `conditions` has what one thing that must hold depends on, among the inputs of the method of `top`.
fn doubt_among(conditions: &[Inputs], top: &Stretch) -> Option<Doubt> {
    let mut all = Inputs::default();
    let mut count = 0;
    for &inputs in conditions.iter().filter(|&&inputs| inputs != Inputs::default()) {
        if all.meets(inputs) {
            return Some(Doubt::Tied);
        }
        if !inputs.is_open() {
            return Some(Doubt::Fixed);
        }
        all |= inputs;
        count += 1;
    }
    match count {
        // One condition has gone both ways already, so something unseen is in the way.
        0 | 1 => Some(Doubt::Fixed),
        _ if !top.is_steered_by(all, None) => Some(Doubt::Callers),
        _ => None,
    }
}

/// The signals of a pair of flow scope. `operand` is the one that has the value at the end of the first stretch.
pub(super) fn of_flow(way: &[Stretch], operand: usize) -> Vec<Signal> {
    let mut signals = vec![Signal::Combination];
    if way.len() > 1 {
        signals.push(Signal::Calls(way.len() - 1));
    }
    if way[0].needs_empty_loop() {
        signals.push(Signal::EmptyLoop);
        return signals;
    }
    if way[0].is_answer_to_empty_input() && way[1..].iter().all(|stretch| stretch.gate().next().is_none()) {
        signals.push(Signal::EmptyInput);
        return signals;
    }
    signals.push(match feasibility_of_flow(way, operand) {
        Ok(Signal::Independent) if way[0].rests_on_state() => Signal::Doubt(Doubt::State),
        feasibility => feasibility.unwrap_or_else(Signal::Doubt),
    });
    if let [only] = way
        && only.only_asks_for_null(&only.rivals(only.producers(operand)))
    {
        signals.push(Signal::Topic(Topic::Null));
    }
    signals.extend((way.len() > 1 && way[0].only_unwraps()).then_some(Signal::Unwrapped));
    signals
}

fn feasibility_of_flow(way: &[Stretch], operand: usize) -> Result<Signal, Doubt> {
    let first = &way[0];
    let producers = first.producers(operand);
    let mut conditions = first.conditions(&first.rivals(producers));
    let leaves_by_return =
        |stretch: &Stretch| stretch.influence.flow.method.instructions()[stretch.end].is_return();
    if union(&conditions) == first.influence.deciding(first.gate()) && !leaves_by_return(first) {
        // The choice is made in a call such as `orElse`.
        conditions.push(first.influence.slice(producers, None).inputs);
    }
    // The method in which the whole way lies, and which a test therefore calls.
    let mut top = first;
    for (before, stretch) in way.iter().zip(&way[1..]) {
        let influence = stretch.influence;
        let gate = influence.deciding(stretch.gate());
        if gate == Inputs::default() && stretch.gate().next().is_some() {
            return Err(Doubt::Fixed);
        }
        match stretch.start {
            Some(call) if leaves_by_return(before) => {
                if has_tie(&conditions) {
                    return Err(Doubt::Tied);
                }
                let needed = union(&conditions)
                    | before.influence.deciding(before.influence.guards(before.end).ones());
                let Some(needed) = influence.passed_for(needed, call).filter(|needed| needed.is_open())
                else {
                    return Err(Doubt::Fixed);
                };
                let callee = before.influence;
                let decisions = callee.flow.decisions.iter().map(|decision| decision.at);
                let checked = influence.checked_before(stretch.end, callee.question(decisions));
                if (influence.deciding(influence.guards(call).ones()) | checked).meets(needed) {
                    return Err(Doubt::Tied);
                }
                let tests_types = callee.flow.method.labels().any(|at| callee.opcode(at) == INSTANCEOF);
                if tests_types && influence.widens_parameter(needed, call) {
                    return Err(Doubt::Result);
                }
                conditions = vec![needed, gate];
                top = stretch;
            }
            _ if gate == Inputs::default() => {}
            None if std::ptr::eq(before, top) => match before.influence.passed_for(gate, before.end) {
                Some(needed) => conditions.push(needed),
                None => return Err(Doubt::Fixed),
            },
            _ => return Err(Doubt::Tied),
        }
    }
    let count = conditions.iter().filter(|&&inputs| inputs != Inputs::default()).count();
    if count != 1 || std::ptr::eq(top, first) {
        return doubt_among(&conditions, top).map_or(Ok(Signal::Independent), Err);
    }
    // So far only other callers have had the choice go this way.
    let setting = first.choosing_setting();
    if !top.is_steered_by(union(&conditions), setting) {
        Err(Doubt::Callers)
    } else if setting.is_some() {
        Ok(Signal::BySetting)
    } else if union(&conditions).has_only_parameters() {
        Ok(Signal::OtherCaller)
    } else {
        Err(Doubt::Result)
    }
}

fn union(conditions: &[Inputs]) -> Inputs {
    conditions.iter().fold(Inputs::default(), |all, &inputs| all | inputs)
}

fn has_tie(conditions: &[Inputs]) -> bool {
    (0..conditions.len()).any(|one| conditions[..one].iter().any(|other| other.meets(conditions[one])))
}

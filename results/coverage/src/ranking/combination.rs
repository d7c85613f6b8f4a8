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

use ducat_classfile::Label;
use ducat_classfile::opcode::*;
use ducat_method::flow::{Definition, Liveness, Use, UseIndex};
use ducat_witness::{LoopOutcome, Loops};
use fixedbitset::FixedBitSet;

use super::influence::Influence;
use super::inputs::Inputs;
use super::signal::{Doubt, Signal};
use super::topic::Topic;
use crate::Rounds;

/// A use in a loop that more definitions reach belongs to a state machine.
const MOST_RIVALS: usize = 3;

/// A part of a value's way that lies in one method.
pub(super) struct Stretch<'i, 'a> {
    pub influence: &'i Influence<'a>,
    /// `None` on entry.
    pub start: Option<Label>,
    pub end: Label,
    /// Whether a test can call the method with any arguments.
    pub is_callable: bool,
}

/// The signals of a pair of method scope, whose use is at the end of `stretch`.
pub(super) fn of_pair(stretch: &Stretch, rounds: Option<Rounds>) -> Option<Vec<Signal>> {
    let &Stretch { influence, start, end, is_callable } = stretch;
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
        doubt = match doubt_among(&conditions, is_callable).or(of_outcome) {
            None => {
                signals.push(Signal::Independent);
                None
            }
            Some(_) if read.decision.is_none() && stretch.outlasts_round() => {
                signals.push(Signal::OutlastsRound);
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
    signals.extend(doubt.map(Signal::Doubt));
    Some(signals)
}

/// Another round is mostly a matter of one more element, unless the value also steers the loop.
fn doubt_of_next_round(stretch: &Stretch, read: &Use, rounds: Rounds) -> Option<Doubt> {
    let &Stretch { influence, start, end, .. } = stretch;
    let flow = &influence.flow;
    let start = start?;
    let loops = Loops::of(flow);
    let is_loop_test = |&guard: &usize| {
        let decision = &flow.decisions.raw[guard];
        loops.outcome(flow, decision, &decision.arms[0]).is_some()
    };
    let tests = influence.guards(start).ones().filter(is_loop_test);
    if !influence.deciding(tests).is_open() {
        return Some(Doubt::Fixed);
    }
    if read.decision.is_some() && rounds != Rounds::Second {
        return Some(Doubt::Result);
    }
    // With several definitions in the loop, it is a state machine, in which not every state can follow every other.
    if rounds == Rounds::Later && read.reaching.len() > 2 {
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

/// Whether every way from a definition to an instruction leaves some loop before its first round.
fn needs_empty_loop(influence: &Influence, definition: &Definition, goal: Label) -> bool {
    let flow = &influence.flow;
    let loops = Loops::of(flow);
    let start = definition.at.unwrap_or(0);
    let mut exits = Vec::new();
    for decision in flow.decisions.iter().filter(|decision| (start..goal).contains(&decision.at)) {
        let leaves = |arm| loops.outcome(flow, decision, arm) == Some(LoopOutcome::Leave);
        let Some(exit) = decision.arms.iter().position(leaves) else { continue };
        let test = flow.graph.index_at(decision.at);
        let before_test = Liveness::of(flow).leading_to(&[test], Some(definition.location));
        if !before_test[flow.graph.index_at(decision.arms[1 - exit].target).index()] {
            exits.extend(&decision.arms[exit].edges);
        }
    }
    if exits.is_empty() {
        return false;
    }
    let mut seen = FixedBitSet::with_capacity(flow.graph.blocks.len());
    let mut unvisited = vec![definition.at.map_or(0, |at| at + 1).min(goal)];
    while let Some(at) = unvisited.pop() {
        let block = flow.graph.block_at(at);
        if (at..block.labels.end).contains(&goal) {
            return false;
        }
        if !seen.put(flow.graph.index_at(at).index())
            && !flow.defines(&(at..block.labels.end), definition.location)
        {
            unvisited.extend(flow.onward(block).filter(|edge| !exits.contains(edge)).map(|edge| edge.to));
        }
    }
    true
}

/// Each of `conditions` has what one thing that must hold depends on.
fn doubt_among(conditions: &[Inputs], is_callable: bool) -> Option<Doubt> {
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
        _ if !is_callable => Some(Doubt::Callers),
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
    signals.push(feasibility_of_flow(way, operand).unwrap_or_else(Signal::Doubt));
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
        return doubt_among(&conditions, top.is_callable).map_or(Ok(Signal::Independent), Err);
    }
    // So far only other callers have had the choice go this way.
    if !top.is_callable {
        Err(Doubt::Callers)
    } else if first.chooses_by_setting() {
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

impl Stretch<'_, '_> {
    /// The instructions that may give an operand at its end.
    fn producers(&self, operand: usize) -> &[Label] {
        self.influence.operands(self.end).get(operand).map_or(&[], |producers| producers)
    }

    /// The decisions that lead to its end, once a run has got to its start.
    fn gate(&self) -> impl Iterator<Item = usize> {
        self.influence.guards(self.end).difference(self.influence.guards(self.start.unwrap_or(0)))
    }

    /// What decides that its start runs, that its end does, and that each of the `rivals` between them does not.
    fn conditions(&self, rivals: &[Label]) -> Vec<Inputs> {
        let Self { influence, start, end, .. } = *self;
        let start = start.unwrap_or(0);
        let mut conditions = vec![influence.leading_to(start, end), influence.deciding(self.gate())];
        let mut known = influence.guards(start) | influence.guards(end);
        for &rival in rivals {
            conditions.push(influence.deciding(influence.guards(rival).difference(&known)));
            known.union_with(influence.guards(rival));
        }
        conditions
    }

    /// Whether all its [conditions](Self::conditions) are about `null`.
    fn only_asks_for_null(&self, rivals: &[Label]) -> bool {
        let Self { influence, start, end, .. } = *self;
        let mut guards = influence.guards(start.unwrap_or(0)) ^ influence.guards(end);
        for &rival in rivals {
            guards.extend(influence.guards(rival).difference(influence.guards(end)));
        }
        let is_null_test = |guard: usize| {
            matches!(influence.opcode(influence.flow.decisions.raw[guard].at), IFNULL | IFNONNULL)
        };
        !guards.is_clear() && guards.ones().all(is_null_test)
    }

    /// The later instructions that can put another value in the place of its own, which one of `producers` gives.
    fn rivals(&self, producers: &[Label]) -> Vec<Label> {
        let influence = self.influence;

        let mut rivals = Vec::new();
        let mut unvisited = producers.to_vec();
        while let Some(at) = unvisited.pop() {
            if Some(at) > self.start && !rivals.contains(&at) {
                rivals.push(at);
                unvisited.extend(influence.feeders(at));
            }
        }
        rivals.sort_unstable();
        rivals
    }

    /// Whether only settings lead to its start, and not by being `null`.
    fn chooses_by_setting(&self) -> bool {
        let influence = self.influence;
        let guards = influence.guards(self.start.unwrap_or(self.end));
        let tests_setting = |guard: usize| {
            let at = influence.flow.decisions.raw[guard].at;
            influence.setting_of(at).is_some() && !matches!(influence.opcode(at), IFNULL | IFNONNULL)
        };
        !guards.is_clear() && guards.ones().all(tests_setting)
    }

    /// Whether it returns what is no constant, and only types and `null` choose that. Such a method hides how a value is
    /// kept, and its callers cannot tell the ways apart.
    fn only_unwraps(&self) -> bool {
        let Self { influence, start, end, .. } = *self;
        let mut decisions = influence.flow.decisions.iter();
        influence.flow.method.instructions()[end].is_return()
            && !start.is_some_and(|at| influence.is_literal(at))
            && decisions.len() > 0
            && decisions.all(|decision| influence.asks_for_type_or_null(decision.at))
    }

    /// Whether a round of a loop leaves the value for a later round, or for after the loop. The conditions at the two ends
    /// are then about different elements, even if they look at the same input.
    fn outlasts_round(&self) -> bool {
        let Self { influence, start: Some(start), end, .. } = *self else { return false };
        let flow = &influence.flow;
        let loops = Loops::of(flow);
        let Some(body) = loops.bodies().iter().rfind(|body| body.contains(&start)) else { return false };
        // Whether the round can get from the start to some instruction, or else has to end first.
        let mut seen = FixedBitSet::with_capacity(flow.graph.blocks.len());
        let mut unvisited = vec![start];
        while let Some(at) = unvisited.pop() {
            if !seen.put(flow.graph.index_at(at).index()) {
                let edges = flow.onward(flow.graph.block_at(at));
                unvisited.extend(edges.filter(|edge| edge.to > edge.from).map(|edge| edge.to));
            }
        }
        let ends_round = seen[flow.graph.index_at(*body.end()).index()];
        // What every round assigns is only new to the code after the loop.
        let is_in_every_round = influence.guards(start).is_subset(influence.guards(*body.end()));
        let rivals = flow.use_at(end).map_or(0, |read| flow.uses[read].reaching.len());
        ends_round
            && !seen[flow.graph.index_at(end).index()]
            && !(is_in_every_round && body.contains(&end))
            && rivals <= MOST_RIVALS
            && !influence.only_steps(start, end)
    }

    /// Whether it ends in an early `return`, which only tests for `null` or emptiness guard.
    fn is_answer_to_empty_input(&self) -> bool {
        let Self { influence, end, .. } = *self;
        let method = &influence.flow.method;
        let mut returns = method.labels().filter(|&at| method.instructions()[at].is_return());
        let measures = |&at: &Label| {
            let callee = method.member_at(at).map_or(&b""[..], |callee| callee.name);
            influence.opcode(at) == ARRAYLENGTH
                || matches!(callee, b"length" | b"size")
                || callee.ends_with(b"Empty")
                || callee.ends_with(b"Blank")
        };
        let asks_for_emptiness = |guard: usize| {
            let at = influence.flow.decisions.raw[guard].at;
            matches!(influence.opcode(at), IFNULL | IFNONNULL)
                || (matches!(influence.opcode(at), IFEQ | IFNE) && influence.feeders(at).iter().any(measures))
        };
        let guards = influence.guards(end);
        returns.next() == Some(end)
            && returns.next().is_some()
            && influence.deciding(guards.ones()).has_only_parameters()
            && guards.ones().all(asks_for_emptiness)
    }

    fn needs_empty_loop(&self) -> bool {
        let Some(start) = self.start else { return false };
        let stores = self.influence.consumers[start].iter();
        let mut definitions =
            stores.flat_map(|&store| self.influence.flow.definitions_in(&(store..store + 1)));
        definitions.any(|definition| needs_empty_loop(self.influence, definition, self.end))
    }
}

impl Influence<'_> {
    /// Whether a store only moves a counter or a cursor on, as `i++` and `node = node.next()` do.
    fn only_steps(&self, store: Label, read: Label) -> bool {
        let flow = &self.flow;
        let Some(variable) = flow.use_at(read).map(|read| flow.uses[read].variable) else { return false };
        let is_parameter = |read: UseIndex| {
            flow.uses[read].reaching.iter().all(|&write| flow.definitions[write].at.is_none())
        };
        let mut reads_itself = self.opcode(store) == IINC;
        let mut unvisited: Vec<_> = self.operands(store).last().into_iter().flatten().copied().collect();
        let mut seen = Vec::new();
        while let Some(at) = unvisited.pop() {
            match flow.use_at(at) {
                Some(other) if flow.uses[other].variable == variable => reads_itself = true,
                Some(other) if self.opcode(store) == ASTORE && is_parameter(other) => {}
                Some(_) => return false,
                None if seen.contains(&at) => {}
                None => unvisited.extend(self.operands(at).iter().flatten()),
            }
            seen.push(at);
        }
        reads_itself
    }

    /// Whether a store takes a constant.
    fn is_constant(&self, store: Label) -> bool {
        let is_constant = |&at: &Label| matches!(self.opcode(at), ACONST_NULL..=LDC2_W | GETSTATIC);
        self.opcode(store) != IINC && matches!(self.feeders(store), [only] if is_constant(only))
    }
}

//! The *frontier* of a method: the branches and handlers at which the tests stop. Each is the cause of all that is
//! missed behind it.

use ducat_classfile::Label;
use ducat_classfile::opcode::*;
use ducat_data::ClassId;
use ducat_method::flow::Liveness;
use ducat_method::items::{Outcome, Turn};
use ducat_witness::Loops;
use fixedbitset::FixedBitSet;

use super::Cause;
use super::arguments::Question;
use super::callers::{Callers, MethodId};
use super::influence::Influence;
use super::signal::{Doubt, Signal};
use crate::{MethodReport, Status};

/// What code throws where its author expects never to get.
const NEVER_EXPECTED: [&str; 5] = [
    "AssertionError",
    "InternalError",
    "IllegalStateException",
    "NoWhenBranchMatchedException",
    "RuntimeException",
];

pub(super) struct Frontier<'i, 'a> {
    influence: &'i Influence<'a>,
    liveness: Liveness<'i, 'a>,
    pub stops: Vec<Stop>,
    /// For each block that never ran, the first of the stops that leads there.
    owners: Vec<Option<usize>>,
}

pub(super) struct Stop {
    /// `None` for a handler.
    turn: Option<Turn>,
    /// The decision, or else the handler's start.
    from: Label,
    to: Label,
}

impl<'i, 'a> Frontier<'i, 'a> {
    pub fn of(influence: &'i Influence<'a>, method: &MethodReport) -> Self {
        let flow = &influence.flow;
        let turns = method
            .branches
            .iter()
            .chain(&method.unchanged.turns)
            .filter(|(_, status)| *status == Status::Missed);
        let mut stops = Vec::from_iter(turns.filter_map(|&(turn, _)| {
            let from = influence.label_at(turn.decision.offset)?;
            Some(Stop { turn: Some(turn), from, to: influence.label_at(turn.target.offset)? })
        }));
        let mut starts = vec![0];
        for handler in &flow.method.code.handlers {
            let to = handler.target;
            let mut labels = flow.graph.block_at(to).labels.clone();
            let first = labels.find(|&at| flow.is_written(at)).unwrap_or(to);
            let line = method.lines.get(&flow.method.lines[first]);
            let is_missed = |block: &crate::BlockPart| {
                block.status == Status::Missed
                    && (flow.method.offset(to)..=flow.method.offset(first)).contains(&block.offset)
            };
            if method.blocks.iter().any(is_missed) || line.is_some_and(|line| line.status == Status::Missed) {
                stops.push(Stop { turn: None, from: handler.range.start, to });
            } else if flow.is_written(first) && flow.first_copy(first) == first {
                starts.push(to);
            }
        }
        let mut seen = FixedBitSet::with_capacity(flow.graph.blocks.len());
        let missed_edges = stops.iter().filter_map(|stop| {
            let decision =
                flow.decisions.iter().find(|decision| decision.at == stop.from && stop.turn.is_some())?;
            Some(&decision.arms.iter().find(|arm| arm.target == stop.to)?.edges)
        });
        let missed_edges: Vec<_> = missed_edges.flatten().copied().collect();
        let mut spread = |starts: Vec<Label>, follows: &dyn Fn(&ducat_method::flow::Edge) -> bool| {
            let mut found = Vec::new();
            let mut unvisited = starts;
            while let Some(at) = unvisited.pop() {
                let block = flow.graph.index_at(at).index();
                if !seen.put(block) {
                    found.push(block);
                    unvisited
                        .extend(flow.onward(flow.graph.block_at(at)).filter(follows).map(|edge| edge.to));
                }
            }
            found
        };
        let ran = spread(starts, &|edge| !missed_edges.contains(edge));
        let (mut stops, inner): (Vec<_>, Vec<_>) =
            stops.into_iter().partition(|stop| ran.contains(&flow.graph.index_at(stop.from).index()));
        stops.dedup_by_key(|stop| (stop.turn, stop.to));
        let mut owners = vec![None; flow.graph.blocks.len()];
        for (position, stop) in stops.iter().enumerate() {
            for block in spread(vec![stop.to], &|_| true) {
                owners[block] = Some(position);
            }
        }
        for handler in inner.iter().filter(|stop| stop.turn.is_none()) {
            let owner = owners[flow.graph.index_at(handler.from).index()];
            for block in spread(vec![handler.to], &|_| true) {
                owners[block] = owner;
            }
        }
        Self { influence, liveness: Liveness::of(flow), stops, owners }
    }

    pub fn stop_of_turn(&self, turn: Turn) -> Option<usize> {
        self.stops.iter().position(|stop| stop.turn == Some(turn))
    }

    /// The stop that an instruction lies behind, if it never ran.
    pub fn stop_before(&self, at: Label) -> Option<usize> {
        self.owners[self.influence.flow.graph.index_at(at).index()]
    }

    /// A stop on a way from a definition to a use. `definition` is `None` on entry.
    pub fn stop_between(&self, definition: Option<Label>, read: Label) -> Option<usize> {
        let flow = &self.influence.flow;
        let read = flow.use_at(read)?;
        let &definition =
            flow.uses[read].reaching.iter().find(|&&other| flow.definitions[other].at == definition)?;
        self.stops
            .iter()
            .position(|stop| self.liveness.any_between(definition, read, &[(stop.from, stop.to)]))
    }

    /// The offsets that tell a stop from the others.
    pub fn offsets(&self, stop: usize) -> [u16; 2] {
        let Stop { turn, from, to } = self.stops[stop];
        [if turn.is_some() { from } else { to }, to].map(|label| self.influence.flow.method.offset(label))
    }

    pub fn cause(&self, stop: usize) -> Cause {
        let Stop { turn, to, .. } = self.stops[stop];
        turn.map_or(Cause::Handler(self.influence.flow.method.lines[to]), Cause::Branch)
    }

    pub fn signals(
        &self,
        position: usize,
        method: &MethodReport,
        class: ClassId,
        callers: &Callers,
    ) -> Vec<Signal> {
        let influence = self.influence;
        let code = &influence.flow.method;
        let stop = &self.stops[position];
        let behind: Vec<_> = code.labels().filter(|&at| self.stop_before(at) == Some(position)).collect();
        let mut lines: Vec<_> = behind.iter().map(|&at| code.lines[at]).collect();
        lines.retain(|line| method.lines.get(line).is_some_and(|line| line.status == Status::Missed));
        lines.sort_unstable();
        lines.dedup();
        let is_unexpected = influence.flow.graph.block_at(stop.to).labels.clone().any(|at| {
            let created = code.class_at(at).filter(|_| influence.opcode(at) == NEW && behind.contains(&at));
            created.is_some_and(|class| NEVER_EXPECTED.contains(&class.simple_name().as_str()))
        });

        let mut signals = match stop.turn {
            Some(turn) => self.signals_of_branch(stop, turn, method, (class, method.index), callers),
            None => vec![Signal::Handler, Signal::Doubt(Doubt::Exception)],
        };
        let throws = influence.opcode(influence.flow.graph.block_at(stop.to).last()) == ATHROW;
        let is_entry = callers.is_entry((class, method.index));
        let is_by_state = !influence.slice(&[stop.from], None).inputs.has_parameter();
        let doubt = if signals.iter().any(|signal| matches!(signal, Signal::Doubt(_) | Signal::ByArgument)) {
            None
        } else if is_unexpected || (throws && (is_by_state || !is_entry)) {
            Some(Doubt::Defensive)
        } else if is_by_state && (lines.is_empty() || !is_entry) {
            // With code of its own behind it, its author has at least expected that state.
            Some(Doubt::State)
        } else {
            None
        };
        signals.extend(doubt.map(Signal::Doubt));
        if !lines.is_empty() {
            signals.insert(1, Signal::LinesBehind(lines.len()));
        }
        signals
    }

    fn signals_of_branch(
        &self,
        stop: &Stop,
        turn: Turn,
        method: &MethodReport,
        id: MethodId,
        callers: &Callers,
    ) -> Vec<Signal> {
        let influence = self.influence;
        let flow = &influence.flow;
        let at = stop.from;
        let slice = influence.slice(&[at], None);
        let inputs = influence.inputs_of(&slice, at);
        let loops = Loops::of(flow);
        let question = if slice.has_call { Question::Other } else { influence.question([at]) };
        // That a value exists, or that a loop has got to it, says nothing of what it holds.
        let earlier = influence.guards(at).ones().filter(|&guard| {
            let guard = &flow.decisions.raw[guard];
            let asks_for_kind = influence.asks_for_kind(guard.at) && !influence.asks_for_kind(at);
            !asks_for_kind && loops.outcome(flow, guard, &guard.arms[0]).is_none()
        });
        let mut own_pairs = method.pairs().filter(|pair| pair.turn == Some(turn)).peekable();
        let is_refuted =
            own_pairs.peek().is_some() && own_pairs.all(|pair| pair.status == Status::Infeasible);
        let doubt = if is_refuted {
            Some(Doubt::Refuted)
        } else if turn.outcome == Outcome::Default {
            Some(Doubt::Defensive)
        } else if !inputs.is_open() {
            Some(Doubt::Fixed)
        } else if (influence.deciding(earlier) | influence.checked_before(at, question)).meets(inputs) {
            Some(Doubt::Tied)
        } else if !callers.is_callable(id) {
            Some(Doubt::Callers)
        } else if self.needs_unlikely_null(stop, callers) {
            Some(Doubt::Result)
        } else {
            None
        };
        let mut signals = vec![Signal::Branch];
        if !callers.is_entry(id) {
            signals.push(Signal::Inner);
        } else if inputs.has_only_parameters() && doubt.is_none() {
            signals.push(Signal::ByArgument);
        }
        signals.extend(doubt.map(Signal::Doubt));
        signals
    }

    /// Whether a stop is the way for a `null` that is neither an argument nor known to be a call's result.
    fn needs_unlikely_null(&self, stop: &Stop, callers: &Callers) -> bool {
        let influence = self.influence;
        let method = &influence.flow.method;
        let jumps = stop.to != stop.from + 1;
        if influence.opcode(stop.from) != if jumps { IFNULL } else { IFNONNULL } {
            return false;
        }
        let may_be_null = |maker| match influence.opcode(maker) {
            ALOAD | ACONST_NULL => true,
            INVOKEVIRTUAL..=INVOKEINTERFACE => {
                method.member_at(maker).is_some_and(|callee| callers.may_give_null(callee))
            }
            _ => false,
        };
        !influence.makers(stop.from).into_iter().any(may_be_null)
    }
}

impl Influence<'_> {
    /// Whether a decision is about `null`, a type or an identity.
    fn asks_for_kind(&self, at: Label) -> bool {
        matches!(self.opcode(at), IFNULL | IFNONNULL | IF_ACMPEQ | IF_ACMPNE)
            || self.feeders(at).iter().any(|&feeder| self.opcode(feeder) == INSTANCEOF)
    }

    /// The instructions that make what another takes, past all copies. A load among them is that of a parameter.
    fn makers(&self, taker: Label) -> Vec<Label> {
        let mut seen = vec![taker];
        let mut makers = Vec::new();
        let mut unvisited = self.feeders(taker).to_vec();
        while let Some(at) = unvisited.pop() {
            if seen.contains(&at) {
                continue;
            }
            seen.push(at);
            let given = match self.opcode(at) {
                ALOAD => self.feeders(at).to_vec(),
                ASTORE | CHECKCAST => self.operands(at).iter().flatten().copied().collect(),
                _ => Vec::new(),
            };
            if given.is_empty() {
                makers.push(at);
            }
            unvisited.extend(given);
        }
        makers
    }
}

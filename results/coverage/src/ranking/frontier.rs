//! The *frontier* of a method: the branches and handlers at which the tests stop. Each is the cause of all that is
//! missed behind it.

use ducat_classfile::Label;
use ducat_method::flow::Liveness;
use ducat_method::items::Turn;
use fixedbitset::FixedBitSet;

use super::Cause;
use super::branch::Untaken;
use super::callers::MethodId;
use super::guards::past_retest;
use super::influence::Influence;
use super::steering::Methods;
use crate::{MethodReport, Status};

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
                if seen.put(block) {
                    continue;
                }
                found.push(block);
                match past_retest(flow, at) {
                    next if next != at => unvisited.push(next),
                    _ => unvisited
                        .extend(flow.onward(flow.graph.block_at(at)).filter(follows).map(|edge| edge.to)),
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

    pub fn untaken<'u>(
        &'u self,
        position: usize,
        method: &'u MethodReport,
        id: MethodId,
        methods: &'u Methods<'a>,
    ) -> Untaken<'u, 'a> {
        let Stop { turn, from, to } = self.stops[position];
        let influence = self.influence;
        let labels = influence.flow.method.labels();
        let behind = labels.filter(|&at| self.stop_before(at) == Some(position)).collect();
        Untaken { methods, id, method, influence, turn, from, to, behind }
    }
}

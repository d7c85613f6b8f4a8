//! Finds the pairs that every run which covers another pair covers too.
//!
//! This is the subsumption of Chaim, Baral and Offutt, in three legs: to the definition, along its def-clear
//! paths to the use, and on to the method's end. The last leg assumes that no exception leaves the method,
//! unless a `throw` does.

mod ledger;
mod roads;

use std::collections::{BTreeMap, BTreeSet};

use ducat_classfile::Label;
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Flow;
use crate::flow::Liveness;
use crate::requirements::Instance;
use ledger::{Bits, Future, Ledger, Past};
use roads::Road;

/// More pairs of one method are not compared, since the work grows with their square.
pub const MAX_COMPARED: usize = 1024;

struct Solver<'s, 'a> {
    flow: &'s Flow<'a>,
    roads: &'s [SmallVec<[Road; 2]>],
    ledger: Ledger,
}

/// For each pair, by its instances in `flow`: those that it implies, itself among them.
pub fn implied(flow: &Flow, pairs: &[&[Instance]]) -> Vec<FixedBitSet> {
    let roads = roads::of(flow);
    let liveness = Liveness::of(flow);
    let mut by_definition = BTreeMap::<_, Vec<_>>::new();
    for (index, instance) in
        pairs.iter().enumerate().flat_map(|(index, it)| it.iter().map(move |it| (index, it)))
    {
        by_definition.entry(instance.definition).or_default().push((index, instance));
    }
    let mut live = FxHashMap::default();
    let mut implied = vec![FixedBitSet::with_capacity(pairs.len()); pairs.len()];
    for (chunk, first) in pairs.chunks(Bits::BITS as usize).zip((0..).step_by(Bits::BITS as usize)) {
        let solver = Solver { flow, roads: &roads, ledger: Ledger::of(flow, chunk) };
        let pasts = solver.pasts(&[(0, solver.ledger.on_entry)], None);
        let futures = solver.futures();
        let mut bits: Vec<Option<Bits>> = vec![None; pairs.len()];
        for (&definition, targets) in &by_definition {
            let variable = flow.uses[targets[0].1.read].variable;
            let live = live.entry(variable).or_insert_with(|| liveness.of_variable(variable));
            solver.follow(definition, live, &pasts, targets, |index, past, to| {
                let found = past.covered_with(to.and_then(|block| futures[block]).unwrap_or_default());
                bits[index] = Some(bits[index].unwrap_or(Bits::MAX) & found);
            });
        }
        for (set, bits) in implied.iter_mut().zip(bits) {
            set.extend(
                (0..chunk.len()).filter(|bit| bits.unwrap_or(0) >> bit & 1 != 0).map(|bit| first + bit),
            );
        }
    }
    for (index, set) in implied.iter_mut().enumerate() {
        set.insert(index);
    }
    implied
}

impl Solver<'_, '_> {
    /// What holds at the start of each block. With a location, only while that is live and not defined again.
    fn pasts(
        &self,
        starts: &[(usize, Past)],
        within: Option<(usize, &FixedBitSet)>,
    ) -> FxHashMap<usize, Past> {
        let mut pasts = FxHashMap::<usize, Past>::default();
        let mut unsettled = BTreeSet::new();
        let mut arrivals = starts.to_vec();
        loop {
            for (block, past) in arrivals.drain(..).filter(|it| within.is_none_or(|(_, live)| live[it.0])) {
                let both = pasts.get(&block).map_or(past, |known| known.and(past));
                unsettled.extend((pasts.insert(block, both) != Some(both)).then_some(block));
            }
            let Some(block) = unsettled.pop_first() else { return pasts };
            let start = self.flow.graph.blocks[block].labels.start;
            arrivals.extend(self.onward(block, start, pasts[&block], within.map(|it| it.0)));
        }
    }

    /// The blocks that follow the instruction at `start`, unless `location` is defined on the way.
    fn onward(
        &self,
        block: usize,
        start: Label,
        past: Past,
        location: Option<usize>,
    ) -> impl Iterator<Item = (usize, Past)> {
        let is_open = move |road: &&Road| {
            start <= road.end && location.is_none_or(|it| !self.flow.defines(&(start..road.end), it))
        };
        let roads = self.roads[block].iter().filter(is_open);
        roads.filter_map(move |&road| Some((road.to?, self.ledger.forward(past, start, road))))
    }

    /// `None` for a block from which the method cannot end.
    fn futures(&self) -> Vec<Option<Future>> {
        let blocks = &self.flow.graph.blocks;
        let mut futures = vec![None; blocks.len()];
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (index, block) in blocks.iter().enumerate().rev() {
                let ways = self.roads[index].iter().filter_map(|&road| {
                    let future = road.to.map_or(Some(Future::default()), |to| futures[to])?;
                    Some(self.ledger.backward(future, block.labels.start, road))
                });
                let future = ways.reduce(Future::and);
                has_changed |= std::mem::replace(&mut futures[index], future) != future;
            }
        }
        futures
    }

    /// Tells `found` of each road that covers one of a definition's pairs: the pair, the road's past and its end.
    fn follow(
        &self,
        definition: usize,
        live: &FixedBitSet,
        pasts: &FxHashMap<usize, Past>,
        targets: &[(usize, &Instance)],
        mut found: impl FnMut(usize, Past, Option<usize>),
    ) {
        let flow = self.flow;
        let graph = &self.flow.graph;
        let at = flow.definitions[definition].at;
        let location = flow.definitions[definition].location;
        let home = graph.index_at(at.unwrap_or(0));
        let after = at.map_or(0, |at| at + 1);
        let Some(&at_home) = at.map_or(Some(&self.ledger.on_entry), |_| pasts.get(&home)) else { return };
        // From the top of its block, since a p-use before the definition may yet be covered on the way out.
        let top = graph.blocks[home].labels.start;
        let is_open = |road: &&Road| after <= road.end && !flow.defines(&(after..road.end), location);
        let roads = self.roads[home].iter().filter(is_open);
        let starts: Vec<_> =
            roads.filter_map(|&it| Some((it.to?, self.ledger.forward(at_home, top, it)))).collect();
        let def_clear = self.pasts(&starts, Some((location, live)));
        for &(index, instance) in targets {
            let read = &flow.uses[instance.read];
            let block = graph.index_at(read.at);
            let edges = instance.edges(flow);
            let is_direct = block == home && after <= read.at;
            // Only the entry's definitions are not made again by a way round to their own block.
            let from_afar = def_clear.get(&block).copied().filter(|_| !is_direct || at.is_none());
            let ways = is_direct.then_some(at_home).into_iter().chain(from_afar);
            let Some(past) = ways.reduce(Past::and) else { continue };
            let takes_any = edges.is_empty() || !flow.decides_in_its_block(read);
            let covers =
                |it: &&Road| read.at < it.end && (takes_any || it.edge.is_some_and(|it| edges.contains(&it)));
            for &road in self.roads[block].iter().filter(covers) {
                found(index, self.ledger.forward(past, graph.blocks[block].labels.start, road), road.to);
            }
        }
    }
}

//! Finds the pairs that every run which covers another pair covers too.
//!
//! This is the subsumption of Chaim, Baral and Offutt, in three parts: to the definition, along its def-clear
//! paths to the use, and on to the method's end. The last part assumes that no exception leaves the method,
//! unless a `throw` does.
//!
//! A pair is *armed* while its definition is the latest. The first two parts are forward analyses, which find the
//! pairs that are covered or armed on every path: the `Past`. The last is a backward one, which finds the pairs that
//! every path will cover, perhaps only if they are armed: the `Future`. Pairs are bits, and go in groups of 128.

mod block_paths;
mod events;
mod passes;

use std::collections::BTreeMap;

use ducat_classfile::Label;
use ducat_classfile::dataflow::Solver;
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::Flow;
use crate::flow::{BlockIndex, Definition, DefinitionIndex, Liveness};
use crate::items::BytecodePair;
use block_paths::BlockPath;
use events::{Bits, Future, PairEvents, Past};
use passes::{DefClear, Group};

/// More pairs of one method are not compared, since the work grows with their square.
pub const MAX_COMPARED: usize = 1024;

const GROUP_SIZE: usize = Bits::BITS as usize;

/// For each pair, given by its instances in `flow`: the pairs that it implies, itself among them.
pub fn implied(flow: &Flow, pairs: &[&[BytecodePair]]) -> Vec<FixedBitSet> {
    let paths = flow.graph.blocks.iter().map(|block| block_paths::through(flow, block)).collect();
    let liveness = Liveness::of(flow);
    let mut live_blocks = FxHashMap::default();
    let mut by_definition = BTreeMap::<_, Vec<_>>::new();
    for (pair, instances) in pairs.iter().enumerate() {
        for instance in *instances {
            by_definition.entry(instance.definition).or_default().push((pair, instance));
        }
    }
    let mut implied = vec![FixedBitSet::with_capacity(pairs.len()); pairs.len()];
    for (number, members) in pairs.chunks(GROUP_SIZE).enumerate() {
        let events = PairEvents::of(flow, members);
        let group = Group { flow, paths: &paths, events: &events };
        let pasts = group.pasts([(BlockIndex::ENTRY, events.on_entry)], None);
        let futures = group.futures();
        // For each pair, the members that all the runs so far cover with it.
        let mut always_covered: Vec<Option<Bits>> = vec![None; pairs.len()];
        for (&definition, instances) in &by_definition {
            let (_, first) = instances[0];
            let variable = flow.uses[first.read].variable;
            let live = live_blocks.entry(variable).or_insert_with(|| liveness.of_variable(variable));
            let Some(runs) = RunsFrom::new(group, definition, live, &pasts) else { continue };
            for &(pair, instance) in instances {
                for covered in runs.covering(instance, &futures) {
                    *always_covered[pair].get_or_insert(Bits::MAX) &= covered;
                }
            }
        }
        for (set, covered) in implied.iter_mut().zip(always_covered) {
            let bits = (0..members.len()).filter(|bit| covered.unwrap_or(0) >> bit & 1 != 0);
            set.extend(bits.map(|bit| number * GROUP_SIZE + bit));
        }
    }
    for (pair, set) in implied.iter_mut().enumerate() {
        set.insert(pair);
    }
    implied
}

/// The runs that get to one definition, and go on along its def-clear paths.
struct RunsFrom<'g, 'a> {
    group: Group<'g, 'a>,
    /// The instruction that makes the definition, or `None` at the entry.
    at: Option<Label>,
    /// What holds at the start of its block.
    at_home: Past,
    /// What holds at the start of the blocks after it.
    def_clear: Solver<Past>,
}

impl<'g, 'a> RunsFrom<'g, 'a> {
    /// `None` if no run gets there.
    fn new(
        group: Group<'g, 'a>,
        definition: DefinitionIndex,
        live: &FixedBitSet,
        pasts: &Solver<Past>,
    ) -> Option<Self> {
        let Group { flow, paths, events } = group;
        let Definition { at, location, .. } = flow.definitions[definition];
        let home = flow.graph.index_at(at.unwrap_or(0));
        let at_home = if at.is_some() { *pasts.state(home.index())? } else { events.on_entry };
        let after = at.map_or(0, |at| at + 1);
        let is_def_clear =
            |path: &&BlockPath| after <= path.end && !flow.defines(&(after..path.end), location);
        // From the top of its block, since a p-use before the definition may yet be covered on the way out.
        let top = flow.graph.blocks[home].labels.start;
        let ways_out = paths[home].iter().filter(is_def_clear);
        let starts = ways_out.filter_map(|&path| Some((path.to?, events.forward(at_home, top, path))));
        Some(Self { group, at, at_home, def_clear: group.pasts(starts, Some(DefClear { location, live })) })
    }

    /// For each path through the use's block that covers a pair: what all the runs that take it cover.
    fn covering(&self, pair: &BytecodePair, futures: &Solver<Future>) -> impl Iterator<Item = Bits> {
        let Group { flow, paths, events } = self.group;
        let read = &flow.uses[pair.read];
        let block = flow.graph.index_at(read.at);
        let start = flow.graph.blocks[block].labels.start;
        let from_afar = self.def_clear.state(block.index()).copied();
        let past = match self.at {
            // A path that comes round to the same block makes the definition again.
            Some(at) if (start..read.at).contains(&at) => Some(self.at_home),
            None if start == 0 => Some(from_afar.map_or(self.at_home, |past| past.and(self.at_home))),
            _ => from_afar,
        };
        let edges = pair.edges(flow);
        let takes_any = edges.is_empty() || !flow.decides_in_its_block(read);
        let covers = move |path: &&BlockPath| {
            read.at < path.end && (takes_any || path.edge.is_some_and(|edge| edges.contains(&edge)))
        };
        paths[block].iter().filter(covers).filter_map(move |&path| {
            let future = path.to.and_then(|to| futures.state(to.index())).copied().unwrap_or_default();
            Some(events.forward(past?, start, path).covered_with(future))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ClassItems;
    use crate::flow::LocationIndex;
    use crate::testing::{for_each_class, name_of};

    /// All that matters of a run so far. There are finitely many, also in a loop.
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Run {
        block: BlockIndex,
        latest: BTreeMap<LocationIndex, DefinitionIndex>,
        covered: FixedBitSet,
    }

    /// The sets of pairs that whole runs can cover, found by trying all runs.
    fn coverable_sets(flow: &Flow, pairs: &[&[BytecodePair]]) -> Vec<FixedBitSet> {
        let define = |run: &mut Run, at: Option<Label>| {
            let made = flow.definitions.iter_enumerated().filter(|(_, definition)| definition.at == at);
            run.latest.extend(made.map(|(index, definition)| (definition.location, index)));
        };
        let mut first = Run {
            block: BlockIndex::ENTRY,
            latest: BTreeMap::new(),
            covered: FixedBitSet::with_capacity(pairs.len()),
        };
        define(&mut first, None);
        let mut sets = Vec::new();
        let mut seen = rustc_hash::FxHashSet::default();
        let mut unvisited = vec![first];
        while let Some(before) = unvisited.pop() {
            if !seen.insert(before.clone()) {
                continue;
            }
            let block = &flow.graph.blocks[before.block];
            let exits = flow.graph.exits(block);
            for position in 0..exits.len().max(1) {
                let exit = exits.get(position);
                let mut run = before.clone();
                for label in block.labels.clone() {
                    let covers = |pair: &BytecodePair| {
                        let read = &flow.uses[pair.read];
                        read.at == label
                            && run.latest.get(&flow.location_of(read)) == Some(&pair.definition)
                            && (pair.arm.is_none()
                                || exit.is_some_and(|edge| pair.edges(flow).contains(edge)))
                    };
                    run.covered.extend((0..pairs.len()).filter(|&pair| pairs[pair].iter().any(covers)));
                    define(&mut run, Some(label));
                }
                match exit {
                    Some(edge) => unvisited.push(Run { block: flow.graph.index_at(edge.to), ..run }),
                    None => sets.push(run.covered),
                }
            }
        }
        sets
    }

    #[test]
    fn a_pair_implies_just_those_that_all_its_runs_cover() {
        let mut implications = 0;
        for_each_class(|class| {
            let (items, methods) = ClassItems::with_flows(class, &|_| None);
            for (position, method) in methods.iter().enumerate() {
                let flow = &method.flow;
                let all =
                    items.methods.iter().flat_map(|method| &method.pairs).map(|pair| &pair.instances[..]);
                let pairs: Vec<_> =
                    all.filter(|instances| instances.iter().all(|pair| pair.method == position)).collect();
                // The runs above have no exceptions and no generated tests, and their number is exponential.
                let is_plain = flow.method.code.handlers.is_empty()
                    && flow.uses.iter().all(|read| flow.decides_in_its_block(read));
                if !is_plain || pairs.len() > 24 {
                    continue;
                }
                let sets = coverable_sets(flow, &pairs);
                for (pair, found) in implied(flow, &pairs).into_iter().enumerate() {
                    let covering = sets.iter().filter(|set| set[pair]).cloned();
                    let Some(expected) = covering.reduce(|one, other| &one & &other) else { continue };
                    assert!(
                        found.ones().eq(expected.ones()),
                        "{} {pair}: {found:b}, not {expected:b}",
                        name_of(flow)
                    );
                    implications += expected.count_ones(..) - 1;
                }
            }
        });
        assert!(implications > 200, "only {implications} implications were compared");
    }
}

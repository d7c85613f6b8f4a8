//! Reaching definitions: which writes can be the latest when a read runs.

use std::ops::Range;

use ducat_classfile::Label;
use fixedbitset::FixedBitSet;

pub(crate) use super::accesses::Read;
use super::{Block, Flow, MAX_PAIRS, Reaching, Risk};

/// The sets of all blocks together may have this many bits, which is 32 MiB.
const MAX_BITS: usize = 1 << 28;

/// Which exception edges a definition may travel.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Paths {
    /// None.
    Normal,
    /// Those from an instruction that throws to the handlers that may catch what it throws.
    Predicted,
    /// Those from every instruction to every handler over it, as the JVM's verifier has them.
    Possible,
}

struct Solver<'f, 'a> {
    flow: &'f Flow<'a>,
    paths: Paths,
    /// The definition that each bit of a set stands for. Those of one location are neighbours.
    definitions: Vec<usize>,
    /// The bits of each location.
    rivals: Vec<Range<usize>>,
    /// The bit of each definition.
    bits: Vec<u32>,
    /// The definitions of each instruction. A call may change several objects.
    defined_at: Vec<Range<u32>>,
    on_entry: Vec<FixedBitSet>,
    unsettled: FixedBitSet,
}

/// The definitions that reach each read, in ascending order, or `None` if there are too many.
pub(crate) fn solve(flow: &Flow, reads: &[Read], paths: Paths) -> Option<Vec<Reaching>> {
    if flow.graph.blocks.len() * flow.definitions.len() > MAX_BITS {
        return None;
    }
    let mut solver = Solver::new(flow, paths);
    solver.settle();
    solver.look_up(reads)
}

impl<'f, 'a> Solver<'f, 'a> {
    fn new(flow: &'f Flow<'a>, paths: Paths) -> Self {
        let blocks = &flow.graph.blocks;
        let mut definitions: Vec<_> = (0..flow.definitions.len()).collect();
        definitions.sort_by_key(|&index| flow.definitions[index].location);
        let first_bit =
            |location| definitions.partition_point(|&it| flow.definitions[it].location < location);
        let rivals = (0..flow.locations.len()).map(|it| first_bit(it)..first_bit(it + 1)).collect();
        let mut solver = Self {
            flow,
            paths,
            definitions,
            rivals,
            bits: vec![0; flow.definitions.len()],
            defined_at: vec![0..0; flow.risks.len()],
            on_entry: vec![FixedBitSet::with_capacity(flow.definitions.len()); blocks.len()],
            unsettled: (0..blocks.len()).filter(|&index| blocks[index].reachable).collect(),
        };
        for (bit, &index) in solver.definitions.iter().enumerate() {
            solver.bits[index] = bit as u32;
        }
        for (index, definition) in (0..).zip(&flow.definitions) {
            match definition.at.map(|at| &mut solver.defined_at[at]) {
                Some(known) => *known = if known.end == 0 { index } else { known.start }..index + 1,
                None => solver.on_entry[0].insert(solver.bits[index as usize] as usize),
            }
        }
        solver
    }

    fn settle(&mut self) {
        let graph = &self.flow.graph;
        let mut live = FixedBitSet::new();
        // Whole sweeps in code order, since restarting at each back edge is quadratic in a big loop.
        while !self.unsettled.is_clear() {
            for (index, block) in graph.blocks.iter().enumerate() {
                if self.unsettled.contains(index) {
                    self.unsettled.remove(index);
                    live.clone_from(&self.on_entry[index]);
                    self.cross(block, &mut live);
                    for edge in self.flow.onward(block) {
                        self.arrive(edge.to, &live);
                    }
                }
            }
        }
    }

    fn cross(&mut self, block: &Block, live: &mut FixedBitSet) {
        let flow = self.flow;
        let follows_exceptions = self.paths != Paths::Normal && !flow.method.code.handlers.is_empty();
        // The handlers that have already been told of `live` as it now is.
        let mut told = None;
        for label in block.labels.clone() {
            if follows_exceptions && (self.paths == Paths::Possible || flow.risks[label] == Risk::Throws) {
                let protection = Some(flow.graph.protection_at(label));
                if std::mem::replace(&mut told, protection) != protection {
                    self.throw(label, live);
                }
            }
            if self.define(label, live) {
                told = None;
            }
        }
    }

    fn throw(&mut self, label: Label, live: &FixedBitSet) {
        let flow = self.flow;
        for &index in flow.graph.handlers_at(label) {
            let handler = &flow.method.code.handlers[index];
            self.arrive(handler.target, live);
            if self.paths == Paths::Predicted && flow.method.catches_everything(handler) {
                break;
            }
        }
    }

    /// Applies the definitions at `label`, and tells whether there are any.
    fn define(&self, label: Label, live: &mut FixedBitSet) -> bool {
        for index in self.defined_at[label].clone().map(|index| index as usize) {
            live.remove_range(self.rivals[self.flow.definitions[index].location].clone());
            live.insert(self.bits[index] as usize);
        }
        !self.defined_at[label].is_empty()
    }

    fn arrive(&mut self, label: Label, live: &FixedBitSet) {
        let index = self.flow.graph.index_at(label);
        if !live.is_subset(&self.on_entry[index]) {
            self.on_entry[index].union_with(live);
            self.unsettled.insert(index);
        }
    }

    fn look_up(&self, reads: &[Read]) -> Option<Vec<Reaching>> {
        let graph = &self.flow.graph;
        let mut live = FixedBitSet::new();
        let mut position = 0..0;
        let mut pairs = 0;
        let mut reaching = Vec::with_capacity(reads.len());
        for read in reads {
            if !position.contains(&read.at) {
                position = graph.block_at(read.at).labels.clone();
                live.clone_from(&self.on_entry[graph.index_at(read.at)]);
            }
            for label in std::mem::replace(&mut position.start, read.at)..read.at {
                self.define(label, &mut live);
            }
            let found: Reaching =
                ones_in(&live, self.rivals[read.location].clone()).map(|bit| self.definitions[bit]).collect();
            pairs += found.len();
            if pairs > MAX_PAIRS {
                return None;
            }
            reaching.push(found);
        }
        Some(reaching)
    }
}

/// Passes over empty words, since a variable with thousands of definitions has few that reach one read.
fn ones_in(set: &FixedBitSet, bits: Range<usize>) -> impl Iterator<Item = usize> {
    const WORD: usize = usize::BITS as usize;
    let words = (bits.start / WORD..bits.end.div_ceil(WORD)).filter(|&word| set.as_slice()[word] != 0);
    let candidates = words.flat_map(move |word| bits.start.max(word * WORD)..bits.end.min((word + 1) * WORD));
    candidates.filter(|&bit| set[bit])
}

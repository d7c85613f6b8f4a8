//! Looks backwards: the blocks from which a use can still be reached.
//!
//! Callers ask about one variable at a time, so this is a plain search of the reversed graph, which enters each
//! block once. Any instruction may throw, so no definition in a block shuts its exception edges.

use ducat_classfile::Label;
use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};
use smallvec::SmallVec;

use super::accesses::Definition;
use super::model::{Flow, Use};
use crate::indices::{BlockIndex, DefinitionIndex, LocationIndex, UseIndex, VariableIndex};

#[derive(Clone, Copy)]
struct Predecessor {
    block: BlockIndex,
    is_by_exception: bool,
}

pub struct Liveness<'f, 'a> {
    flow: &'f Flow<'a>,
    predecessors: IndexVec<BlockIndex, SmallVec<[Predecessor; 2]>>,
    /// For each variable: the blocks that read it before they define it.
    readers: IndexVec<VariableIndex, SmallVec<[BlockIndex; 4]>>,
}

impl<'f, 'a> Liveness<'f, 'a> {
    pub fn of(flow: &'f Flow<'a>) -> Self {
        let graph = &flow.graph;
        let mut predecessors = index_vec![SmallVec::new(); graph.blocks.len()];
        for (from, block) in graph.blocks.iter_enumerated().filter(|(_, block)| block.reachable) {
            for edge in flow.onward(block) {
                predecessors[graph.index_at(edge.to)]
                    .push(Predecessor { block: from, is_by_exception: false });
            }
            for start in graph.handler_starts(&flow.method, block) {
                predecessors[graph.index_at(start)].push(Predecessor { block: from, is_by_exception: true });
            }
        }
        let mut readers = index_vec![SmallVec::new(); flow.variables.len()];
        for read in flow.uses.iter().filter(|read| !is_defined_in_its_block(flow, read)) {
            readers[read.variable].push(graph.index_at(read.at));
        }
        Self { flow, predecessors, readers }
    }

    /// The blocks at whose start a variable's value may yet be read.
    pub fn of_variable(&self, variable: VariableIndex) -> FixedBitSet {
        self.leading_to(&self.readers[variable], Some(self.flow.variables[variable].location))
    }

    /// Whether any of these edges, each as its `from` and `to`, lies on a def-clear path from a definition to a use.
    pub fn any_between(&self, definition: DefinitionIndex, read: UseIndex, edges: &[(Label, Label)]) -> bool {
        let flow = self.flow;
        let graph = &flow.graph;
        let &Definition { at, location, .. } = &flow.definitions[definition];
        let read = flow.uses[read].at;
        let home = graph.block_at(at.unwrap_or(0));
        if at.is_some_and(|at| at < read && read < home.labels.end) {
            return false;
        }
        let before_use = self.leading_to(&[graph.index_at(read)], Some(location));
        let leads_to_use = |label| before_use.contains(graph.index_at(label).index());
        let mut seen = FixedBitSet::with_capacity(graph.blocks.len());
        let mut unvisited = vec![(home, at.map_or(0, |at| at + 1))];
        while let Some((block, start)) = unvisited.pop() {
            let mut successors = SmallVec::<[Label; 4]>::new();
            if !flow.defines(&(start..block.labels.end), location) {
                if edges.iter().any(|&(from, to)| from == block.last() && leads_to_use(to)) {
                    return true;
                }
                successors.extend(flow.onward(block).map(|edge| edge.to));
            }
            successors.extend(graph.handler_starts(&flow.method, block));
            for to in successors {
                if leads_to_use(to) && !seen.put(graph.index_at(to).index()) {
                    unvisited.push((graph.block_at(to), to));
                }
            }
        }
        false
    }

    /// The blocks from whose start one of `goals` can be reached with no definition of `location`.
    pub fn leading_to(&self, goals: &[BlockIndex], location: Option<LocationIndex>) -> FixedBitSet {
        let blocks = &self.flow.graph.blocks;
        let kills = |block: BlockIndex| {
            location.is_some_and(|location| self.flow.defines(&blocks[block].labels, location))
        };
        let mut found = FixedBitSet::with_capacity(blocks.len());
        let mut unvisited = goals.to_vec();
        while let Some(block) = unvisited.pop() {
            if found.put(block.index()) {
                continue;
            }
            for predecessor in &self.predecessors[block] {
                if predecessor.is_by_exception || !kills(predecessor.block) {
                    unvisited.push(predecessor.block);
                }
            }
        }
        found
    }
}

fn is_defined_in_its_block(flow: &Flow, read: &Use) -> bool {
    let [only] = read.reaching[..] else { return false };
    let before = flow.graph.block_at(read.at).labels.start..read.at;
    flow.definitions[only].at.is_some_and(|at| before.contains(&at))
}

//! Basic blocks and the edges between them. Calls and `try` boundaries do not end a block.

use std::ops::Range;

use ducat_classfile::Label;
use ducat_classfile::opcode::{JSR, RET};
use fixedbitset::FixedBitSet;

use crate::{Error, Method, Result};

const MAX_HANDLER_OVERLAPS: usize = 1_000_000;

/// An edge that no exception takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edge {
    pub from: Label,
    pub to: Label,
    /// False if it falls through. A test with an empty body has two edges to one place.
    pub jumps: bool,
}

#[derive(Debug)]
pub struct Block {
    pub labels: Range<Label>,
    pub reachable: bool,
    /// Whether one edge is the only way in, which is not so for the first block or a handler.
    pub has_one_way_in: bool,
    exits: Range<usize>,
}

impl Block {
    pub fn last(&self) -> Label {
        self.labels.end - 1
    }
}

#[derive(Debug)]
pub struct Graph {
    /// In code order.
    pub blocks: Vec<Block>,
    edges: Vec<Edge>,
    block_of: Vec<u16>,
    /// Where the set of handlers in force changes, and their positions in the exception table from there.
    protection: Vec<(Label, Vec<usize>)>,
}

impl Graph {
    pub(crate) fn of(method: &Method) -> Result<Self> {
        let instructions = method.instructions();
        if instructions.iter().any(|instruction| matches!(instruction.opcode, JSR | RET)) {
            return Err(Error::Subroutines);
        }
        let mut graph = Self {
            blocks: Vec::new(),
            edges: Vec::new(),
            block_of: Vec::with_capacity(instructions.len()),
            protection: protection(method)?,
        };
        let mut start = 0;
        for end in block_ends(method).ones().filter(|&end| end > 0) {
            graph.add_block(method, start..end);
            start = end;
        }
        graph.explore(method);
        Ok(graph)
    }

    fn add_block(&mut self, method: &Method, labels: Range<Label>) {
        let from = labels.end - 1;
        let last = &method.instructions()[from];
        let first_exit = self.edges.len();
        if last.falls_through() && labels.end < method.instructions().len() {
            self.edges.push(Edge { from, to: labels.end, jumps: false });
        }
        let mut targets: Vec<Label> = last.targets().collect();
        targets.sort_unstable();
        targets.dedup();
        self.edges.extend(targets.into_iter().map(|to| Edge { from, to, jumps: true }));
        self.block_of.resize(labels.end, self.blocks.len() as u16);
        let exits = first_exit..self.edges.len();
        self.blocks.push(Block { labels, reachable: false, has_one_way_in: false, exits });
    }

    fn explore(&mut self, method: &Method) {
        const MANY: u32 = 2;
        let mut ways_in = vec![0; self.blocks.len()];
        let mut arrivals = vec![(0, MANY)];
        while let Some((label, ways)) = arrivals.pop() {
            let index = self.index_at(label);
            ways_in[index] = MANY.min(ways_in[index] + ways);
            self.blocks[index].has_one_way_in = ways_in[index] == 1;
            if !std::mem::replace(&mut self.blocks[index].reachable, true) {
                let block = &self.blocks[index];
                arrivals.extend(self.exits(block).iter().map(|edge| (edge.to, 1)));
                arrivals.extend(self.handlers_of(block).map(|n| (method.code.handlers[n].target, MANY)));
            }
        }
    }

    pub fn index_at(&self, label: Label) -> usize {
        self.block_of[label].into()
    }

    pub fn block_at(&self, label: Label) -> &Block {
        &self.blocks[self.index_at(label)]
    }

    /// The fall-through edge first, then one edge for each distinct target in code order.
    pub fn exits(&self, block: &Block) -> &[Edge] {
        &self.edges[block.exits.clone()]
    }

    pub fn reachable_blocks(&self) -> impl Iterator<Item = &Block> {
        self.blocks.iter().filter(|block| block.reachable)
    }

    /// The handlers that cover an instruction, in the order in which the JVM tries them.
    pub fn handlers_at(&self, label: Label) -> &[usize] {
        &self.protection[self.protection_at(label)].1
    }

    /// The handlers that cover any part of a block, perhaps with repeats.
    pub(crate) fn handlers_of(&self, block: &Block) -> impl Iterator<Item = usize> {
        let spans = self.protection_at(block.labels.start)..=self.protection_at(block.last());
        self.protection[spans].iter().flat_map(|(_, handlers)| handlers).copied()
    }

    /// A number that is equal for neighbouring instructions under the same handlers.
    pub(crate) fn protection_at(&self, label: Label) -> usize {
        self.protection.partition_point(|&(start, _)| start <= label) - 1
    }
}

fn block_ends(method: &Method) -> FixedBitSet {
    let count = method.instructions().len();
    let mut ends = FixedBitSet::with_capacity(count + 1);
    ends.insert(count);
    ends.extend(method.code.handlers.iter().map(|handler| handler.target));
    for (label, instruction) in method.instructions().iter().enumerate() {
        if instruction.is_conditional_jump() || !instruction.falls_through() {
            ends.insert(label + 1);
            ends.extend(instruction.targets());
        }
    }
    ends
}

fn protection(method: &Method) -> Result<Vec<(Label, Vec<usize>)>> {
    let handlers = &method.code.handlers;
    let mut cuts: Vec<Label> = handlers.iter().flat_map(|it| [it.range.start, it.range.end]).collect();
    cuts.push(0);
    cuts.sort_unstable();
    cuts.dedup();
    let mut spans: Vec<_> = cuts.iter().map(|&start| (start, Vec::new())).collect();
    let mut overlaps = 0;
    for (index, handler) in handlers.iter().enumerate() {
        let span_at = |label| cuts.partition_point(|&cut| cut < label);
        let covered = &mut spans[span_at(handler.range.start)..span_at(handler.range.end)];
        overlaps += covered.len();
        if overlaps > MAX_HANDLER_OVERLAPS {
            return Err(Error::TooManyHandlers);
        }
        for (_, handlers) in covered.iter_mut() {
            handlers.push(index);
        }
    }
    Ok(spans)
}

//! Basic blocks and the edges between them. Calls and `try` boundaries do not end a block.

use std::ops::Range;

use ducat_classfile::opcode::{JSR, RET};
use ducat_classfile::{Code, Handler, Label};
use fixedbitset::FixedBitSet;
use index_vec::IndexVec;

use crate::edge::Edge;
use crate::indices::BlockIndex;
use crate::{Error, Method, Result};

const MAX_HANDLER_OVERLAPS: usize = 1_000_000;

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
    pub blocks: IndexVec<BlockIndex, Block>,
    edges: Vec<Edge>,
    block_of: Vec<BlockIndex>,
    /// The code in regions, in order. The first starts at 0.
    regions: Vec<Region>,
}

/// Neighbouring instructions that the same handlers cover.
#[derive(Debug)]
struct Region {
    start: Label,
    /// Positions in the exception table.
    handlers: Vec<usize>,
}

impl Graph {
    pub(crate) fn of(method: &Method) -> Result<Self> {
        Self::of_code(&method.code)
    }

    pub(crate) fn of_code(code: &Code) -> Result<Self> {
        let instructions = &code.instructions;
        if instructions.iter().any(|instruction| matches!(instruction.opcode, JSR | RET)) {
            return Err(Error::Subroutines);
        }
        let mut graph = Self {
            blocks: IndexVec::new(),
            edges: Vec::new(),
            block_of: Vec::with_capacity(instructions.len()),
            regions: regions(code)?,
        };
        let mut start = 0;
        for end in block_ends(code).ones().filter(|&end| end > 0) {
            graph.add_block(code, start..end);
            start = end;
        }
        graph.explore(code);
        Ok(graph)
    }

    fn add_block(&mut self, code: &Code, labels: Range<Label>) {
        let from = labels.end - 1;
        let last = &code.instructions[from];
        let first_exit = self.edges.len();
        if last.falls_through() && labels.end < code.instructions.len() {
            self.edges.push(Edge::fall_through(from));
        }
        self.edges.extend(Edge::jumps_of(from, last));
        self.block_of.resize(labels.end, self.blocks.next_idx());
        let exits = first_exit..self.edges.len();
        self.blocks.push(Block { labels, reachable: false, has_one_way_in: false, exits });
    }

    /// Marks the blocks that are reachable, and those that only one edge leads to.
    fn explore(&mut self, code: &Code) {
        enum Arrival {
            ByEdge,
            /// At the method's entry, or by an exception.
            Otherwise,
        }
        let mut arrivals = vec![(0, Arrival::Otherwise)];
        while let Some((label, arrival)) = arrivals.pop() {
            let index = self.index_at(label);
            let is_first = !self.blocks[index].reachable;
            self.blocks[index].reachable = true;
            self.blocks[index].has_one_way_in = is_first && matches!(arrival, Arrival::ByEdge);
            if is_first {
                let block = &self.blocks[index];
                arrivals.extend(self.exits(block).iter().map(|edge| (edge.to, Arrival::ByEdge)));
                let handlers = self.handlers_over(block).map(|position| code.handlers[position].target);
                arrivals.extend(handlers.map(|start| (start, Arrival::Otherwise)));
            }
        }
    }

    pub fn index_at(&self, label: Label) -> BlockIndex {
        self.block_of[label]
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

    pub(crate) fn reachable_edges(&self) -> impl Iterator<Item = Edge> {
        self.reachable_blocks().flat_map(|block| self.exits(block)).copied()
    }

    /// The positions in the exception table of the handlers that cover an instruction, in order.
    pub fn handlers_at(&self, label: Label) -> &[usize] {
        &self.regions[self.region_at(label)].handlers
    }

    /// The handlers that may catch what an instruction throws. None does after one that catches everything.
    pub(crate) fn catchers<'g>(
        &'g self,
        method: &'g Method,
        label: Label,
    ) -> impl Iterator<Item = &'g Handler> {
        let positions = self.handlers_at(label);
        let handler = |&position: &usize| &method.code.handlers[position];
        let catch_all = positions.iter().position(|position| method.catches_everything(handler(position)));
        positions[..catch_all.map_or(positions.len(), |last| last + 1)].iter().map(handler)
    }

    /// Where the handlers start that cover any part of a block, perhaps with repeats.
    pub(crate) fn handler_starts(&self, method: &Method, block: &Block) -> impl Iterator<Item = Label> {
        self.handlers_over(block).map(|position| method.code.handlers[position].target)
    }

    /// The positions in the exception table of the handlers that cover any part of a block, perhaps with repeats.
    pub(crate) fn handlers_over(&self, block: &Block) -> impl Iterator<Item = usize> {
        let regions = &self.regions[self.region_at(block.labels.start)..=self.region_at(block.last())];
        regions.iter().flat_map(|region| &region.handlers).copied()
    }

    /// A number that is equal for neighbouring instructions under the same handlers.
    pub(crate) fn region_at(&self, label: Label) -> usize {
        self.regions.partition_point(|region| region.start <= label) - 1
    }
}

fn block_ends(code: &Code) -> FixedBitSet {
    let count = code.instructions.len();
    let mut ends = FixedBitSet::with_capacity(count + 1);
    ends.insert(count);
    ends.extend(code.handlers.iter().map(|handler| handler.target));
    for (label, instruction) in code.instructions.iter().enumerate() {
        if instruction.ends_block() {
            ends.insert(label + 1);
            ends.extend(instruction.targets());
        }
    }
    ends
}

fn regions(code: &Code) -> Result<Vec<Region>> {
    let handlers = &code.handlers;
    let mut starts: Vec<Label> =
        handlers.iter().flat_map(|handler| [handler.range.start, handler.range.end]).collect();
    starts.push(0);
    starts.sort_unstable();
    starts.dedup();
    let mut regions: Vec<_> = starts.iter().map(|&start| Region { start, handlers: Vec::new() }).collect();
    let mut overlaps = 0;
    for (position, handler) in handlers.iter().enumerate() {
        let region_from = |label| starts.partition_point(|&start| start < label);
        let covered = &mut regions[region_from(handler.range.start)..region_from(handler.range.end)];
        overlaps += covered.len();
        if overlaps > MAX_HANDLER_OVERLAPS {
            return Err(Error::TooManyHandlers);
        }
        for region in covered {
            region.handlers.push(position);
        }
    }
    Ok(regions)
}

//! The paths through each block: to each of its edges, and from each instruction that throws to its handlers.

use ducat_classfile::Label;
use smallvec::SmallVec;

use crate::Flow;
use crate::flow::{Block, BlockIndex, Edge, Risk};

/// One path from the start of a block to the start of the next.
#[derive(Debug, Clone, Copy)]
pub(super) struct BlockPath {
    /// The instructions before this one complete.
    pub end: Label,
    /// `None` for an exception, and out of the method.
    pub edge: Option<Edge>,
    /// `None` out of the method.
    pub to: Option<BlockIndex>,
}

pub(super) fn through(flow: &Flow, block: &Block) -> SmallVec<[BlockPath; 2]> {
    let graph = &flow.graph;
    let end = block.labels.end;
    let mut paths = SmallVec::new();
    for edge in flow.onward(block) {
        paths.push(BlockPath { end, edge: Some(edge), to: Some(graph.index_at(edge.to)) });
    }
    if paths.is_empty() {
        paths.push(BlockPath { end, edge: None, to: None });
    }
    if !flow.method.code.handlers.is_empty() {
        for thrower in block.labels.clone().filter(|&at| flow.risks[at] == Risk::Throws) {
            for handler in graph.catchers(&flow.method, thrower) {
                paths.push(BlockPath { end: thrower, edge: None, to: Some(graph.index_at(handler.target)) });
            }
        }
    }
    paths
}

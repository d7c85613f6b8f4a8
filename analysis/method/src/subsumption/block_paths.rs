//! A method as some of its pairs see it: what happens to them on each way from one block to the next.

use ducat_classfile::Label;
use smallvec::SmallVec;

use crate::Flow;
use crate::flow::{Edge, Risk};

/// One way through a block.
#[derive(Debug, Clone, Copy)]
pub(super) struct Road {
    /// The instructions before this one complete.
    pub end: Label,
    /// `None` for an exception, and out of the method.
    pub edge: Option<Edge>,
    /// `None` out of the method.
    pub to: Option<usize>,
}

/// For each block.
pub(super) fn of(flow: &Flow) -> Vec<SmallVec<[Road; 2]>> {
    let graph = &flow.graph;
    let roads = graph.blocks.iter().map(|block| {
        let end = block.labels.end;
        let mut roads: SmallVec<[Road; 2]> = flow
            .onward(block)
            .map(|edge| Road { end, edge: Some(edge), to: Some(graph.index_at(edge.to)) })
            .collect();
        if roads.is_empty() {
            roads.push(Road { end, edge: None, to: None });
        }
        let has_handlers = !flow.method.code.handlers.is_empty();
        for end in block.labels.clone().filter(|&at| has_handlers && flow.risks[at] == Risk::Throws) {
            for handler in graph.handlers_at(end).iter().map(|&index| &flow.method.code.handlers[index]) {
                roads.push(Road { end, edge: None, to: Some(graph.index_at(handler.target)) });
                if flow.method.catches_everything(handler) {
                    break;
                }
            }
        }
        roads
    });
    roads.collect()
}

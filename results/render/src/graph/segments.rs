//! Picks the blocks that the source shows, and leads the edges through the others.

use std::collections::BTreeSet;
use std::ops::Range;

use ducat_classfile::Label;
use ducat_classfile::opcode::GOTO;
use ducat_method::Flow;
use ducat_method::flow::Block;

/// The nodes of one method. They are numbered in a row: its entry, its segments, and its exit if it has one.
pub(super) struct Segments<'f, 'a> {
    flow: &'f Flow<'a>,
    entry: usize,
    /// In code order.
    pub segments: Vec<Segment<'f>>,
    /// The node that all returns lead to.
    pub exit: Option<usize>,
}

/// A reachable block, or the part of one up to or after a call that the graph follows.
pub(super) struct Segment<'f> {
    pub block: &'f Block,
    /// Empty after a call that ends its block.
    pub labels: Range<Label>,
    /// The call that it ends with. The next segment is where that returns to.
    pub call: Option<Label>,
}

impl Segment<'_> {
    pub fn follows_call(&self) -> bool {
        self.labels.start > self.block.labels.start
    }
}

impl<'f, 'a> Segments<'f, 'a> {
    /// With `calls` to cut the blocks at, even none, the method is a part of a larger graph and has an exit.
    pub fn of(flow: &'f Flow<'a>, entry: usize, calls: Option<&BTreeSet<Label>>) -> Self {
        let is_in_source = |at| flow.is_own(at) && flow.method.instructions()[at].opcode != GOTO;
        let mut segments = Vec::new();
        for block in flow.graph.reachable_blocks() {
            let mut start = block.labels.start;
            for &call in calls.iter().flat_map(|calls| calls.range(block.labels.clone())) {
                segments.push(Segment { block, labels: start..call + 1, call: Some(call) });
                start = call + 1;
            }
            let rest = Segment { block, labels: start..block.labels.end, call: None };
            if rest.follows_call() || block.labels.clone().any(is_in_source) {
                segments.push(rest);
            }
        }
        let exit = if calls.is_some() { Some(entry + 1 + segments.len()) } else { None };
        Self { flow, entry, segments, exit }
    }

    /// The first nodes that control meets from these instructions on.
    pub fn nodes_from(&self, labels: impl IntoIterator<Item = Label>) -> BTreeSet<usize> {
        let mut nodes = BTreeSet::new();
        let mut seen = BTreeSet::new();
        let mut unvisited: Vec<_> = labels.into_iter().collect();
        while let Some(label) = unvisited.pop() {
            let block = self.flow.graph.block_at(label);
            if let Some(node) = self.first_node_of(block) {
                nodes.insert(node);
            } else if seen.insert(block.labels.start) {
                nodes.extend(self.exit_after(block));
                unvisited.extend(self.flow.onward(block).map(|edge| edge.to));
            }
        }
        nodes
    }

    /// The exit, if there is one and the block returns.
    pub fn exit_after(&self, block: &Block) -> Option<usize> {
        if self.flow.method.instructions()[block.last()].is_return() { self.exit } else { None }
    }

    /// `None` if the source does not show the block.
    fn first_node_of(&self, block: &Block) -> Option<usize> {
        let position =
            self.segments.partition_point(|segment| segment.block.labels.start < block.labels.start);
        if self.segments.get(position)?.block.labels == block.labels {
            Some(self.entry + 1 + position)
        } else {
            None
        }
    }
}

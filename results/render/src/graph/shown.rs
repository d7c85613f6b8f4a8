//! Picks the blocks that the source shows, and leads the edges through the others.

use std::collections::BTreeSet;
use std::ops::Range;

use ducat_classfile::Label;
use ducat_classfile::opcode::GOTO;
use ducat_method::Flow;
use ducat_method::flow::Block;

pub(super) struct Shown<'f, 'a> {
    flow: &'f Flow<'a>,
    /// The reachable blocks in code order, each cut after its calls. The node of each is its position here plus one.
    pub parts: Vec<Part<'f>>,
    /// The node that all returns lead to, if there is one.
    pub exit: Option<usize>,
}

pub(super) struct Part<'f> {
    pub block: &'f Block,
    /// Empty after a call that ends its block.
    pub labels: Range<Label>,
    /// The call that it ends with. The next part is where that returns to.
    pub call: Option<Label>,
}

impl<'f, 'a> Shown<'f, 'a> {
    /// With `calls`, even none, the method is a part of a larger graph and has an exit.
    pub fn of(flow: &'f Flow<'a>, calls: Option<&BTreeSet<Label>>) -> Self {
        let says_something = |at| flow.is_own(at) && flow.method.instructions()[at].opcode != GOTO;
        let mut parts = Vec::new();
        for block in flow.graph.reachable_blocks() {
            let mut start = block.labels.start;
            for &call in calls.iter().flat_map(|calls| calls.range(block.labels.clone())) {
                parts.push(Part { block, labels: start..call + 1, call: Some(call) });
                start = call + 1;
            }
            if start > block.labels.start || block.labels.clone().any(says_something) {
                parts.push(Part { block, labels: start..block.labels.end, call: None });
            }
        }
        Self { flow, exit: calls.map(|_| parts.len() + 1), parts }
    }

    /// The first nodes that control meets from these instructions on.
    pub fn nodes_from(&self, labels: impl IntoIterator<Item = Label>) -> BTreeSet<usize> {
        let mut nodes = BTreeSet::new();
        let mut seen = BTreeSet::new();
        let mut unvisited: Vec<_> = labels.into_iter().collect();
        while let Some(block) = unvisited.pop().map(|label| self.flow.graph.block_at(label)) {
            let position = self.parts.partition_point(|part| part.block.labels.start < block.labels.start);
            if self.parts.get(position).is_some_and(|part| part.block.labels == block.labels) {
                nodes.insert(position + 1);
            } else if seen.insert(block.labels.start) {
                nodes.extend(self.exit_after(block));
                unvisited.extend(self.flow.onward(block).map(|it| it.to));
            }
        }
        nodes
    }

    pub fn exit_after(&self, block: &Block) -> Option<usize> {
        self.exit.filter(|_| self.flow.method.instructions()[block.last()].is_return())
    }
}

//! Picks the blocks that the source shows, and leads the edges through the others.

use std::collections::BTreeSet;

use ducat_analysis::Flow;
use ducat_analysis::flow::Block;
use ducat_classfile::Label;
use ducat_classfile::opcode::GOTO;

pub(super) struct Shown<'f, 'a> {
    flow: &'f Flow<'a>,
    /// In code order. The node of each is its position here plus one.
    pub blocks: Vec<&'f Block>,
}

impl<'f, 'a> Shown<'f, 'a> {
    pub fn of(flow: &'f Flow<'a>) -> Self {
        let says_something = |at| flow.is_own(at) && flow.method.instructions()[at].opcode != GOTO;
        let blocks = flow.graph.reachable_blocks().filter(|block| block.labels.clone().any(says_something));
        Self { flow, blocks: blocks.collect() }
    }

    /// The first nodes that control meets from these instructions on.
    pub fn nodes_from(&self, labels: impl IntoIterator<Item = Label>) -> BTreeSet<usize> {
        let (mut nodes, mut seen) = (BTreeSet::new(), BTreeSet::new());
        let mut unvisited: Vec<_> = labels.into_iter().collect();
        while let Some(block) = unvisited.pop().map(|label| self.flow.graph.block_at(label)) {
            match self.blocks.binary_search_by_key(&block.labels.start, |it| it.labels.start) {
                Ok(position) => drop(nodes.insert(position + 1)),
                Err(_) if seen.insert(block.labels.start) => {
                    unvisited.extend(self.flow.onward(block).map(|it| it.to))
                }
                Err(_) => {}
            }
        }
        nodes
    }
}

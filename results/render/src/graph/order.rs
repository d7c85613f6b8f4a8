//! Numbers the nodes of a joined graph so that few edges go back, which is what the layout goes by.
//!
//! This is Kahn's topological sort, without the edges that go round a loop. Recursion and a second call of one method
//! still make cycles. When no node is ready, one that has a numbered predecessor goes next all the same: if possible
//! a method's entry, which then does not wait for its later callers.

use std::collections::BTreeSet;

use super::{EdgeKind, Graph, NodeKind};

/// A node that has a numbered predecessor. The least goes first when none is ready.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Waiting {
    patience: u8,
    /// The number of that predecessor.
    since: usize,
    node: usize,
}

impl Graph<'_> {
    pub(super) fn in_order(mut self) -> Self {
        let numbers = self.numbers();
        let mut numbered: Vec<_> = numbers.iter().zip(self.nodes).collect();
        numbered.sort_by_key(|&(number, _)| number);
        self.nodes = numbered.into_iter().map(|(_, node)| node).collect();
        for edge in &mut self.edges {
            edge.from = numbers[edge.from];
            edge.to = numbers[edge.to];
        }
        self
    }

    /// The new number of each node.
    fn numbers(&self) -> Vec<usize> {
        let count = self.nodes.len();
        let successors = self.forward_successors();
        let mut unnumbered_predecessors = vec![0; count];
        for &next in successors.iter().flatten() {
            unnumbered_predecessors[next] += 1;
        }
        let mut numbers = vec![None; count];
        let mut next_number = 0;
        let mut ready = vec![0];
        let mut waiting = BTreeSet::<Waiting>::new();
        let mut unreached = 0..count;
        while let Some(node) =
            ready.pop().or_else(|| waiting.pop_first().map(|first| first.node)).or_else(|| unreached.next())
        {
            if numbers[node].is_some() {
                continue;
            }
            for &next in successors[node].iter().rev() {
                unnumbered_predecessors[next] -= 1;
                if unnumbered_predecessors[next] == 0 {
                    ready.push(next);
                }
                waiting.insert(Waiting {
                    patience: patience(self.nodes[next].kind),
                    since: next_number,
                    node: next,
                });
            }
            numbers[node] = Some(next_number);
            next_number += 1;
        }
        numbers.into_iter().flatten().collect()
    }

    /// For each node, those that should come after it.
    fn forward_successors(&self) -> Vec<Vec<usize>> {
        let mut successors = vec![Vec::new(); self.nodes.len()];
        for edge in &self.edges {
            // What follows a call also waits for that call, and not only for the callee's exit.
            if edge.kind == EdgeKind::Return && self.nodes[edge.to].method.is_some() {
                successors[edge.to - 1].push(edge.to);
            }
            if edge.from < edge.to || matches!(edge.kind, EdgeKind::Call | EdgeKind::Return) {
                successors[edge.from].push(edge.to);
            }
        }
        successors
    }
}

fn patience(kind: NodeKind) -> u8 {
    match kind {
        NodeKind::Entry | NodeKind::Method => 0,
        NodeKind::Block | NodeKind::Exit => 1,
        NodeKind::Frame(_) => 2,
    }
}

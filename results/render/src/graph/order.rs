//! Numbers the nodes of a joined graph so that few edges go back, which is what the layout goes by.

use std::collections::BTreeSet;

use super::{Graph, LinkKind, Role};

impl Graph<'_> {
    pub(super) fn in_order(mut self) -> Self {
        let numbers = self.numbers();
        let mut numbered: Vec<_> = numbers.iter().zip(self.nodes).collect();
        numbered.sort_by_key(|&(number, _)| number);
        self.nodes = numbered.into_iter().map(|(_, node)| node).collect();
        for link in &mut self.links {
            (link.from, link.to) = (numbers[link.from], numbers[link.to]);
        }
        self
    }

    /// A topological order, without the edges that go round a loop. Recursion and a second call of one method still
    /// make cycles: there a method's entry does not wait for its later callers.
    fn numbers(&self) -> Vec<usize> {
        let count = self.nodes.len();
        let mut onward = vec![Vec::new(); count];
        let mut waiting = vec![0; count];
        for link in self
            .links
            .iter()
            .filter(|it| it.from < it.to || matches!(it.kind, LinkKind::Call | LinkKind::Return))
        {
            // What follows a call also waits for that call, and not only for the callee's exit.
            let call =
                (link.kind == LinkKind::Return && self.nodes[link.to].method.is_some()).then(|| link.to - 1);
            for from in call.into_iter().chain([link.from]) {
                onward[from].push(link.to);
                waiting[link.to] += 1;
            }
        }
        let mut numbers = vec![usize::MAX; count];
        let mut ready = vec![0];
        let mut touched = BTreeSet::new();
        let mut rest = 0..count;
        for number in 0..count {
            let early = std::iter::from_fn(|| touched.pop_first().map(|(_, _, node)| node));
            let mut candidates = std::iter::from_fn(|| ready.pop()).chain(early).chain(&mut rest);
            let Some(node) = candidates.find(|&it| numbers[it] == usize::MAX) else { break };
            numbers[node] = number;
            for &next in onward[node].iter().rev() {
                waiting[next] -= 1;
                ready.extend((waiting[next] == 0).then_some(next));
                let patience = match self.nodes[next].role {
                    Role::Entry | Role::Method => 0,
                    Role::Block | Role::Exit => 1,
                    Role::Frame(_) => 2,
                };
                touched.insert((patience, number, next));
            }
        }
        numbers
    }
}

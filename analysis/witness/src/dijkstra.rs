//! Dijkstra's shortest-path algorithm, with a stated rule for ties.
//!
//! Most pairs have several cheapest paths, and reports must show the same one each time. So nodes of equal cost are
//! settled in the order that [`Ties`] gives, and a node keeps the first of its cheapest paths. The `pathfinding` crate
//! leaves that order to its heap, and does not tell which of two parallel edges a path takes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::cost::Cost;

/// Which of several nodes of equal cost is settled first.
#[derive(Clone, Copy)]
pub(crate) enum Ties {
    /// The least by `Ord`, which is the earliest in the code.
    LeastNode,
    /// The one whose path was found first.
    FirstFound,
}

/// A search in progress. The caller takes a node from [`Self::settle`] and calls [`Self::relax`] for each of its
/// edges. `P` is whatever the caller keeps of the path to a node.
pub(crate) struct Dijkstra<N, P> {
    ties: Ties,
    cheapest: FxHashMap<N, Cheapest<P>>,
    queue: BinaryHeap<Reverse<Queued<N>>>,
    paths_found: usize,
}

struct Cheapest<P> {
    cost: Cost,
    path: P,
}

/// The queue compares these field by field.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Queued<N> {
    cost: Cost,
    /// Always 0 under [`Ties::LeastNode`].
    sequence_number: usize,
    node: N,
}

impl<N: Copy + Ord + Hash, P> Dijkstra<N, P> {
    pub fn new(ties: Ties) -> Self {
        Self { ties, cheapest: FxHashMap::default(), queue: BinaryHeap::new(), paths_found: 0 }
    }

    /// Offers a path to a node, with its whole cost. It is kept only if it is cheaper than all before it.
    pub fn relax(&mut self, node: N, cost: Cost, path: P) {
        match self.cheapest.entry(node) {
            Entry::Occupied(known) if known.get().cost <= cost => return,
            entry => entry.insert_entry(Cheapest { cost, path }),
        };
        self.paths_found += 1;
        let sequence_number = match self.ties {
            Ties::LeastNode => 0,
            Ties::FirstFound => self.paths_found,
        };
        self.queue.push(Reverse(Queued { cost, sequence_number, node }));
    }

    /// The cheapest node that is not yet settled, with its cost and path. No later path to it can be cheaper.
    pub fn settle(&mut self) -> Option<(N, Cost, &P)> {
        loop {
            let Reverse(Queued { cost, node, .. }) = self.queue.pop()?;
            // A node stays in the queue at its old cost when a cheaper path to it is found.
            let cheapest = &self.cheapest[&node];
            if cheapest.cost == cost {
                return Some((node, cost, &cheapest.path));
            }
        }
    }
}

/// An edge out of a node. `label` tells the caller which edge it is.
pub(crate) struct Successor<N, L> {
    pub node: N,
    pub label: L,
    pub cost: Cost,
}

/// An edge of a path.
#[derive(Clone, Copy)]
pub(crate) struct PathEdge<N, L> {
    pub from: N,
    pub label: L,
}

/// The cheapest path from any of some starts to each node that they lead to. Ties go to the least node.
pub(crate) struct ShortestPaths<N, L> {
    /// The last edge of the path to each node. A start has none.
    last_edges: FxHashMap<N, Cheapest<Option<PathEdge<N, L>>>>,
}

impl<N: Copy + Ord + Hash, L: Copy> ShortestPaths<N, L> {
    /// `add_successors` is called once for each node that is reached, and adds that node's edges to the list.
    pub fn search(
        starts: impl IntoIterator<Item = N>,
        mut add_successors: impl FnMut(N, &mut Vec<Successor<N, L>>),
    ) -> Self {
        let mut search = Dijkstra::new(Ties::LeastNode);
        for start in starts {
            search.relax(start, Cost::ZERO, None);
        }
        let mut successors = Vec::new();
        while let Some((from, cost, _)) = search.settle() {
            add_successors(from, &mut successors);
            for next in successors.drain(..) {
                search.relax(next.node, cost + next.cost, Some(PathEdge { from, label: next.label }));
            }
        }
        Self { last_edges: search.cheapest }
    }

    /// The cost of the cheapest path to a node, if there is any path.
    pub fn cost(&self, node: N) -> Option<Cost> {
        Some(self.last_edges.get(&node)?.cost)
    }

    /// The edges of the cheapest path to a node, from its start on.
    pub fn edges_to(&self, goal: N) -> Vec<PathEdge<N, L>> {
        let edge_into = |node: N| self.last_edges.get(&node)?.path;
        let mut edges: Vec<_> = std::iter::successors(edge_into(goal), |edge| edge_into(edge.from)).collect();
        edges.reverse();
        edges
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Edges are written as `ab2`: from `a` to `b` at a cost of 2. Any further text tells parallel edges apart.
    fn path(edges: &'static str, starts: &str, goal: char) -> Option<String> {
        let paths = ShortestPaths::search(starts.chars(), |from, successors| {
            for edge in edges.split(' ').filter(|edge| edge.starts_with(from)) {
                let cost = Cost::DECISION * edge[2..3].parse().unwrap();
                successors.push(Successor { node: edge.as_bytes()[1].into(), label: edge, cost });
            }
        });
        paths.cost(goal)?;
        Some(paths.edges_to(goal).iter().map(|edge| edge.label).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn finds_the_cheapest_path_and_breaks_ties_by_the_least_node() {
        for (edges, starts, goal, expected) in [
            ("ad5 ab1 bc1 cd1", "a", 'd', Some("ab1 bc1 cd1")),
            ("ac1 ab1 cd1 bd1", "a", 'd', Some("ab1 bd1")),
            ("ab1x ab1y", "a", 'b', Some("ab1x")),
            ("ac2 bc1", "ab", 'c', Some("bc1")),
            ("ab0 ba0", "a", 'a', Some("")),
            ("ba1", "a", 'b', None),
        ] {
            assert_eq!(path(edges, starts, goal).as_deref(), expected, "{edges}");
        }
    }

    #[test]
    fn each_node_is_settled_once_and_in_the_order_for_ties() {
        for (ties, expected) in [(Ties::LeastNode, "abc"), (Ties::FirstFound, "cab")] {
            let mut search = Dijkstra::new(ties);
            for (node, cost) in [('b', 2), ('c', 1), ('a', 1), ('b', 1), ('c', 1)] {
                search.relax(node, Cost::DECISION * cost, ());
            }
            let order: String = std::iter::from_fn(|| search.settle().map(|(node, ..)| node)).collect();
            assert_eq!(order, expected);
        }
    }
}

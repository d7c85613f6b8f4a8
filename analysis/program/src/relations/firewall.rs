//! The class firewall: the classes that a change can affect.

use std::collections::{BTreeMap, VecDeque};

use petgraph::graph::NodeIndex;
use petgraph::visit::{Dfs, Walker};

use super::diagram::{ClassIndex, Diagram, Edge, class_graph};

impl Diagram {
    /// Each class that depends on one of `changed`, with a shortest chain of edges from it to such a one. The changed
    /// ones are among them, with no edge.
    pub fn firewall(&self, changed: &[ClassIndex]) -> BTreeMap<ClassIndex, Vec<&Edge>> {
        let mut incoming = vec![Vec::new(); self.classes.len()];
        for edge in self.plain_edges().map(Edge::representative) {
            incoming[edge.to].push(edge);
        }
        // A breadth-first search against the edges, so that the first chain to reach a class is a shortest.
        let mut chains: BTreeMap<_, Vec<&Edge>> = changed.iter().map(|&class| (class, Vec::new())).collect();
        let mut unvisited: VecDeque<_> = chains.keys().copied().collect();
        while let Some(class) = unvisited.pop_front() {
            for &edge in &incoming[class] {
                if !chains.contains_key(&edge.from) {
                    let mut chain = vec![edge];
                    chain.extend(&chains[&class]);
                    chains.insert(edge.from, chain);
                    unvisited.push_back(edge.from);
                }
            }
        }
        chains
    }

    /// The number of classes in the firewall of one class, on average.
    pub fn mean_firewall(&self) -> f64 {
        let count = self.classes.len();
        let mut dependents = class_graph(count, self.plain_edges().map(|edges| &edges[0]));
        dependents.reverse();
        let size = |changed| Dfs::new(&dependents, NodeIndex::new(changed)).iter(&dependents).count();
        (0..count).map(size).sum::<usize>() as f64 / count.max(1) as f64
    }
}

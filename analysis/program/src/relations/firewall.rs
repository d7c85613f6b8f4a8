//! The classes that a change can affect.

use std::collections::{BTreeMap, VecDeque};

use super::{ClassIndex, Diagram, Edge};

impl Diagram {
    /// Each class that depends on one of `changed`, with a shortest chain of edges from it to such a one. The changed
    /// ones are among them, with no edge.
    pub fn firewall(&self, changed: &[ClassIndex]) -> BTreeMap<ClassIndex, Vec<&Edge>> {
        let mut incoming = vec![Vec::new(); self.classes.len()];
        for edge in self.plain_edges().map(Edge::representative) {
            incoming[edge.to].push(edge);
        }
        let mut chains: BTreeMap<_, Vec<&Edge>> = changed.iter().map(|&class| (class, Vec::new())).collect();
        let mut unvisited: VecDeque<_> = chains.keys().copied().collect();
        while let Some(class) = unvisited.pop_front() {
            for &edge in &incoming[class] {
                if !chains.contains_key(&edge.from) {
                    chains.insert(edge.from, [&[edge], &chains[&class][..]].concat());
                    unvisited.push_back(edge.from);
                }
            }
        }
        chains
    }

    /// The number of classes in the firewall of one class, on average.
    pub fn mean_firewall(&self) -> f64 {
        let mut users = vec![Vec::new(); self.classes.len()];
        for edges in self.plain_edges() {
            users[edges[0].to].push(edges[0].from);
        }
        let size = |changed: ClassIndex| {
            let mut found = fixedbitset::FixedBitSet::with_capacity(users.len());
            let mut unvisited = vec![changed];
            found.insert(changed);
            while let Some(class) = unvisited.pop() {
                unvisited.extend(users[class].iter().filter(|&&user| !found.put(user)));
            }
            found.count_ones(..)
        };
        (0..users.len()).map(size).sum::<usize>() as f64 / users.len().max(1) as f64
    }
}

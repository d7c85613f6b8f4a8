//! Dijkstra's search over blocks, from the copies of one definition up to the writes that kill it.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::ops::Range;

use ducat_classfile::Label;

use super::Step;
use super::roads::{Road, Roads};

/// The instructions of one block that run while the value lives, and the cheapest way there.
struct Stretch {
    labels: Range<Label>,
    cost: u64,
    /// The stretch before it, unless the search starts here.
    via: Option<(usize, Road)>,
}

pub(crate) struct Search {
    /// One for each block that is entered at its top, then one for each start.
    stretches: Vec<Option<Stretch>>,
    /// The writes that end the value's life.
    pub kills: BTreeSet<Label>,
}

impl Search {
    /// Follows the value of `location` from the instructions at `starts`. With no location, nothing kills.
    pub fn from(roads: &Roads, starts: &[Label], location: Option<usize>) -> Self {
        let flow = roads.flow;
        let graph = &roads.flow.graph;
        let mut search =
            Self { stretches: graph.blocks.iter().map(|_| None).collect(), kills: BTreeSet::new() };
        let mut queue = BinaryHeap::new();
        for &start in starts {
            // A write that ends its block leaves nothing of that block to run.
            let labels = start..graph.block_at(start.saturating_sub(1)).labels.end;
            queue.push(Reverse((0, search.stretches.len())));
            search.stretches.push(Some(Stretch { labels, cost: 0, via: None }));
        }
        while let Some(Reverse((cost, index))) = queue.pop() {
            let Some(stretch) = search.stretches[index].as_mut().filter(|it| it.cost == cost) else {
                continue;
            };
            let block = graph.block_at(stretch.labels.end - 1);
            let kill = flow.definitions_in(&stretch.labels).iter().find(|it| Some(it.location) == location);
            if let Some(at) = kill.and_then(|kill| kill.at) {
                stretch.labels.end = at + 1;
                search.kills.insert(at);
            }
            let onward = roads.after(block).filter(|_| kill.is_none());
            for (road, to, toll) in onward.chain(roads.out_of(stretch.labels.clone())) {
                let next = graph.index_at(to);
                let cost = cost + toll;
                if search.stretches[next].as_ref().is_none_or(|known| cost < known.cost) {
                    let labels = graph.blocks[next].labels.clone();
                    search.stretches[next] = Some(Stretch { labels, cost, via: Some((index, road)) });
                    queue.push(Reverse((cost, next)));
                }
            }
        }
        search
    }

    /// The cheapest way to any of `goals`.
    pub fn steps_to(&self, roads: &Roads, goals: &[Label]) -> Option<Vec<Step>> {
        let graph = &roads.flow.graph;
        let arrivals = goals.iter().flat_map(|&goal| {
            let candidates = (graph.blocks.len()..self.stretches.len()).chain([graph.index_at(goal)]);
            let stretches = candidates.filter_map(|index| self.stretches[index].as_ref());
            stretches.filter(move |it| it.labels.contains(&goal))
        });
        let last = arrivals.min_by_key(|stretch| stretch.cost)?;
        let back = std::iter::successors(last.via, |&(before, _)| self.stretches[before].as_ref()?.via);
        let mut way: Vec<_> = back.filter_map(|(_, road)| roads.step(road)).collect();
        way.reverse();
        Some(way)
    }
}

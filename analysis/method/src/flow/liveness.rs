//! Looks backwards: the blocks from which a use can still be reached.

use ducat_classfile::Label;
use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

use super::{Definition, Flow};

#[derive(Clone, Copy)]
struct WayIn {
    from: usize,
    is_exception: bool,
}

pub struct Liveness<'f, 'a> {
    flow: &'f Flow<'a>,
    ways_in: Vec<SmallVec<[WayIn; 2]>>,
    /// For each variable: the blocks that read it before they define it.
    readers: Vec<SmallVec<[usize; 4]>>,
}

impl<'f, 'a> Liveness<'f, 'a> {
    pub fn of(flow: &'f Flow<'a>) -> Self {
        let graph = &flow.graph;
        let mut ways_in = vec![SmallVec::new(); graph.blocks.len()];
        for (from, block) in graph.blocks.iter().enumerate().filter(|(_, block)| block.reachable) {
            let handlers = graph.handlers_of(block).map(|it| (flow.method.code.handlers[it].target, true));
            for (to, is_exception) in flow.onward(block).map(|edge| (edge.to, false)).chain(handlers) {
                ways_in[graph.index_at(to)].push(WayIn { from, is_exception });
            }
        }
        let mut readers = vec![SmallVec::new(); flow.variables.len()];
        for read in &flow.uses {
            let before = graph.block_at(read.at).labels.start..read.at;
            let is_before = |&it: &usize| flow.definitions[it].at.is_some_and(|at| before.contains(&at));
            if !matches!(read.reaching.as_slice(), [only] if is_before(only)) {
                readers[read.variable].push(graph.index_at(read.at));
            }
        }
        Self { flow, ways_in, readers }
    }

    /// The blocks at whose start a variable's value may yet be read.
    pub fn of_variable(&self, variable: usize) -> FixedBitSet {
        self.leading_to(&self.readers[variable], Some(self.flow.variables[variable].location))
    }

    /// Whether any of these edges lies on a def-clear way from a definition to a use.
    pub fn any_between(&self, definition: usize, read: usize, edges: &[(Label, Label)]) -> bool {
        let flow = self.flow;
        let graph = &self.flow.graph;
        let &Definition { at, location, .. } = &flow.definitions[definition];
        let read = flow.uses[read].at;
        let home = graph.block_at(at.unwrap_or(0));
        if at.is_some_and(|at| (at..home.labels.end).contains(&read) && at != read) {
            return false;
        }
        let before_use = self.leading_to(&[graph.index_at(read)], Some(location));
        let mut seen = FixedBitSet::with_capacity(graph.blocks.len());
        let mut unvisited = vec![(home, at.map_or(0, |at| at + 1))];
        while let Some((block, start)) = unvisited.pop() {
            let goes_on = !flow.defines(&(start..block.labels.end), location);
            let exits = flow.onward(block).filter(|_| goes_on);
            if edges
                .iter()
                .any(|&(from, to)| goes_on && from == block.last() && before_use[graph.index_at(to)])
            {
                return true;
            }
            let handlers = graph.handlers_of(block).map(|it| flow.method.code.handlers[it].target);
            for to in exits.map(|edge| edge.to).chain(handlers) {
                if before_use[graph.index_at(to)] && !seen.put(graph.index_at(to)) {
                    unvisited.push((graph.block_at(to), to));
                }
            }
        }
        false
    }

    /// The blocks from whose start one of `goals` can be reached with no definition of `location`.
    pub fn leading_to(&self, goals: &[usize], location: Option<usize>) -> FixedBitSet {
        let blocks = &self.flow.graph.blocks;
        let mut found = FixedBitSet::with_capacity(blocks.len());
        let mut unvisited = goals.to_vec();
        while let Some(block) = unvisited.pop() {
            if !found.put(block) {
                let is_clear = |way: &&WayIn| {
                    way.is_exception
                        || location.is_none_or(|it| !self.flow.defines(&blocks[way.from].labels, it))
                };
                unvisited.extend(self.ways_in[block].iter().filter(is_clear).map(|way| way.from));
            }
        }
        found
    }
}

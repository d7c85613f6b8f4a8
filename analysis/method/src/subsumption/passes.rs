//! The two data-flow analyses of subsumption. Both find what holds on *every* path, so their join is intersection.

use std::convert::Infallible;

use ducat_classfile::dataflow::{Analysis, Order, Solver};
use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};
use smallvec::SmallVec;

use super::block_paths::BlockPath;
use super::events::{Future, PairEvents, Past};
use crate::Flow;
use crate::flow::{BlockIndex, LocationIndex};

type PathsByBlock = IndexVec<BlockIndex, SmallVec<[BlockPath; 2]>>;

/// A method as one group of up to 128 of its pairs sees it.
#[derive(Clone, Copy)]
pub(super) struct Group<'g, 'a> {
    pub flow: &'g Flow<'a>,

    pub paths: &'g PathsByBlock,
    pub events: &'g PairEvents,
}

/// Keeps an analysis to the def-clear paths of a location, and to the blocks at whose start its variable is live.
#[derive(Clone, Copy)]
pub(super) struct DefClear<'d> {
    pub location: LocationIndex,
    pub live: &'d FixedBitSet,
}

impl Group<'_, '_> {
    /// What holds at the start of each block, on all paths from these blocks.
    pub fn pasts(
        self,
        starts: impl IntoIterator<Item = (BlockIndex, Past)>,
        within: Option<DefClear>,
    ) -> Solver<Past> {
        let mut analysis = Pasts { group: self, within };
        let mut solver = Solver::new(self.paths.len(), Order::LowestFirst);
        for (block, past) in starts {
            analysis.send(&mut solver, block, past);
        }
        let Ok(()) = solver.solve(&mut analysis);
        solver
    }

    /// What holds on all paths from the start of each block to the method's end. One that leads to none has no state.
    pub fn futures(self) -> Solver<Future> {
        let mut analysis = Futures { group: self, arrivals: &Self::arrivals(self.paths) };
        let mut solver = Solver::new(self.paths.len(), Order::BackwardSweeps);
        for (block, paths) in self.paths.iter_enumerated() {
            for &path in paths.iter().filter(|path| path.to.is_none()) {
                analysis.send_back(&mut solver, block, path, Future::default());
            }
        }
        let Ok(()) = solver.solve(&mut analysis);
        solver
    }

    fn arrivals(paths: &PathsByBlock) -> IndexVec<BlockIndex, Arrivals> {
        let mut arrivals = index_vec![Arrivals::new(); paths.len()];
        for (from, paths) in paths.iter_enumerated() {
            for &path in paths {
                if let Some(to) = path.to {
                    arrivals[to].push((from, path));
                }
            }
        }
        arrivals
    }
}

struct Pasts<'g, 'a, 'd> {
    group: Group<'g, 'a>,
    within: Option<DefClear<'d>>,
}

impl Pasts<'_, '_, '_> {
    fn send(&mut self, solver: &mut Solver<Past>, to: BlockIndex, past: Past) {
        if self.within.is_none_or(|within| within.live.contains(to.index())) {
            solver.send(self, to.index(), &past);
        }
    }
}

impl Analysis for Pasts<'_, '_, '_> {
    type State = Past;
    type Stop = Infallible;

    fn transfer(
        &mut self,
        node: usize,
        past: &mut Past,
        solver: &mut Solver<Past>,
    ) -> Result<(), Infallible> {
        let Group { flow, paths, events } = self.group;
        let start = flow.graph.blocks[node].labels.start;
        for &path in &paths[node] {
            let is_killed =
                self.within.is_some_and(|within| flow.defines(&(start..path.end), within.location));
            if let Some(to) = path.to
                && !is_killed
            {
                self.send(solver, to, events.forward(*past, start, path));
            }
        }
        Ok(())
    }

    fn join(&mut self, known: &mut Past, &arriving: &Past) -> bool {
        let before = *known;
        *known = before.and(arriving);
        *known != before
    }
}

/// The paths that lead to a block, each with the block that it goes through.
type Arrivals = SmallVec<[(BlockIndex, BlockPath); 2]>;

struct Futures<'g, 'a, 'r> {
    group: Group<'g, 'a>,
    arrivals: &'r IndexVec<BlockIndex, Arrivals>,
}

impl Futures<'_, '_, '_> {
    fn send_back(&mut self, solver: &mut Solver<Future>, block: BlockIndex, path: BlockPath, after: Future) {
        let start = self.group.flow.graph.blocks[block].labels.start;
        let before = self.group.events.backward(after, start, path);
        solver.send(self, block.index(), &before);
    }
}

impl Analysis for Futures<'_, '_, '_> {
    type State = Future;
    type Stop = Infallible;

    fn transfer(
        &mut self,
        node: usize,
        future: &mut Future,
        solver: &mut Solver<Future>,
    ) -> Result<(), Infallible> {
        for &(block, path) in &self.arrivals[node] {
            self.send_back(solver, block, path, *future);
        }
        Ok(())
    }

    fn join(&mut self, known: &mut Future, &arriving: &Future) -> bool {
        let before = *known;
        *known = before.and(arriving);
        *known != before
    }
}

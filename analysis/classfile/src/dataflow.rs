//! The data-flow engine: it passes states along the edges of a graph until none changes.
//!
//! It knows nothing of bytecode. The nodes are numbers, such as those of blocks, and an [`Analysis`] says what each
//! does to a state and where the result goes: to its successors in a forward analysis, to its predecessors in a
//! backward one. The [`Solver`] keeps one state for each node, the join of all that has been sent there. A node
//! to which nothing is sent has no state and is never visited, so no analysis needs a bottom element.
//!
//! # Convergence
//!
//! A node is visited again only when [`Analysis::join`] reports a change. So the solver ends if a state can change
//! only finitely often, which holds if `join` only moves up a lattice of finite height. An analysis whose
//! lattice is too high, such as that of integer ranges, must jump ahead in [`Analysis::widen`].
//!
//! If [`Analysis::transfer`] is also monotone, the result is the least fixpoint, whatever the [`Order`]. A node's
//! last visit has its final state, so an analysis may note its findings during the visits and keep the last.

use std::borrow::Cow;

use fixedbitset::FixedBitSet;

pub trait Analysis: Sized {
    type State: Clone;

    /// Why the analysis may end early. One that cannot has [`std::convert::Infallible`].
    type Stop;

    /// Takes a state through a node, and [sends](Solver::send) the results on. It may use `state` up.
    fn transfer(
        &mut self,
        node: usize,
        state: &mut Self::State,
        solver: &mut Solver<Self::State>,
    ) -> Result<(), Self::Stop>;

    /// Makes `known` allow for `arriving` too, and tells whether that changed it.
    fn join(&mut self, known: &mut Self::State, arriving: &Self::State) -> bool;

    /// Takes the place of `join` on an edge against the order of the nodes, of which every loop has one.
    fn widen(&mut self, known: &mut Self::State, arriving: &Self::State) -> bool {
        self.join(known, arriving)
    }
}

/// Which of the waiting nodes is visited next. Compilers lay code out close to reverse postorder, so the
/// numbers of the nodes serve as that.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// The lowest, so that a loop settles before the code after it is visited.
    LowestFirst,
    /// The next higher, and after the last the lowest. A loop with many back edges takes fewer visits this way.
    ForwardSweeps,
    /// The next lower, and after the first the highest. It suits a backward analysis.
    BackwardSweeps,
}

/// The states of a graph's nodes, and the nodes whose state has changed since their last visit.
pub struct Solver<State> {
    /// For each node, one more than its position in `states`, or 0. A run that reaches few nodes stays cheap.
    positions: Vec<u32>,
    states: Vec<State>,
    waiting: WorkList,
    visiting: Option<usize>,
}

impl<State: Clone> Solver<State> {
    pub fn new(node_count: usize, order: Order) -> Self {
        Self {
            positions: vec![0; node_count],
            states: Vec::new(),
            waiting: WorkList { order, ranks: FixedBitSet::with_capacity(node_count), cursor: 0 },
            visiting: None,
        }
    }

    /// Joins a state into that of a node. Before [`Self::solve`], this says where the analysis starts.
    pub fn send(&mut self, analysis: &mut impl Analysis<State = State>, to: usize, state: &State) {
        self.receive(analysis, to, Cow::Borrowed(state));
    }

    /// [Sends](Self::send) a state that the analysis no longer needs, which can save a copy.
    pub fn give(&mut self, analysis: &mut impl Analysis<State = State>, to: usize, state: State) {
        self.receive(analysis, to, Cow::Owned(state));
    }

    fn receive(&mut self, analysis: &mut impl Analysis<State = State>, to: usize, state: Cow<State>) {
        let has_changed = match self.position(to) {
            None => {
                self.states.push(state.into_owned());
                self.positions[to] = self.states.len() as u32;
                true
            }
            Some(position) if self.leads_back(to) => analysis.widen(&mut self.states[position], &state),
            Some(position) => analysis.join(&mut self.states[position], &state),
        };
        if has_changed {
            self.waiting.add(to);
        }
    }

    /// Takes a state through a node without keeping it, for an analysis that starts in the middle of one.
    pub fn visit<A: Analysis<State = State>>(
        &mut self,
        analysis: &mut A,
        node: usize,
        state: &mut State,
    ) -> Result<(), A::Stop> {
        self.visiting = Some(node);
        let outcome = analysis.transfer(node, state, self);
        self.visiting = None;
        outcome
    }

    /// Visits nodes until no state changes, or until the analysis stops.
    pub fn solve<A: Analysis<State = State>>(&mut self, analysis: &mut A) -> Result<(), A::Stop> {
        // One buffer serves all visits.
        let Some(mut state) = self.states.first().cloned() else { return Ok(()) };
        while let Some(node) = self.waiting.take_next() {
            state.clone_from(self.state(node).expect("a node waits only after it was sent a state"));
            self.visit(analysis, node, &mut state)?;
        }
        Ok(())
    }

    /// What holds where the analysis enters a node. `None` if it never gets there.
    pub fn state(&self, node: usize) -> Option<&State> {
        Some(&self.states[self.position(node)?])
    }

    fn position(&self, node: usize) -> Option<usize> {
        (self.positions[node] as usize).checked_sub(1)
    }

    fn leads_back(&self, to: usize) -> bool {
        self.visiting.is_some_and(|from| self.waiting.rank(to) <= self.waiting.rank(from))
    }
}

struct WorkList {
    order: Order,
    /// The waiting nodes, each by its place in the order.
    ranks: FixedBitSet,
    /// Where the search for the next one starts.
    cursor: usize,
}

impl WorkList {
    /// A node's place in the order. The function is its own inverse.
    fn rank(&self, node: usize) -> usize {
        if self.order == Order::BackwardSweeps { self.ranks.len() - 1 - node } else { node }
    }

    fn add(&mut self, node: usize) {
        let rank = self.rank(node);
        self.ranks.insert(rank);
        if self.order == Order::LowestFirst {
            self.cursor = self.cursor.min(rank);
        }
    }

    fn take_next(&mut self) -> Option<usize> {
        let rank =
            ones_in(&self.ranks, self.cursor..self.ranks.len()).next().or_else(|| self.ranks.minimum())?;
        self.ranks.remove(rank);
        self.cursor = rank + 1;
        Some(self.rank(rank))
    }
}

/// The members of a set within a range, in ascending order. It passes over empty words at once.
pub fn ones_in(set: &FixedBitSet, range: std::ops::Range<usize>) -> impl Iterator<Item = usize> {
    const WORD: usize = usize::BITS as usize;
    let mut next = range.start;
    std::iter::from_fn(move || {
        while next < range.end {
            let rest_of_word = set.as_slice()[next / WORD] >> (next % WORD);
            if rest_of_word == 0 {
                next = (next / WORD + 1) * WORD;
                continue;
            }
            let member = next + rest_of_word.trailing_zeros() as usize;
            next = member + 1;
            return (member < range.end).then_some(member);
        }
        None
    })
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use super::*;

    const ORDERS: [Order; 3] = [Order::LowestFirst, Order::ForwardSweeps, Order::BackwardSweeps];

    /// A gen-kill problem on a random graph, with sets of eight bits.
    struct GenKill {
        successors: Vec<Vec<usize>>,
        generated: Vec<u8>,
        killed: Vec<u8>,
    }

    impl GenKill {
        fn random(seed: u64) -> Self {
            let mut random = fastrand::Rng::with_seed(seed);
            let count = random.usize(1..150);
            let mut problem = Self { successors: Vec::new(), generated: Vec::new(), killed: Vec::new() };
            for _ in 0..count {
                problem.successors.push((0..random.usize(0..4)).map(|_| random.usize(..count)).collect());
                problem.generated.push(random.u8(..) & random.u8(..) & random.u8(..));
                problem.killed.push(random.u8(..));
            }
            problem
        }

        fn after(&self, node: usize, before: u8) -> u8 {
            before & !self.killed[node] | self.generated[node]
        }

        /// The union over all paths from node 0, by trying every state that any path can bring to any node.
        fn union_over_all_paths(&self) -> Vec<Option<u8>> {
            let mut union = vec![None; self.successors.len()];
            let mut seen = vec![[false; 256]; self.successors.len()];
            let mut unvisited = vec![(0, 0)];
            while let Some((node, state)) = unvisited.pop() {
                if !std::mem::replace(&mut seen[node][usize::from(state)], true) {
                    *union[node].get_or_insert(0) |= state;
                    unvisited.extend(self.successors[node].iter().map(|&to| (to, self.after(node, state))));
                }
            }
            union
        }
    }

    impl Analysis for GenKill {
        type State = u8;
        type Stop = Infallible;

        fn transfer(
            &mut self,
            node: usize,
            state: &mut u8,
            solver: &mut Solver<u8>,
        ) -> Result<(), Infallible> {
            let after = self.after(node, *state);
            for successor in self.successors[node].clone() {
                solver.send(self, successor, &after);
            }
            Ok(())
        }

        fn join(&mut self, known: &mut u8, arriving: &u8) -> bool {
            let is_news = arriving & !*known != 0;
            *known |= arriving;
            is_news
        }
    }

    #[test]
    fn every_order_finds_the_union_over_all_paths() {
        for seed in 0..100 {
            let mut problem = GenKill::random(seed);
            let expected = problem.union_over_all_paths();
            for order in ORDERS {
                let mut solver = Solver::new(expected.len(), order);
                solver.send(&mut problem, 0, &0);
                let Ok(()) = solver.solve(&mut problem);
                let found = Vec::from_iter((0..expected.len()).map(|node| solver.state(node).copied()));
                assert_eq!(found, expected, "seed {seed}, {order:?}");
            }
        }
    }

    /// The longest path in `0 -> 1 -> 2 -> 3` with an edge from 2 back to 1, which only widening bounds.
    #[derive(Default)]
    struct LongestPath {
        visits: Vec<usize>,
        max_visits: usize,
    }

    impl Analysis for LongestPath {
        type State = u32;
        type Stop = &'static str;

        fn transfer(
            &mut self,
            node: usize,
            length: &mut u32,
            solver: &mut Solver<u32>,
        ) -> Result<(), Self::Stop> {
            if self.visits.len() == self.max_visits {
                return Err("too many visits");
            }
            self.visits.push(node);
            for &successor in [&[1][..], &[2], &[1, 3], &[]][node] {
                solver.send(self, successor, &length.saturating_add(1));
            }
            Ok(())
        }

        fn join(&mut self, known: &mut u32, &arriving: &u32) -> bool {
            let is_longer = arriving > *known;
            *known = arriving.max(*known);
            is_longer
        }

        fn widen(&mut self, known: &mut u32, &arriving: &u32) -> bool {
            arriving > *known && self.join(known, &u32::MAX)
        }
    }

    #[test]
    fn widening_ends_a_loop_and_the_order_decides_when_its_exit_is_visited() {
        for (order, max_visits, outcome, visits) in [
            (Order::LowestFirst, 99, Ok(()), &[0, 1, 2, 1, 2, 3][..]),
            (Order::ForwardSweeps, 99, Ok(()), &[0, 1, 2, 3, 1, 2, 3]),
            (Order::LowestFirst, 2, Err("too many visits"), &[0, 1]),
        ] {
            let mut analysis = LongestPath { max_visits, ..LongestPath::default() };
            let mut solver = Solver::new(4, order);
            solver.send(&mut analysis, 0, &0);
            assert_eq!(solver.solve(&mut analysis), outcome);
            assert_eq!(analysis.visits, visits);
        }
    }

    #[test]
    fn the_members_in_a_range_are_those_that_a_filter_finds() {
        let set = FixedBitSet::from_iter([0, 5, 63, 64, 200, 255]);
        for start in 0..=set.len() {
            for end in start..=set.len() {
                assert!(ones_in(&set, start..end).eq((start..end).filter(|&bit| set[bit])), "{start}..{end}");
            }
        }
    }
}

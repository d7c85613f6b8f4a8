//! The order in which concrete states are expanded.
//!
//! It is breadth first for as long as a class is small, so that each state has a shortest program. A large class would
//! use up its time on the countless objects that are two calls from a constructor. So from then on a state comes first
//! if the call that led to it is new to its source's state, and of those if that call's branches are rare.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::space::{BranchesId, ConcreteId};
use crate::types::OperationId;

/// A class is small until so many of its concrete states are known.
const SMALL_CLASS: usize = 400;

/// A concrete state that waits to be expanded.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Waiting {
    /// How many calls it is from a creation.
    pub distance: usize,
    pub state: ConcreteId,
}

/// How a state was first reached.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Arrival {
    /// A hash that stands for the state of the machine in which the call was made.
    pub from: u64,
    pub operation: OperationId,
    pub branches: BranchesId,
}

/// The lowest is expanded first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Familiarity {
    is_repeated: bool,
    /// How many different arrivals before it had its method and its branches.
    count: usize,
}

#[derive(Default)]
pub struct Frontier {
    /// Each state is in both.
    by_distance: BinaryHeap<Reverse<Waiting>>,
    by_familiarity: BinaryHeap<Reverse<(Familiarity, Waiting)>>,
    /// How many states have ever been pushed.
    count: usize,
    taken: FxHashSet<ConcreteId>,
    arrivals: FxHashSet<Arrival>,
    counts: FxHashMap<(OperationId, BranchesId), usize>,
}

impl Frontier {
    /// `arrival` is `None` for a new object.
    pub fn push(&mut self, waiting: Waiting, arrival: Option<Arrival>) {
        let familiarity = arrival.map_or_else(Familiarity::default, |arrival| {
            let is_new = self.arrivals.insert(arrival);
            let count = self.counts.entry((arrival.operation, arrival.branches)).or_default();
            *count += usize::from(is_new);
            Familiarity { is_repeated: !is_new, count: if is_new { *count } else { 0 } }
        });
        self.count += 1;
        self.by_distance.push(Reverse(waiting));
        self.by_familiarity.push(Reverse((familiarity, waiting)));
    }

    pub fn pop(&mut self) -> Option<Waiting> {
        loop {
            let waiting = if self.count <= SMALL_CLASS {
                self.by_distance.pop()?.0
            } else {
                self.by_familiarity.pop()?.0.1
            };
            if self.taken.insert(waiting.state) {
                return Some(waiting);
            }
        }
    }

    pub fn waiting(&self) -> impl Iterator<Item = Waiting> {
        self.by_familiarity
            .iter()
            .map(|&Reverse((_, waiting))| waiting)
            .filter(|waiting| !self.taken.contains(&waiting.state))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn in_a_large_class_a_new_call_comes_before_a_nearer_state() {
        let mut frontier = Frontier::default();
        let arrival = |operation| {
            Some(Arrival { from: 0, operation: OperationId::new(operation), branches: BranchesId::new(0) })
        };
        for state in 0..1000 {
            frontier.push(Waiting { distance: 1, state: ConcreteId::new(state) }, arrival(0));
        }
        frontier.push(Waiting { distance: 2, state: ConcreteId::new(1000) }, arrival(1));
        let order =
            Vec::from_iter(std::iter::from_fn(|| frontier.pop()).map(|waiting| waiting.state.index()));
        assert_eq!(order, Vec::from_iter([0, 1000].into_iter().chain(1..1000)));
    }
}

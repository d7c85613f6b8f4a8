//! Disjoint sets of numbers, each known by its smallest member.

use std::cell::Cell;

pub(crate) struct Partition {
    parents: Vec<Cell<u32>>,
}

impl Partition {
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count as u32).map(Cell::new).collect() }
    }

    pub fn first_of(&self, mut member: usize) -> usize {
        loop {
            let parent = self.parents[member].get() as usize;
            if parent == member {
                return member;
            }
            self.parents[member].set(self.parents[parent].get());
            member = parent;
        }
    }

    pub fn join(&mut self, one: usize, other: usize) {
        let one = self.first_of(one);
        let other = self.first_of(other);
        self.parents[one.max(other)].set(one.min(other) as u32);
    }
}

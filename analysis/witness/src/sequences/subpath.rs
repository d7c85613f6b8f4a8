//! A piece of a path through several methods, reduced to what a test must bring about on it.

use ducat_program::units::MemberId;

use crate::cost::Cost;

/// Something that a test must bring about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Action {
    /// Leave a block by one of its exits, which goes by its position among them.
    Branch { method: MemberId, block: usize, exit: usize },
    /// Make an instruction throw.
    Throw { method: MemberId, offset: u16 },
    /// Get to a call within the unit.
    Call { method: MemberId, offset: u16, callee: MemberId },
    /// Call a method from the test itself.
    Enter(MemberId),
}

#[derive(Clone, Default)]
pub(super) struct Subpath {
    pub cost: Cost,
    pub actions: Vec<Action>,
    /// The writes of the field that it goes round.
    pub avoided_writes: Vec<MemberId>,
}

impl Subpath {
    pub fn of(action: Action, cost: Cost) -> Self {
        Self { cost, actions: vec![action], avoided_writes: Vec::new() }
    }

    /// This subpath, followed by another.
    pub fn then(mut self, next: &Self) -> Self {
        self.cost = self.cost + next.cost;
        self.actions.extend(&next.actions);
        self.avoided_writes.extend(&next.avoided_writes);
        self
    }
}

//! What keeps a method from going on along some edge.

use super::range::{Comparison, Range};
use super::state::{Cause, State};
use super::transfer::Test;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Conflict {
    /// The values of a decision take it another way.
    Compared { sides: [Side; 2], order: Comparison, is_of_objects: bool },
    /// An instruction needs an object.
    Null(Cause),
    /// An instruction throws for another reason.
    Throws(Cause),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Side {
    pub range: Range,
    pub cause: Cause,
}

impl Conflict {
    pub fn of(state: &State, test: Test) -> Self {
        // That a copy equals its original owes nothing to what was last learnt of it.
        let is_copy = test.left.symbol == test.right.symbol;
        let cause = |value| if is_copy { Cause::Unknown } else { state.symbol(value).cause };
        let side = |value| Side { range: state.range(value), cause: cause(value) };
        Self::Compared {
            sides: [side(test.left), side(test.right)],
            order: state.comparison(test.left, test.right),
            is_of_objects: test.is_of_objects,
        }
    }

    /// What is true of two ways to one edge.
    pub fn or(self, other: Self) -> Self {
        let cause = |one: Cause, other| if one == other { one } else { Cause::Unknown };
        match (self, other) {
            (
                Self::Compared { sides, order, is_of_objects },
                Self::Compared { sides: others, order: other, .. },
            ) => Self::Compared {
                sides: [0, 1].map(|side| Side {
                    range: sides[side].range.or(others[side].range),
                    cause: cause(sides[side].cause, others[side].cause),
                }),
                order: order.or(other),
                is_of_objects,
            },
            (Self::Null(one), Self::Null(other)) => Self::Null(cause(one, other)),
            (Self::Throws(one), Self::Throws(other)) => Self::Throws(cause(one, other)),
            _ => Self::Throws(Cause::Unknown),
        }
    }
}

//! How hard it is for a test to bring a path about. The searches find the path of least cost.
//!
//! The tiers lie far apart, so that in practice the higher one decides: a path without an exception is taken before
//! any path with one, however many decisions it has.

use std::ops::{Add, Mul};

/// Sums and multiples saturate, since the cost of a call can double with each level of callees.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cost(u64);

impl Cost {
    pub const ZERO: Self = Self(0);
    /// Taking one outcome of a decision.
    pub const DECISION: Self = Self(1);
    /// Finding arguments for a method that a test calls.
    pub const ARGUMENTS: Self = Self(1);
    /// Going from a method into one that it calls.
    pub const CALL: Self = Self(1 << 3);
    /// Making two references that may differ point to one object.
    pub const ALIASING: Self = Self(1 << 11);
    /// Starting at a method that tests do not usually call, such as a private one.
    pub const HIDDEN_ENTRY: Self = Self(1 << 12);
    /// Less than any exception costs, and more than all the decisions of a method.
    pub const EXCEPTION: Self = Self(1 << 20);
    /// An error of the JVM, which no test is expected to cause.
    pub const ERROR: Self = Self(1 << 40);
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Mul<u64> for Cost {
    type Output = Self;

    fn mul(self, times: u64) -> Self {
        Self(self.0.saturating_mul(times))
    }
}

/// How readily a test can make an instruction throw.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Likelihood {
    /// The instruction is known to throw the exception, as a `throw` statement is.
    Known,
    /// A call, whose callee may throw anything.
    Call,
    /// Any other instruction that can fail, such as an access through null.
    Possible,
    /// Such as a `new`, or a call that only joins strings.
    FarFetched,
    /// Only an error of the JVM makes it throw.
    Unpredicted,
}

impl Likelihood {
    /// One far-fetched exception costs less than two known ones.
    pub fn cost(self) -> Cost {
        match self {
            Self::Known => Cost::EXCEPTION * 4,
            Self::Call => Cost::EXCEPTION * 5,
            Self::Possible => Cost::EXCEPTION * 6,
            Self::FarFetched => Cost::EXCEPTION * 7,
            Self::Unpredicted => Cost::ERROR,
        }
    }
}

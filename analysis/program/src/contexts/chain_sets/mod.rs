//! Sets of chains, and of pairs of chains, in a form that does not grow with their number.
//!
//! If `m2` calls `m1` twice, and that calls `m0` twice, four chains lead to a load in `m0`. Twenty such methods make
//! a million. So a set is kept as an expression over the sets of the callees, like a rule of a grammar:
//!
//! ```text
//! 1  int m0() { return size; }      S0 = 1 > end
//! 2  int m1() { return m0()         S1 = 2 > S0  or  3 > S0
//! 3                  + m0(); }
//! 4  int m2() { return m1()         S2 = 4 > S1  or  5 > S1
//! 5                  + m1(); }
//! ```
//!
//! A [`ChainSet`] is a union of [`Term`]s, each a [`Prefix`] of lines and a [`Tail`]. A [`ChainPairSet`] is a union
//! of [`PairTerm`]s. Pairs need sets of their own, since a store and a load that meet inside one call of `m1` must
//! both go on through that same call: `4 > store` belongs with `4 > load`, and not with `5 > load`.
//!
//! # Invariants
//!
//! - No set is empty. `None` stands for the empty set.
//! - A set refers only to sets that were made before it, so there are no cycles.
//! - Equal expressions have the same id. Different expressions may still have chains in common.
//!
//! [`sets`] builds the expressions, and [`expansion`] lists the chains that they stand for.

mod expansion;
mod sets;

pub(super) use expansion::{Expander, ListedChain, Product};
pub(super) use sets::{ChainPairSet, ChainSet, ChainSets, Head, PairTerm, Prefix, Tail, Term};

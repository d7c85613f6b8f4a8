//! Turns associations into tuples.
//!
//! 1. [`roots`] divides each field's associations among the methods in which their chains start.
//! 2. [`listing`] multiplies out each root's share, at the highest level at which that gives few enough tuples.
//! 3. [`fallback`] adds tuples of level 0 for the fields that have passed a limit on the way.

pub(super) mod fallback;
pub(super) mod listing;
pub(super) mod roots;
mod tuple;

pub(super) use tuple::Root;
pub use tuple::Tuple;

//! Proves that no input can cover a pair, from constants, nullness, integer ranges and repeated conditions.
//!
//! It is an abstract interpretation. `knowledge` is the state, with a `range` for each value. `transfer` says what an
//! instruction or a branch does to it, and finds the edges that it rules out: the *obstacles*. A `pass` runs that to a
//! fixpoint, and `reason` puts an obstacle into words.
//!
//! One pass finds what is known everywhere. A definition whose use others reach too gets another pass, which follows
//! only its def-clear paths and so knows what the tests on those paths came to. In
//! `found = false; if (a) found = true; if (found) ...`, that pass from the first definition knows that `found` is false.

mod knowledge;
mod obstacle;
mod pass;
mod prover;
mod range;
mod reason;
mod steps;
mod transfer;

pub use obstacle::Obstacle;
pub use prover::Prover;

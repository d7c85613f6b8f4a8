//! Finds the cheapest definition-clear path from a definition to a use within one method.
//!
//! A path is *definition-clear* if it does not write the variable again. `search` runs Dijkstra's algorithm from the
//! definition over the method's blocks and stops at each such write, which *kills* the value. One search serves all
//! the uses of the definition. `graph` gives each edge its cost and its sentence: an edge that is no outcome of a
//! decision is free and goes untold.
//!
//! ```text
//! 1  int fare = 5;
//! 2  if (flat)
//! 3      fare = 9;
//! 4  for (int stop = 0; stop < stops; stop++)
//! 5      total += fare;
//! ```
//!
//! The search from line 1 ends at line 3, so the path to line 5 is "set fare at 1; make `flat` false at 2; enter
//! the loop at 4; read fare at 5", and the value can be overwritten at 3.
//!
//! If the prover refutes that path, `feasible` looks for the cheapest that it does not.
//!
//! The compiler copies `finally` blocks and field initialisers, so one definition or use of the source may be several
//! instructions. The search starts at every copy of the definition, and the cheapest copy of the use wins.

mod branches;
mod feasible;
mod finder;
mod graph;
mod loops;
mod needless;
mod search;
#[cfg(test)]
mod tests;
mod throws;

pub use finder::{Pair, PathFinder};
pub(crate) use graph::WeightedGraph;
pub use loops::{LoopOutcome, Loops};
pub(crate) use search::ClearPaths;
pub use throws::caught_name;
pub(crate) use throws::throwing_step;

//! Finds the calls that a test must make to cover a pair of class scope, and the path through them.
//!
//! ```text
//! 1  class Cart {
//! 2      private int total;
//! 3      public void clear() { reset(); }
//! 4      private void reset() { total = 0; }
//! 5      public void add(int price) { total += price; }
//! 6      public int total() { return total; }
//! 7  }
//! ```
//!
//! The write at 4 reaches the read at 6 by "new Cart(); clear() through reset(); total(), with no add() between".
//!
//! # The search for a field
//!
//! It runs on the outlines that predicted the pair, within one *unit*: a class with the code that it can run. The
//! words are those of Reps, Horwitz and Sagiv, "Precise Interprocedural Dataflow Analysis via Graph Reachability".
//! Each module stands on those before it.
//!
//! 1. `supergraph` joins the flow graphs of the unit's methods at their call sites.
//! 2. `same_level` finds the cheapest *definition-clear* paths, which do not write the field, within one invocation.
//!    Such a path never goes into a callee. It crosses a call by a *summary edge*, which stands for the cheapest
//!    definition-clear path through the callee.
//! 3. `field_paths` computes those summaries for one field. `add`, `reset` and `clear` always write, so they have no
//!    summary edge, and no path crosses a call to them.
//! 4. `half_paths` searches the callers. From the write it follows returns: out of `reset`, then out of `clear`. From
//!    the read it follows calls backwards: here only to the entry of `total`. A half path is complete when it gets to a
//!    method that a test can call.
//! 5. `unit_search` joins the two halves. Either they meet in one invocation, and one call of the test covers the pair,
//!    or both are complete, and the test makes two calls. `overwriters` lists the methods that it must not call between
//!    those.
//! 6. `wording` puts the result into sentences.
//!
//! The search follows one object. A write kills the value only if it goes through a reference that is known to be that
//! object, such as `this`, so `other.total = 0` kills nothing.
//!
//! # The search for an argument
//!
//! A local that is passed to a parameter needs one path in each of two methods, which `arguments` finds.
//!
//! `finder` is the way in: it finds a pair in the outlines, and picks the search and the unit.

mod arguments;
mod field_paths;
mod finder;
mod half_paths;
mod input;
mod overwriters;
mod same_level;
mod subpath;
mod supergraph;
#[cfg(test)]
mod tests;
mod unit_search;
mod wording;

pub use finder::SequenceFinder;
pub use input::{ClassDefinition, ClassDefinitionKind, ClassPair, Codebase};
pub use wording::{body_of, call_name, variable_name};

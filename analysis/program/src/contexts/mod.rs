//! Finds the tuples of context scope, which Souter and Pollock call contextual def-use associations.
//!
//! A [`Tuple`] is a field and three call [chains](Chain): to the creation of an object, to a store to that field of
//! it, and to a load that the store can reach.
//!
//! ```text
//! 1  class Cell { int n;
//! 2      void set() { n = 1; }
//! 3      int get()  { return n; } }
//! 4  static void main() { Cell cell = new Cell();
//! 5                       cell.set();
//! 6                       cell.get(); }
//! ```
//!
//! This program has one tuple: `n`, created at `4`, stored at `5 > 2` and loaded at `6 > 3`.
//!
//! # Algorithm
//!
//! 1. [`inputs`] runs the points-to analysis. [`call_graph`] divides its call graph into strongly connected
//!    components (SCCs), so that a recursion is analysed as if it were one method.
//! 2. [`escape`] goes through the SCCs, callees first, and builds a points-to escape graph for each. The graph of
//!    `set` has a node for `this`, which is annotated with a store at `2`. The graph of `main` has a node for the new
//!    `Cell`, and takes that annotation over as `5 > 2`. There the store meets the load `6 > 3` and the creation `4`.
//! 3. What has met is noted in [`associations`]. An association stands for many tuples at once, since the number of
//!    chains can be exponential in the size of the program. [`chain_sets`] holds them in a compact form.
//! 4. [`tuples`] divides the associations among their roots, and lists the tuples of each root at the highest
//!    [level](ContextLevel) at which they are few enough.
//!
//! After a run, [`observed`] finds the tuple that three call stacks stand for. [`feedback`] and [`annotated_graph`]
//! are by-products for the reports.
//!
//! # Invariants
//!
//! - A chain has only lines of the [`component`], and at most one line of each SCC.
//! - The chains of a tuple start in the innermost call that holds all three. That method is the tuple's *root*.
//! - A limit may add tuples or shorten their chains. It never drops a store and a load that can meet.

mod allocation_sets;
mod analysis;
mod annotated_graph;
mod associations;
mod call_graph;
mod chain_sets;
mod chains;
mod component;
mod escape;
mod feedback;
mod inputs;
mod observed;
#[cfg(test)]
mod tests;
mod tuples;

pub use analysis::ContextAnalysis;
pub use annotated_graph::{AnnotatedEdge, AnnotatedGraph, AnnotatedNode, Annotation, NoGraph, NodeKind};
pub use chains::{Chain, Chains, ContextLevel};
pub use component::{ComponentClass, ComponentClassIndex, ComponentField, FieldIndex, MethodLine};
pub use feedback::{Feedback, Influence};
pub use tuples::Tuple;

//! Finds a *witness* for a def-use pair: what a test must do to cover it, as steps in the terms of the source.
//!
//! - [`PathFinder`] finds a definition-clear path within one method.
//! - [`SequenceFinder`] finds the calls that a test must make for a pair of class scope, and the path through them.
//!
//! Both look for the path that is easiest to bring about (see `cost`), with one shortest-path search (`dijkstra`).
//! They know nothing of what ran or of reports. Nor do they know values, so no input may be able to take the path
//! that they find.

mod call_sequence;
mod cost;
mod dijkstra;
mod paths;
mod sequences;
mod steps;

pub use call_sequence::{Call, CallSequence};
pub use paths::{LoopOutcome, Loops, Pair, PathFinder, caught_name};
pub use sequences::{
    ClassDefinition, ClassDefinitionKind, ClassPair, Codebase, SequenceFinder, body_of, call_name,
    variable_name,
};
pub use steps::{DefUsePath, Step, StepKind, place};

/// A class with what its Java source says of it.
#[cfg(test)]
fn aligned<'b>(bytes: &'b [u8], source: &str) -> ducat_method::Class<'b> {
    let mut class = ducat_method::Class::parse(bytes).unwrap();
    let syntax = ducat_syntax::Syntax::parse(source, ducat_syntax::Language::Java);
    class.alignment = ducat_alignment::align(&syntax, &[&class]).remove(0).into();
    class
}

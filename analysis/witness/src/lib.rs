//! Finds a witness for a def-use pair: what a test must do to cover it, as steps in the terms of the source.
//!
//! It knows nothing of what ran, of reports or of values, so no input may be able to take the path that it finds.

mod paths;
mod sequences;

pub use paths::{DefUsePath, Pair, PathFinder, Step, StepKind, caught_name, place};
pub use sequences::{
    Call, CallSequence, ClassDefinition, ClassDefinitionKind, ClassPair, Codebase, SequenceFinder, body_of,
    call_name, variable_name,
};

//! Prepares the work of the explorer, which runs a class of the project in a JVM of its own.

pub mod examples;
mod generate;
pub mod machines;
mod signals;
mod subject;
pub mod targets;

pub use generate::{Baseline, TestFile, scopes_to_explore};
pub use subject::{ClassUnderTest, RunningExplorer, TypedValues};

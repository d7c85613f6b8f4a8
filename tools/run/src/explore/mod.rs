//! Prepares the work of the explorer, which runs a class of the project in a JVM of its own.

mod generate;
pub mod machines;
mod signals;
mod subject;

pub use generate::{Baseline, TestFile};
pub use subject::{ClassUnderTest, RunningExplorer, TypedValues};

//! Runs a class in a JVM of its own, to find its state machine and to write tests for its gaps.
//!
//! ```text
//!                      ┌──► machine ──► Machine
//! executor ──► values ─┤       │
//!                      └──► generate ──► a test's source
//! ```
//!
//! The JVM only describes classes and runs calls. All that is decided and remembered is here, so a call that hangs or
//! exits costs only a new JVM. This crate reads no settings, prints nothing and starts no build tool.
//!
//! The abstraction of states is that of Yuan and Xie, "Automatic Extraction of Abstract-Object-State Machines Based on
//! Branch Coverage".

mod error;
mod executor;
mod explorer;
mod expression;
pub mod generate;
mod helpers;
mod java;
pub mod machine;
mod subject;
#[cfg(test)]
mod testing;
mod types;
mod values;

pub use error::{Error, Result};
pub use executor::Launch;
pub use explorer::{Explorer, Purpose};
pub use subject::Subject;
pub use values::split_list;

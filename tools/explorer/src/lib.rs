//! Runs a class in a JVM of its own, to find its state machine and to write tests for its gaps.
//!
//! ```text
//!                      ┌──► machine ──► Machine
//! explorer ──► values ─┤       │
//!                      └──► generate ──► a test's source
//! ```
//!
//! The JVM only describes classes and runs calls. All that is decided and remembered is here, so a call that hangs or
//! exits costs only a new JVM. This crate reads no settings, prints nothing and starts no build tool.
//!
//! The abstraction of states is that of Yuan and Xie, "Automatic Extraction of Abstract-Object-State Machines Based on
//! Branch Coverage".

mod executor;
mod explorer;
mod expression;
pub mod generate;
mod java;
pub mod machine;
mod types;
mod values;

pub use executor::Launch;
pub use explorer::{Lab, Subject};
pub use values::split_list;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action}: {source}")]
    Io { action: String, source: std::io::Error },
    /// It says what to do.
    #[error("{0}")]
    Unusable(String),
    #[error(
        "the calls on one state of {class} take more than {seconds} s, or fail when they are repeated. Raise --seconds."
    )]
    TooSlow { class: String, seconds: u64 },
    #[error("interrupted")]
    Interrupted,
    #[error(transparent)]
    Data(#[from] ducat_collector::Error),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    fn io(action: impl Into<String>) -> impl FnOnce(std::io::Error) -> Self {
        move |source| Self::Io { action: action.into(), source }
    }
}

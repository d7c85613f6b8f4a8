//! Tells tests apart, by calls that the agent puts into the dispatchers of test frameworks.
//!
//! A listener would have to be on the tests' class path, which ducat does not control.

mod declared;
mod events;
mod hooks;
mod names;
mod open_tests;
mod runners;
mod uses;

pub use events::Event;
pub use hooks::{Hook, RECEIVER};
pub use open_tests::OpenTests;
pub use uses::Uses;

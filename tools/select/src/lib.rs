//! Finds the test classes that the changes since a run can affect. It starts no JVM and prints nothing.
//!
//! ```text
//! the traces of a run + Checkout ──► record ──► footprints
//!       footprints + a later Checkout ──► choose ──► test classes, each with its reasons
//! ```
//!
//! A footprint lists inputs with their hashes, and [`Checkout`] alone says what an input's hash is. Whatever cannot
//! be read or told counts as changed, and a changed file that is no input selects every test.

mod carry;
mod changed_files;
mod changed_inputs;
mod checkout;
mod choose;
pub mod filters;
mod maven;
mod record;
#[cfg(test)]
mod tests;

pub use carry::{Carried, add_reused, carry_forward, may_run_no_test, renew_footprints};
pub use changed_files::{list_files, settle_files};
pub use checkout::{Checkout, Layout, Unread};
pub use choose::{Choice, Reason, TimeShare, choose};
pub use maven::{MavenRunners, Takes};
pub use record::record;

//! Finds the test classes that the changes since a run can affect. It starts no JVM and prints nothing.
//!
//! ```text
//! the traces of a run + Checkout ──► record ──► footprints
//!       footprints + a later Checkout ──► choose ──► test classes, each with its reasons
//! ```
//!
//! A footprint lists inputs with their hashes, and [`Checkout`] alone says what an input's hash is. Whatever cannot
//! be read or told counts as changed.

mod carry;
mod checkout;
mod choose;
mod record;

pub use carry::{Carried, carry_forward, is_run_of, renew_footprints};
pub use checkout::{Checkout, Layout};
pub use choose::{Choice, Reason, choose};
pub use record::record;

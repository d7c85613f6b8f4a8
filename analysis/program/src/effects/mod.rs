//! Infers which of the objects that a method is given it may read or change, from its code and all that it calls.
//!
//! Values are followed by how they are linked to the method's parameters: as one of them, as part of one, or as
//! a new object that a constructor wrapped around one. What is reached through a static field is not followed.

mod body;
mod caches;
mod contracts;
mod listing;
mod overrides;
mod solver;
mod summary;
mod transfer;

pub(crate) use contracts::is_stateless;
pub use listing::{Listing, MethodEffect, of_class};
pub use overrides::Override;
pub(crate) use solver::Solver;
pub(crate) use summary::{Link, Summary};
pub(crate) use transfer::Transfer;

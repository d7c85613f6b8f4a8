//! Infers which of the objects that a method is given it may read or change, from its code and all that it calls.
//!
//! Each value is followed by its [`Aliasing`]: whether it may be a parameter, be reachable from one, or be a new
//! object that a constructor wrapped around one. What is reached through a static field is not followed. In
//!
//! ```java
//! void add(Item item) { this.items.add(item); }
//! ```
//!
//! the receiver of `List.add` is inside parameter 0, through the field `items`. `List.add` writes its receiver, so
//! this method's [`Summary`] says that it writes inside parameter 0.

mod body;
mod caches;
mod contracts;
mod listing;
mod overrides;
mod sets;
mod solver;
mod summary;
#[cfg(test)]
mod tests;
mod transfer;

pub(crate) use contracts::is_stateless;
pub use listing::{Listing, MethodEffect};
pub(crate) use solver::Solver;
pub(crate) use summary::{Aliasing, Summary};
pub(crate) use transfer::Transfer;

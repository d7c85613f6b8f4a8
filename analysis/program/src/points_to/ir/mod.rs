//! The intermediate representation that the solvers work on.

mod body;
mod libraries;
mod symbols;
mod types;

pub(crate) use body::*;
pub(crate) use symbols::*;
pub(crate) use types::*;

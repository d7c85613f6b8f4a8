//! Kotlin's inline functions, whose bodies run as copies in their callers.
//!
//! This module tells whose source each instruction stands for. A copy is probed like any other code, but is no
//! item of its caller: [`crate::credits`] passes what it did on to the function's declaration.

mod arguments;
mod markers;
mod owners;
mod source_map;

pub(crate) use markers::{find_inlined, lambdas_in};
pub(crate) use owners::{Inlined, Owner, Provenance};
pub use source_map::SourceMap;
pub(crate) use source_map::is_copied_class;

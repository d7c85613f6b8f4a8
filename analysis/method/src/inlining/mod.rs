//! Kotlin's inline functions, whose bodies run as copies in their callers.
//!
//! A copy is probed like any other code, but is no requirement of its caller. What it did is put in the
//! source's terms, as [`Sightings`], and those become [`Credits`] for the function's declaration.
//!
//! AspectJ copies advice and constructors as they are, so what such a copy did is credited fact by fact.

mod counterpart;
mod credits;
mod landmarks;
mod owners;
mod sightings;
mod source_map;

pub use credits::Credits;
pub(crate) use owners::{Inlined, Owner};
pub use sightings::Sightings;
pub use source_map::SourceMap;
pub(crate) use source_map::is_copied_class;

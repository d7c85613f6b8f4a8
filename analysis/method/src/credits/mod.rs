//! Credits what the copies of a method did to the method's declaration.
//!
//! Kotlin optimises each copy of an inline function by itself. So what the copies did is put in the source's
//! terms, as [`CopyEvents`], and those become [`Credits`] for the declaration.
//!
//! AspectJ copies advice and constructors as they are, so what such a copy did is credited fact by fact.

mod constants;
mod copy_events;
mod counterpart;
mod declarations;
mod landmarks;
mod traces;

pub use copy_events::CopyEvents;
pub use declarations::Credits;

//! Finds what the tests of a class should cover. It does no I/O and knows nothing of probes.
//!
//! There are two views of a method:
//! - [`Flow`] has its blocks, definitions and uses as the bytecode has them. Probes are planned on it.
//! - [`ClassItems`] has its pairs, branches and lines as the source shows them, with the compiler's
//!   copies merged. Reports are made from it.
//!
//! A [`Fact`](ducat_data::Fact) joins the two: probes observe facts, and facts prove items.
//!
//! # Layers
//!
//! | From the bottom | Job |
//! |---|---|
//! | [`Class`], [`Method`] | Decoded code with its debug tables. |
//! | [`aspects`], [`inlining`], `idioms` | Tell what a person wrote from what a weaver or a compiler added. |
//! | [`flow`] | The control-flow graph, reaching definitions and p-uses. |
//! | [`du_paths`], [`relations`], [`values`], [`items`] | What each scope counts in a method. |
//! | [`alignment`], [`feasibility`], [`subsumption`], [`conditions`], [`credits`], [`frameworks`], [`members`], [`nullness`], [`parameters`], [`source_names`], [`statements`] | What reports ask about that. |

pub mod alignment;
pub mod aspects;
mod class;
pub mod conditions;
pub mod credits;
mod decode;
pub mod du_paths;
mod edge;
mod error;
pub mod feasibility;
pub mod flow;
pub mod frameworks;
mod idioms;
mod indices;
pub mod inlining;
pub mod items;
mod kotlin_metadata;
mod language;
pub mod members;
mod method;
pub mod nullness;
pub mod parameters;
mod partition;
mod reified;
pub mod relations;
pub mod source_names;
pub mod statements;
pub mod subsumption;
#[cfg(test)]
mod testing;
pub mod values;

pub use class::Class;
pub use error::{Error, Result};
pub use flow::Flow;
pub use idioms::FailingAsserts;
pub use items::ClassItems;
pub use language::Language;
pub use method::Method;

//! The report in the formats that CI tools read.
//!
//! JaCoCo's XML, Cobertura and LCOV have no place for pairs, and are made from an [`Outline`] of lines and
//! branches. SARIF and Markdown name what was missed. No format holds a time or the checkout's path.

pub mod cobertura;
mod counters;
mod instructions;
pub mod jacoco;
pub mod lcov;
pub mod markdown;
mod outline;
mod paths;
pub mod sarif;
mod xml;

pub use outline::Outline;
pub use paths::Checkout;

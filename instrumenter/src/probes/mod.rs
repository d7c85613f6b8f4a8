//! The probes of method scope, and the tools that the deeper scopes build theirs with.
//!
//! [`plan`] decides where probes stand, [`pairs`] writes them into an [`edit`], and [`shadows`] keeps up the locals
//! that they pass.

pub mod cleanups;
pub mod coroutines;
pub mod edit;
pub mod field_table;
pub mod inlining;
pub mod loops;
pub mod pairs;
pub mod plan;
pub mod pressure;
pub mod shadows;
pub mod sites;

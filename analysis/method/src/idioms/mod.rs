//! Recognises what compilers generate, so that users see only what they wrote.
//!
//! Each idiom has one recogniser in its own file. It matches instructions with a `cursor`, and notes in the
//! method's `findings` which of them to ignore, hide or merge. A recogniser that does not match changes nothing.
//! The `mod.rs` of each language lists its recognisers, and `recognise` runs them.
//!
//! `java/assertion.rs` is a short example to copy.

mod boxes;
mod cursor;
mod dead_ends;
mod debug_table;
mod detours;
mod ecj;
mod failing_asserts;
mod findings;
mod forwarders;
mod generated;
mod groovy;
mod hash_switch;
mod java;
mod joins;
mod kotlin;
mod lombok;
mod names;

mod prelude;
mod protected;
mod recognise;
mod retested_condition;
mod scala;
mod unguarded_release;
mod woven;

pub(crate) use boxes::is_box;
pub(crate) use debug_table::{correct_lines, correct_names};
pub use failing_asserts::FailingAsserts;
pub(crate) use findings::Idioms;
pub use findings::Suspension;
pub(crate) use generated::{is_generated_class, is_generated_method};
pub(crate) use groovy::generated::is_trait_helper;
pub(crate) use java::{enum_switch, field_initialisers, last_pattern};
pub(crate) use kotlin::default_arguments::is_stub as is_for_default_arguments;
pub(crate) use kotlin::generated::is_reference_class;
pub(crate) use kotlin::names::is_inlined;
pub(crate) use kotlin::{safe_call, signature as kotlin_signature};
pub(crate) use names::{field_name, local_name, static_name};
pub(crate) use recognise::recognise;

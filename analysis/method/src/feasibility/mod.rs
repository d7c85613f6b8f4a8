//! Proves that no input can cover a pair.
//!
//! It is an abstract interpretation. One pass finds what is known everywhere in a method. A definition whose use others
//! reach too gets another pass, which follows only its def-clear paths and so knows what the conditions on those paths
//! came to. In `found = false; if (a) found = true; if (found) ...`, that pass from the first definition knows that
//! `found` is false. The edges that a pass cannot take are the *obstacles*.
//!
//! | From the bottom | Job |
//! |---|---|
//! | `range`, `shape` | What is known of one value |
//! | `state`, `instances`, `texts`, `join`, `writes` | What is known of all the values at one point, and of how they relate |
//! | `arithmetic`, `contracts`, `types` | What the JVM and the JDK promise |
//! | `body`, `slots`, `enum_switches`, `transfer`, `pass` | Run a method on such states |
//! | `digest`, `project` | What a callee returns, a final field holds, and the callers of a private method pass |
//! | `prover` | The pairs of method scope |
//! | `cargo`, `trace` | Those of flow scope: a value on its way through one method |
//! | `fields` | Those of class and context scope |
//! | `walker` | One path, for the search of a witness |
//! | `conflict`, `reason`, `obstacle` | Why an edge cannot be taken, in words |
//!
//! It takes for granted that no threads race on a field or a collection, and that neither reflection nor a mock stands
//! in for a constructor, a private method's caller or a method that cannot be overridden. No probe depends on it.

mod arithmetic;
mod body;
mod cargo;
mod conflict;
mod contracts;
mod digest;
mod enum_switches;
mod fields;
mod instances;
mod join;
mod obstacle;
mod pass;
mod project;
mod prover;
mod range;
mod reason;
mod shape;
mod slots;
mod state;
mod texts;
mod trace;
mod transfer;
mod types;
mod walker;
mod writes;

pub use cargo::Cargo;
pub use fields::{Access, FieldProver, Written};
pub use obstacle::Obstacle;
pub use project::Project;
pub use prover::Prover;
pub use trace::{Refutation, Traced, Tracer};
pub use walker::{Walk, Walker};

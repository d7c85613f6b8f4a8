//! The control and data flow of one method, as its bytecode has it.
//!
//! [`Flow::of`] runs these steps, each of which has a file:
//! 1. `graph` cuts the code into blocks, and `decisions` lists the tests that the source shows.
//! 2. `receiver` finds the field accesses on `this`, and `risk` the instructions that can throw.
//! 3. `accesses` lists the writes and reads of each *location*: a local's slot, or a field. `properties` adds
//!    Kotlin's accessors.
//! 4. `reaching` finds the writes that reach each read, and `suspensions` those that outlive a suspension.
//! 5. `variables` names the locations as the source does, and keeps the reads that are uses there.
//! 6. `predicates` finds the p-uses.

mod accesses;
mod build;
mod decisions;
pub(crate) mod frames;
mod graph;

mod liveness;
mod model;
mod predicates;
pub(crate) mod properties;
pub(crate) mod reaching;
pub(crate) mod receiver;
mod risk;
mod suspensions;
mod variables;

pub use accesses::{Definition, Location};
pub(crate) use accesses::{Read, parameter_slots};
pub use decisions::Decision;
pub use graph::{Block, Graph};
pub use liveness::Liveness;
pub use model::{Flow, MAX_PAIRS, Reaching, Use, Variable};
pub use risk::Risk;

pub use crate::edge::{Arm, Edge};
pub use crate::idioms::Suspension;
pub use crate::indices::{
    BlockIndex, DecisionIndex, DefinitionIndex, LocationIndex, UseIndex, VariableIndex,
};

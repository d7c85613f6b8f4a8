//! What class scope needs of one class: its field accesses, its calls, and the arguments that they pass.
//!
//! The instrumenter and the report both build on [`Accesses`] and [`Arguments`], so they agree on what a
//! write and a read are. An [`Outline`] is what is kept of a class to follow fields across methods.

mod accesses;
mod accessors;
mod arguments;
mod constants;
mod fields;
mod level;
mod operands;
pub mod outline;
mod woven;
mod writers;

pub use accesses::{Access, Accesses, Base};
pub use accessors::{Accessors, FindClass};
pub use arguments::{Arguments, Parameter, Passing};
pub use constants::Value;
pub use fields::{FieldRef, is_followed};
pub use level::Level;
pub use outline::Outline;
pub use woven::{CLOSURE, Original};
pub use writers::{MAX_WRITERS, WriterIds};

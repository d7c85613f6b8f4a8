//! Predicts which writes of a field reach which reads, across the methods of a class.
//!
//! A [`Program`] joins the outlines of a project's classes. A [`Unit`] is the part of it that calls on one class can
//! run, and gives the [`Link`]s between that code's writes and reads. Each field is followed on its own:
//!
//! | Module | Finds |
//! |---|---|
//! | `call_graph` | The methods of a unit, and the calls among them |
//! | `invocation` | The reaching definitions within one method, given a summary of each callee |
//! | `reaching` | The summaries, what callers pass down, and what one outermost call leaves to the next |
//! | `links` | The level and the route of each pair of a write and a read |

mod call_graph;
mod invocation;
mod links;
mod program;
mod reaching;
#[cfg(test)]
mod tests;
mod unit;
mod writers;

pub use invocation::may_be_one_object;
pub use links::{Link, Writer};
pub use program::{MemberId, Program};
pub use unit::{CallSite, Unit, UnitMethod};

//! Follows chosen values from method to method. It is the whole-program half of flow scope.
//!
//! Each method is known by its [sources and sinks](ducat_method::values). [`Program`] links them: an argument to the
//! parameter of each target, a return to the result of each call, a capture to its closure, and in class scope a write
//! of a field to its reads. A [search](search::Search) goes along those links, and remembers its open calls, so that a
//! value returns only to the call that passed it.
//!
//! Only a value that has passed a choice leaves its method with its origin. Any other starts anew where it arrives, as
//! that parameter or that result. So a helper has the same pairs however many call it.
//!
//! The agent and the report both make the [plan](Program::plan), which says where a chosen value can get at all. The
//! agent adds code only there, and the report looks closer only there.

mod boxes;
mod classes;
mod open_plan;
mod plan;
mod program;
mod search;
mod spread;
#[cfg(test)]
mod tests;
mod unchosen;

pub use classes::MAX_TARGETS;
pub use open_plan::OpenWorld;
pub use program::{MethodId, Program, SinkId, SourceId};
pub use search::{Search, Visitor};
pub use spread::Spread;
pub use unchosen::Unchosen;

//! Follows the values of a method, whatever variables they pass through. It is the local half of flow scope.
//!
//! A value enters the method at a *source*: a parameter, or an instruction that makes or fetches it. Loads, stores,
//! casts and boxing only copy it. It ends at a *sink*: an operand that is used, or one that hands it to other code. A
//! sink that several sources can reach lies behind a *choice*.
//!
//! ```java
//! int rate = member ? 0 : 40;    // two sources, which meet on the stack
//! int copy = rate;               // no sink
//! log(copy);                     // a sink of both: an argument
//! return kilos * rate;           // a sink of both, one of `kilos` alone, and one of the product alone
//! ```
//!
//! Two things that look like choices in bytecode are one source each, since the source text has no choice there: the
//! value of a condition, which compilers make from a 1 and a 0, and the counter that controls a loop.
//!
//! | File | Job |
//! |---|---|
//! | `roles` | What an instruction does with values |
//! | `operands`, `build`, `boxes` | Make the [`Values`] of a method |
//! | `tags` | Names each origin |
//! | `outline` | Keeps what linking a program needs of a class |
//! | `passage`, `comparisons`, `possible` | Which values of a source get past the method's tests to each sink |
//! | `description` | Places and names, for a report |

mod boxes;
mod build;
mod comparisons;
mod description;
mod model;
mod operands;
mod outline;
mod passage;
mod possible;
mod roles;
mod tags;

pub use build::MAX_OPERANDS;
pub use description::{
    Copying, DescribedMethod, DescribedSink, Maker, Origin, Surroundings, UseGroup, Way, describe,
};
pub use model::{
    BoxAccess, Call, CallIndex, Ends, LocalWrites, Node, NodeIndex, Sink, SinkIndex, SinkKind, Source,
    SourceIndex, SourceKind, Start, Stored, Values, name_hash, signature_hash,
};
pub use outline::{ClassOutline, MethodOutline};
pub use passage::{Arrival, Passage};
pub use possible::Possible;
pub(crate) use roles::copying_instructions;
pub use tags::Tags;

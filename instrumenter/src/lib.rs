//! Adds probes to a class. It adds no method or interface, fields only in class and context scope, and touches no file.
//!
//! A probe is a call that passes a *site* number and some bits to the runtime. The class's site table
//! says which facts each site and bit prove. [`instrument_class`] numbers the sites from 0, and [`relocate`] moves them to
//! where one JVM has room for them, both for a class rewritten on load and for one rewritten earlier.
//!
//! Each layer uses only those below it:
//!
//! | Module | Job |
//! |---|---|
//! | `class`, `method` | Go through a class and a method, and fall back where there is no room |
//! | `scopes` | The probes of each deeper scope |
//! | `rewrites` | Rewrites that are not scopes |
//! | `probes` | The probes of method scope, and the tools that all scopes use |
//! | `options`, `project`, `rewritten` | What the caller provides |

mod ahead;
mod class;
mod constructors;
mod instrumented;
mod method;
mod options;
mod probes;
mod project;
mod rewrites;
mod rewritten;
mod runtime;
mod scopes;
#[cfg(test)]
mod tests;

pub use ahead::{AheadOfTimeClass, read_ahead_of_time};
pub use class::instrument_class;
pub use instrumented::Instrumented;
pub use options::{ContextNumbering, Options, Timing};
pub use probes::field_table::{FieldLink, FieldRead, FieldShadow, FieldTable, SHADOW_SUFFIX, ShadowRef};
pub use project::{ProjectClasses, Role};
pub use rewrites::calls::{CallRecording, MethodSignature, RecordedCalls, record_calls};
pub use rewrites::clones::erase_clones;
pub use rewrites::relocate::{Stage, relocate};
pub use runtime::{MAX_PAGES, SITES_IN_PAGE, UNPLACED_PAGE, page_name};
pub use scopes::context::{CREATION_SHADOW, ContextPoints, WRITE_INFIX};
pub use scopes::flow::FlowUse;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Class(#[from] ducat_classfile::Error),
    #[error("it would need more than {} extra locals", probes::shadows::MAX_SHADOWS)]
    TooManyShadows,
    #[error("its class would need more than {SITES_IN_PAGE} probes")]
    TooManySites,
    #[error("its du-paths overlap in too many ways")]
    TooManyStates,
    #[error("it already has ducat's probes")]
    AlreadyInstrumented,
    #[error("its table of probes is missing, damaged or from a newer ducat")]
    BadTable,
}

pub type Result<T> = std::result::Result<T, Error>;

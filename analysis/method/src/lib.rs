//! Finds what the tests of a class should cover. It does no I/O and knows nothing of probes.
//!
//! There are two views of a method:
//! - [`Flow`] has its blocks, definitions and uses as the bytecode has them. Probes are planned on it.
//! - [`Requirements`] has its pairs, branches and lines as the source shows them, with the compiler's
//!   copies merged. Reports are made from it.
//!
//! A [`Fact`] joins the two: probes observe facts, and facts prove requirements.

pub mod aspects;
mod class;
pub mod conditions;
pub mod du_paths;
pub mod feasibility;
pub mod flow;
mod idioms;
pub mod inlining;
mod language;
pub mod members;
mod method;
pub mod relations;
pub mod requirements;
pub mod statements;
pub mod subsumption;

pub use class::Class;
pub use ducat_data::{Change, ClassChanges, Depth, Exit, Fact, Layer, MethodChanges, NameHash}; // TEMPORARY
pub use flow::Flow;
pub use language::Language;
pub use method::Method;
pub use requirements::Requirements;

/// Why a method cannot be analysed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Code(#[from] ducat_classfile::Error),
    #[error("it uses jsr/ret subroutines, as compilers did before Java 6")]
    Subroutines,
    #[error("its exception handlers overlap more than a million times")]
    TooManyHandlers,
}

pub type Result<T> = std::result::Result<T, Error>;

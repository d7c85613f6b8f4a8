//! The errors of this crate. Each message continues a sentence about a method.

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

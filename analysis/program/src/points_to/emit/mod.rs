//! Writes the statements of a body. Both the models and the translation of bytecode build on it.

mod builder;
mod calls;
mod intrinsics;

pub(super) use builder::Builder;

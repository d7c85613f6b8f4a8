//! Finds the values that Kotlin's types keep from being `null`.
//!
//! The compiler tests every link of `a?.b?.c`, even one whose type rules `null` out, and no test can take such a
//! branch. [`Declarations`] tells which methods and fields give no `null`, and `values` follows their results.

mod annotations;
mod declarations;
mod elements;
mod values;

pub(crate) use annotations::is_marked;
pub use declarations::{CertainMembers, Declarations};
pub(crate) use values::never_null_operands;

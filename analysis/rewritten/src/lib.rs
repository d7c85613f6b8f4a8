//! Relates a class that another tool has rewritten to its *original*, the class that the compiler wrote.
//!
//! - [`ClassMatch`] finds the original's instructions in the rewritten class. It knows no tool.
//! - [`restore`] makes an original where a build step has left none, by taking out what it knows that step to add.

mod matching;
mod restoring;

pub use matching::{Additions, ClassMatch, FieldAccess, MethodMatch, has_all_code_of, is_form_of};
pub use restoring::{has_jacoco_probes, restore};

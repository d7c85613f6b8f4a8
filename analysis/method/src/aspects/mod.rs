//! Reads what the AspectJ weaver has made of a class in the terms of its source.
//!
//! A [`Role`] says what a whole method stands for. Within a method, [`Method::is_woven_in`] marks the
//! weaver's instructions, and [`Method::field_access`] sees through those that replace a field access.
//! Methods go by their positions in the class file.
//!
//! [`Method::is_woven_in`]: crate::Method::is_woven_in
//! [`Method::field_access`]: crate::Method::field_access

mod attributes;
mod bodies;
mod copies;
mod debug_tables;
mod declarations;
mod fields;
mod roles;
mod signature;
mod unwoven;
mod weave;
mod weaving;

pub use copies::inlined_aspects;
pub(crate) use copies::{CopiedMethod, copied_constructors};
pub(crate) use debug_tables::correct_debug_tables;
pub use declarations::{after_prologue, body, declaration, declared_role, is_aspect, role};
pub(crate) use declarations::{follows_prologue, has_foreign_this};
pub use fields::FieldAccess;
pub(crate) use fields::introduced_static_name;
pub use roles::{AdviceKind, Introduced, Role};
pub(crate) use signature::is_added_parameter;
pub use signature::{source_signature, this_slot};
pub(crate) use unwoven::Unwoven;
pub(crate) use weave::{Weave, find_weave};
pub use weaving::Weaving;

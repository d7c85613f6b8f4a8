//! Bodies for the code that is not read. Each kind of model in [`MethodKind`](super::ir::MethodKind) has a function.

mod callbacks;
mod flows;
mod initialisers;
mod lambdas;
mod object_methods;
mod outside;
mod reflection;
mod summaries;

pub(super) use callbacks::callbacks;
pub(super) use flows::{read_modelled_field, write_modelled_field};
pub(super) use initialisers::initialiser;
pub(super) use lambdas::{TARGET_RECEIVER, lambda};
pub(super) use object_methods::object_method;
pub(super) use outside::{callers, entry, generic_library_method, held_call, held_field, unseen, use_object};
pub(super) use reflection::{reflection, type_of_string_constant};
pub(super) use summaries::{passes_objects_on, summary};

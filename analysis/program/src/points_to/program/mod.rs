//! What is known of a program before any method has a body.

mod callers;
mod dispatch;
mod entries;
mod repositories;
mod slots;
mod tables;

pub(super) use dispatch::Implementation;
pub(crate) use entries::EntryPoints;
pub(super) use entries::is_main;
pub(super) use slots::has_variable;
pub(crate) use tables::{Arenas, Program};

//! Points-to analysis: finds the objects that each variable can hold, and with them the call graph.
//!
//! ```text
//! bytecode ───► translate ─┐           ┌─► solver (Andersen's analysis, or object-sensitive)
//!                          ├─► Body ───┤
//! signatures ─► models ────┘           └─► rapid (rapid type analysis)
//! ```
//!
//! The project and small libraries are translated into seven kinds of [`Statement`]. The JDK's code is never read:
//! *models* stand in for it, for large libraries, and for lambdas, reflection and the callers of a library. They are
//! written in the same statements, so the solvers know nothing of Java, and every analysis sees the same program.
//!
//! Code that cannot be seen, such as a library's callers, *holds* every object that it is given. Where it passes one
//! back in, one stand-in for each type takes the place of them all (see [`Shape::Held`]).
//!
//! Each layer uses only those above it in this list:
//!
//! | Layer | Job |
//! |---|---|
//! | [`ir`] | Types, the names of methods and fields, and statements |
//! | [`program`] | The tables of one program, virtual dispatch, and entry points |
//! | [`emit`] | Writes statements into a body |
//! | [`models`] | The bodies of the code that is not read |
//! | [`translate`] | The bodies of the code that is |
//! | [`bodies`] | Makes each body when it is first needed |
//! | [`solver`], [`rapid`] | The analyses |

mod bodies;
mod emit;
mod ir;
mod models;
mod program;
mod rapid;
mod solver;
#[cfg(test)]
mod tests;
mod translate;

pub(crate) use ir::*;
pub(crate) use program::{Arenas, EntryPoints, Program};
pub(crate) use rapid::RapidTypeAnalysis;
pub(crate) use solver::{AllocationSite, Callbacks, CsMethodId, Object, Precision, Solver};

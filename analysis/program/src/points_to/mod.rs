//! Finds the classes of the objects that each variable can hold.
//!
//! ```text
//! bytecode ──► translate ─┐                 ┌─► solver, with contexts and heap
//!                         ├─► Body ─► Program
//! signatures ─► models ───┘                 └─► rapid (RTA)
//! ```
//!
//! The project and its libraries are translated into a few kinds of [statement](body::Statement). The JDK's code is
//! never read: [`models`] writes bodies for it, and for lambdas, reflection and the callers of a library, in the
//! same statements. So the solvers know nothing of Java, and every analysis sees the same program.

mod ir;
mod models;
mod program;
mod rapid;
mod solver;
mod table;
mod translate;

use ir::{body, types};
use program::{dispatch, entries};
use solver::{context_selector as contexts, heap_model as heap, points_to_set as sets};

pub(crate) use body::{Body, Call, Callee, Statement, Touch, Var};
pub(crate) use contexts::{InstanceId, Place, Sensitivity};
pub(crate) use entries::{Role, roots};
pub(crate) use program::{Arenas, Declaration, Field, FieldId, MethodId, MethodKind, Program};
pub(crate) use rapid::Rapid;
pub use solver::Budget;
pub(crate) use solver::Solver;
pub(crate) use table::{Id, Table, id};
pub(crate) use types::{Origin, Shape, TypeId, Types};

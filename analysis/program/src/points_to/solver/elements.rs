//! What the solver tells apart: abstract objects, and methods in their contexts.
//!
//! As in Tai-e, the prefix `Cs` means *context-sensitive*. Objects and contexts refer to each other: a method's
//! context is its receiver, and an object's heap context comes from the method that creates it.

use index_vec::define_index_type;

use crate::points_to::ir::{MethodId, StatementId, TypeId};

define_index_type! { pub struct ObjectId = u32; }
define_index_type! { pub struct CsMethodId = u32; }

/// A statement that creates an object.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct AllocationSite {
    pub method: MethodId,
    pub statement: StatementId,
}

/// A statement that calls a method.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct CallSite {
    pub method: MethodId,
    pub statement: StatementId,
}

/// A call site in one context of its method.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct CsCallSite {
    pub caller: CsMethodId,
    pub statement: StatementId,
}

/// A method in one context.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct CsMethod {
    pub method: MethodId,
    pub context: Context,
}

/// What tells the calls of one method apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Context {
    Empty,
    Receiver(ObjectId),
    /// The call of a static method, and the receiver of its caller.
    Static(CallSite, Option<ObjectId>),
    /// A model is analysed as if it stood in the place of its call.
    Inlined(CsCallSite),
}

/// An abstract object, which stands for many of a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Object {
    pub class: TypeId,
    /// `None` if it stands for all the objects of its class.
    pub site: Option<AllocationSite>,
    pub(super) context: HeapContext,
}

/// What tells the objects of one allocation site apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum HeapContext {
    Empty,
    /// Where the receiver of the creating method was created.
    Receiver(AllocationSite),
    /// Where the creating method, a static one, was called.
    Static(CallSite),
    /// The creating method with its whole context.
    Method(CsMethodId),
}

/// An edge of the context-sensitive call graph.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct CallEdge {
    pub caller: CsMethodId,
    pub statement: StatementId,
    pub callee: CsMethodId,
}

//! What a method does with references. The analyses are flow-insensitive, so the order of statements means nothing.

use index_vec::{IndexVec, define_index_type};
use smallvec::SmallVec;

use super::symbols::{FieldId, MessageId, MethodId};
use super::types::TypeId;

define_index_type! {
    /// A variable of one body.
    pub struct Var = u32;
}

define_index_type! {
    /// A statement of one body.
    pub struct StatementId = u32;
}

impl Var {
    /// What the method returns.
    pub const RESULT: Self = Self::from_raw_unchecked(0);
    /// What the method throws.
    pub const THROWN: Self = Self::from_raw_unchecked(1);
}

/// Which objects may enter a variable.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Filter {
    Any,
    Is(TypeId),
    IsNot(TypeId),
    /// Any but those of modelled classes. No handler needs to be told of the JDK's exceptions.
    Unmodelled,
    /// Any but the stand-ins for held objects.
    NoStandIn,
}

#[derive(Debug)]
pub(crate) enum Statement {
    /// `to = new class`
    New {
        class: TypeId,
        to: Var,
    },
    /// `to = from`
    Move {
        from: Var,
        to: Var,
    },
    /// `to = base.field`
    Load {
        base: Var,
        field: FieldId,
        to: Var,
    },
    /// `base.field = from`
    Store {
        base: Var,
        field: FieldId,
        from: Var,
    },
    /// `to = global`
    Get {
        global: FieldId,
        to: Var,
    },
    /// `global = from`
    Put {
        global: FieldId,
        from: Var,
    },
    Call(Call),
}

#[derive(Debug)]
pub(crate) struct Call {
    pub callee: Callee,
    pub arguments: Arguments,
    pub result: Option<Var>,
    /// Receives what the callee throws.
    pub thrown: Var,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Callee {
    Direct(MethodId),
    /// The message goes to each object in the first argument.
    Virtual(MessageId),
}

/// Arguments or parameters. Position 0 is the receiver's, even if there is none. A primitive value has no variable.
pub(crate) type Arguments = SmallVec<[Option<Var>; 3]>;

/// How an instruction makes its class depend on others. The relation diagram gets its edges from these.
#[derive(Debug, Clone, Copy)]
pub(crate) enum ClassDependence {
    /// It calls a method or accesses a field of the objects in a variable.
    Receiver {
        object: Var,
        declared: TypeId,
    },
    /// It calls a static method or accesses a static field of this class.
    Static(TypeId),
    Creation(TypeId),
    /// It makes a lambda with this interface.
    Implementation(TypeId),
    /// It makes a method reference, whose model `method` has the receivers in the variable `object`.
    Reference {
        method: MethodId,
        object: Var,
        declared: TypeId,
    },
}

/// A read or a write of an object's field, primitive or not.
#[derive(Debug, Clone, Copy)]
pub(crate) struct FieldAccess {
    /// The label of its instruction.
    pub at: u16,
    pub base: Var,
    pub field: FieldId,
    pub writes: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Body {
    pub variables: IndexVec<Var, Filter>,
    pub parameters: Arguments,
    pub statements: IndexVec<StatementId, Statement>,
    /// For each variable, the loads, stores and virtual calls that have it as their base.
    pub dereferences: IndexVec<Var, SmallVec<[StatementId; 2]>>,
    pub may_throw: bool,
    /// Each with the offset of its instruction. A model has none.
    pub dependences: Vec<(u16, ClassDependence)>,
    /// The label of each statement's instruction. A model has none.
    pub labels: IndexVec<StatementId, u16>,
    /// The accesses to the project's fields.
    pub accesses: Vec<FieldAccess>,
}

impl Statement {
    /// The variable whose objects it acts on one by one.
    pub fn base(&self) -> Option<Var> {
        match self {
            Self::Load { base, .. } | Self::Store { base, .. } => Some(*base),
            Self::Call(Call { callee: Callee::Virtual(_), arguments, .. }) => arguments[0],
            _ => None,
        }
    }
}

impl Body {
    pub fn declared_type(&self, variable: Var) -> Option<TypeId> {
        match self.variables[variable] {
            Filter::Is(declared) => Some(declared),
            _ => None,
        }
    }

    pub fn receiver(&self) -> Option<Var> {
        self.parameters.first().copied().flatten()
    }

    /// The parameters that are references, without the receiver.
    pub fn reference_parameters(&self) -> impl Iterator<Item = Var> {
        self.parameters.iter().skip(1).flatten().copied()
    }
}

//! What the caller of [`instrument_class`](crate::instrument_class) decides.

use ducat_data::{ClassChanges, FlowPlan, Scope, ScopeSet};
use ducat_method::members::FieldRef;

use crate::project::{ProjectClasses, Role};

/// The default is method scope, for a class of the project that is loading.
#[derive(Default)]
pub struct Options<'o> {
    /// The scopes to probe for, besides method scope. One gets no probes if its input below is missing, or if the
    /// timing does not allow it.
    pub scopes: ScopeSet,
    pub role: Role,
    pub timing: Timing,
    /// The class as another tool has rewritten it. It gets the probes that are planned on the original.
    pub rewritten: Option<&'o [u8]>,
    /// For flow scope: where in the class a chosen value can get.
    pub flow_plan: Option<FlowPlan>,
    /// For state scope: the instructions of the class that change an object.
    pub changes: Option<ClassChanges>,
    /// For class scope: the project's other classes.
    pub project: Option<&'o ProjectClasses<'o>>,
    /// For context scope, which also needs class scope: the JVM's numbers for methods and fields.
    pub context_numbering: Option<&'o dyn ContextNumbering>,
}

/// Hands out the numbers by which probes name methods and fields. They are unique in a JVM, and never 0.
pub trait ContextNumbering {
    /// Takes `count` numbers in a row, and returns the first.
    fn number_methods(&self, count: usize) -> usize;

    /// Takes a number for a field as one class names it.
    fn number_field(&self, field: FieldRef) -> usize;
}

/// When a class is rewritten.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    #[default]
    OnLoad,
    /// The class carries its own table, so that the agent has only to relocate it. One with nothing to probe stays
    /// as it is.
    AheadOfTime,
}

impl Timing {
    /// The other scopes need the agent to know more about a class than its site table.
    pub fn possible_scopes(self) -> ScopeSet {
        match self {
            Self::OnLoad => ScopeSet::all(),
            Self::AheadOfTime => Scope::Method | Scope::State | Scope::Path,
        }
    }
}

impl Options<'_> {
    pub(crate) fn has(&self, scope: Scope) -> bool {
        (self.scopes & self.timing.possible_scopes()).contains(scope)
    }

    /// Whether the class gets the probes of a deeper scope.
    pub(crate) fn probes(&self, scope: Scope) -> bool {
        self.role == Role::Measured && self.has(scope)
    }

    /// The changes, if the class gets the probes of state scope.
    pub(crate) fn state_changes(&self) -> Option<&ClassChanges> {
        if self.probes(Scope::State) { self.changes.as_ref() } else { None }
    }
}

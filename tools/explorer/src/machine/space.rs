//! The concrete states of a class, and what each call does on each of them.

use index_vec::{IndexVec, define_index_type};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::calls::{CallId, CallList};
use super::facets::Outline;
use crate::executor::{FactId, Halt, Shape};
use crate::expression::{Expression, Program};
use crate::types::{OperationId, TypeId};

// How often one call, and all calls of a method together, may be cut off before they are given up.
const MAX_HALTS_OF_CALL: usize = 2;
const MAX_HALTS_OF_METHOD: usize = 4;

define_index_type! {
    /// A concrete state.
    pub struct ConcreteId = u32;
}

define_index_type! {
    /// An interned list of the branches that a call took.
    pub struct BranchesId = u32;
}

pub struct StateSpace {
    pub calls: CallList,
    pub creations: Vec<Creation>,
    pub states: IndexVec<ConcreteId, ConcreteState>,
    pub by_shape: FxHashMap<Shape, ConcreteId>,
    pub halted_calls: Vec<HaltedCall>,
    branch_lists: IndexSet<Vec<FactId>, FxBuildHasher>,
}

pub struct ConcreteState {
    pub shape: Shape,
    path: Path,
    /// Present once all calls have been made on the state.
    pub expansion: Option<Expansion>,
    /// Whether the exploration came to it, so that its program is a shortest one. Otherwise only tests did.
    pub is_explored: bool,
}

/// How to get an object into a concrete state.
pub enum Path {
    Program(Program),
    After(ConcreteId, CallId),
}

pub struct Expansion {
    pub fields: Vec<ShownField>,
    pub edges: Vec<Edge>,
    /// What the methods without parameters gave, if they left the state as it was.
    pub answers: Vec<(OperationId, Outline)>,
}

/// The value of a field, in a form that may be shown.
#[derive(Debug, PartialEq)]
pub struct ShownField {
    pub name: String,
    pub value: String,
    /// What little a slice needs to know of the value, as in `is empty`.
    pub outline: Outline,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub call: CallId,
    pub outcome: Outcome,
}

/// A call that may make the subject.
pub struct Creation {
    pub call: Expression,
    pub outcome: Outcome,
}

#[derive(Clone, Copy)]
pub enum Outcome {
    Ends {
        /// `None` if the call was to make the object, and threw.
        to: Option<ConcreteId>,
        thrown: Option<TypeId>,
        branches: BranchesId,
    },
    Halts(Halt),
}

#[derive(Clone, Copy)]
pub struct HaltedCall {
    pub state: ConcreteId,
    pub call: CallId,
    pub reason: Halt,
}

impl Outcome {
    /// `None` for a call that was cut off.
    pub fn branches(self) -> Option<BranchesId> {
        match self {
            Self::Ends { branches, .. } => Some(branches),
            Self::Halts(_) => None,
        }
    }
}

impl StateSpace {
    pub fn new(calls: CallList) -> Self {
        Self {
            calls,
            creations: Vec::new(),
            states: IndexVec::new(),
            by_shape: FxHashMap::default(),
            halted_calls: Vec::new(),
            branch_lists: IndexSet::default(),
        }
    }

    /// Forgets all states, and what was called on them.
    pub fn clear(&mut self) {
        self.creations.clear();
        self.states.clear();
        self.by_shape.clear();
        self.halted_calls.clear();
    }

    /// The state of this shape. If it is new, it is reached by `path`.
    pub fn state_of(&mut self, shape: Shape, path: Path) -> ConcreteId {
        let new_state =
            || self.states.push(ConcreteState { shape, path, expansion: None, is_explored: false });
        *self.by_shape.entry(shape).or_insert_with(new_state)
    }

    /// The states on which all calls have been made.
    pub fn expanded(&self) -> impl Iterator<Item = (ConcreteId, &Expansion)> {
        self.states.iter_enumerated().filter_map(|(id, state)| Some((id, state.expansion.as_ref()?)))
    }

    /// A program that leaves its subject in this state.
    pub fn program_of(&self, state: ConcreteId) -> Program {
        match self.states[state].path {
            Path::Program(ref program) => program.clone(),
            Path::After(before, call) => self.program_with(before, call),
        }
    }

    /// A program that makes a call on a state.
    pub fn program_with(&self, state: ConcreteId, call: CallId) -> Program {
        let mut program = self.program_of(state);
        program.push(self.calls[call].clone());
        program
    }

    pub fn intern_branches(&mut self, mut branches: Vec<FactId>) -> BranchesId {
        branches.sort_unstable();
        let (index, _) = self.branch_lists.insert_full(branches);
        BranchesId::from_usize(index)
    }

    /// In the order of their ids.
    pub fn branch_lists(&self) -> impl Iterator<Item = &Vec<FactId>> {
        self.branch_lists.iter()
    }

    /// Whether a call is no longer made, since it or its method was cut off too often.
    pub fn is_given_up(&self, call: CallId) -> bool {
        self.is_given_up_after(call, [])
    }

    /// Whether a call is to be given up, if these calls have halted too.
    pub fn is_given_up_after(&self, call: CallId, more_halted: impl IntoIterator<Item = CallId>) -> bool {
        let halted = self.halted_calls.iter().map(|halted| halted.call).chain(more_halted);
        let method = self.calls.operation_of(call);
        let of_method: Vec<_> = halted.filter(|&other| self.calls.operation_of(other) == method).collect();
        let of_call = of_method.iter().filter(|&&other| other == call);
        of_call.count() >= MAX_HALTS_OF_CALL || of_method.len() >= MAX_HALTS_OF_METHOD
    }
}

//! What is known so far of the samples of each type.

use std::rc::Rc;

use ducat_method::conditions::Literal;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::expression::Expression;
use crate::types::{OperandType, OperationId, TypeId};

#[derive(Default)]
pub struct SampleCache {
    /// The user's values.
    pub(super) given: FxHashMap<TypeId, Vec<Expression>>,
    /// The constants that the subject compares against.
    pub(super) constants: Vec<Literal>,
    pub(super) subject_uses_files: bool,
    /// Whether a new object gets values for its injected fields.
    pub fills_fields: bool,
    /// Present if arguments may be mocks: the types that the project's tests mock.
    pub(super) mocked: Option<FxHashSet<String>>,
    pub(super) samples: FxHashMap<OperandType, Rc<Samples>>,
    pub(super) factories: FxHashMap<TypeId, Rc<[OperationId]>>,
    /// The classes whose samples are being made, each for an argument of the one before.
    pub(super) in_progress: Vec<TypeId>,
}

/// The values that are tried for one type.
#[derive(Default)]
pub struct Samples {
    /// The plainest comes first.
    pub all: Vec<Expression>,
    usual_count: usize,
    /// Whether the user has named them, and so wants no others.
    pub is_given: bool,
}

impl Samples {
    pub(super) fn of(values: impl IntoIterator<Item = Expression>, usual_count: usize) -> Self {
        Self { all: without_duplicates(values), usual_count, is_given: false }
    }

    pub(super) fn given(values: &[Expression]) -> Self {
        Self { is_given: true, ..Self::of(values.to_vec(), values.len()) }
    }

    /// The first few. A state machine is explored with only these, while a search for tests takes all.
    pub fn usual(&self) -> &[Expression] {
        &self.all[..self.usual_count.min(self.all.len())]
    }
}

/// The first of equal values stays.
pub(super) fn without_duplicates(values: impl IntoIterator<Item = Expression>) -> Vec<Expression> {
    let mut seen = FxHashSet::default();
    values.into_iter().filter(|value| seen.insert(value.clone())).collect()
}

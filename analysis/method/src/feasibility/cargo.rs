//! What is known of a value as it passes from one method to another.

use smallvec::SmallVec;

use super::project::Project;
use super::range::Range;
use super::shape::{ClassKey, Shape};
use super::state::{Assumed, Cause, State, Value};
use super::texts::TextTest;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Cargo {
    pub(super) value: Facts,
    /// For an argument or a result: what the call passes, slot by slot.
    pub(super) arguments: Vec<Facts>,
}

/// What is known of one value and stays true, whatever runs.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Facts {
    pub shape: Shape,
    /// The classes that it has been tested for, each with the answer.
    classes: SmallVec<[(ClassKey, bool); 1]>,
    /// The same for the literals that it has been compared with.
    texts: Vec<(TextTest, bool)>,
}

impl Cargo {
    pub(super) fn of(state: &State, value: Value, arguments: &[Value]) -> Self {
        let arguments = arguments.iter().map(|&argument| Facts::of(state, argument)).collect();
        Self { value: Facts::of(state, value), arguments }
    }

    pub(super) fn join(&mut self, other: &Self) {
        self.value.join(&other.value);
        for (known, other) in self.arguments.iter_mut().zip(&other.arguments) {
            known.join(other);
        }
    }
}

impl Facts {
    fn of(state: &State, value: Value) -> Self {
        let mut classes: SmallVec<_> = state.tested_classes(value).collect();
        classes.sort_unstable();
        let mut texts: Vec<_> = state
            .tested_texts(value)
            .map(|(test, answer)| (test, state.range(answer) != Range::ZERO))
            .collect();
        texts.sort_unstable();
        Self { shape: state.shape(value), classes, texts }
    }

    fn join(&mut self, other: &Self) {
        self.shape = self.shape.or(other.shape);
        self.classes.retain(|test| other.classes.contains(test));
        self.texts.retain(|test| other.texts.contains(test));
    }

    /// Takes them to hold of a value.
    pub fn assume(&self, project: &Project, state: &mut State, value: Value) -> Assumed {
        state.constrain(value, self.shape, Cause::Way)?;
        for &test in &self.texts {
            state.assume_text(project, value, test, Cause::Way)?;
        }
        self.classes.iter().try_for_each(|&test| state.assume_test(project, value, test, Cause::Way))
    }
}

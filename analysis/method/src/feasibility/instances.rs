//! What a state knows of the classes that its values are instances of.

use super::project::Project;
use super::range::Range;
use super::shape::{ClassKey, Shape};
use super::state::{Assumed, Cause, Key, State, Value};
use super::types;

impl State {
    /// The classes that a value has been tested for, each with the answer.
    pub(super) fn tested_classes(&self, value: Value) -> impl Iterator<Item = (ClassKey, bool)> {
        self.properties.iter().filter_map(move |known| match known.key {
            Key::IsInstance(class) if known.operands[0].is_same(value) => {
                Some((class, self.range(known.value).constant()? != 0))
            }
            _ => None,
        })
    }

    /// Whether a value is an instance of a class unless it is `null`, if that is known.
    pub(super) fn is_instance(&self, project: &Project, value: Value, class: ClassKey) -> Option<bool> {
        if let Some(exact) = self.class(value)
            && let Some(answer) = types::is_subtype(project, exact, class)
        {
            return Some(answer);
        }
        self.tested_classes(value).find_map(|(tested, passed)| match passed {
            true if types::is_subtype(project, tested, class) == Some(true) => Some(true),
            true => types::are_disjoint(project, tested, class).then_some(false),
            false => (types::is_subtype(project, class, tested) == Some(true)).then_some(false),
        })
    }

    /// The result of an `instanceof`.
    pub(super) fn test_class(&mut self, project: &Project, value: Value, class: ClassKey) -> Value {
        let range = self.range(value);
        let known = match self.is_instance(project, value, class) {
            _ if range == Range::ZERO => Range::ZERO,
            Some(false) => Range::ZERO,
            Some(true) if !range.has(0) => Range::exactly(1),
            _ => Range::BOOLEAN,
        };
        let cause = self.symbol(value).cause;
        match self.property(Key::IsInstance(class), value) {
            Some(earlier) if known.includes(self.range(earlier)) => earlier,
            Some(_) => self.fresh(Shape::of(known), cause),
            None => self.ask(Key::IsInstance(class), value, Shape::of(known), cause),
        }
    }

    /// Takes an `instanceof` to give some answer.
    pub(super) fn assume_test(
        &mut self,
        project: &Project,
        value: Value,
        test: (ClassKey, bool),
        cause: Cause,
    ) -> Assumed {
        let (class, passed) = test;
        let answer = self.test_class(project, value, class);
        self.narrow(answer, Range::exactly(passed.into()), cause)?;
        if passed { self.narrow(value, Range::NOT_NULL, cause) } else { Ok(()) }
    }
}

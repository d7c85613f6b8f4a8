//! A program that the search is working on, and the ways to put two together.

use super::nesting::has_literals;
use crate::executor::StepResult;
use crate::expression::{Expression, Program, cost_of, with_steps, without_step};
use crate::types::{TypeId, Types};

/// How the names of methods start that a test calls only to check what they give.
const QUERIES: [&str; 8] = ["get", "is", "has", "size", "length", "contains", "equals", "toString"];

// What adds to the cost of a step in a test.
const COST_OF_THROW: usize = 120;
const COST_OF_ODD_ARGUMENT: usize = 12;
const COST_OF_NO_RESULT: usize = 40;
const COST_OF_DEPRECATED: usize = 30;
const COST_OF_INTERNAL: usize = 150;

/// How far a program is from what the class may meet in earnest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unlikeliness {
    Ordinary,
    /// A mock gives null for all that it has no answer to.
    HasMock,
    PassesNull,
    /// Any method of such an object may fail.
    BuildsWithNull,
}

#[derive(Clone, Default)]
pub struct Sequence {
    pub program: Program,
    /// The class of each step's result: as it ran or, for a new step, as it is declared.
    pub classes: Vec<Option<TypeId>>,
}

/// Which steps of a donor are copied.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// The last step, and those that it needs.
    LastStep,
    All,
}

/// Says that the donor's calls on one of its objects are to be made on an object of the recipient.
#[derive(Clone, Copy)]
pub struct SameObject {
    pub in_donor: usize,
    pub in_recipient: usize,
}

impl Sequence {
    pub fn of_step(step: Expression, class: Option<TypeId>) -> Self {
        Self { program: vec![step], classes: vec![class] }
    }

    pub fn len(&self) -> usize {
        self.program.len()
    }

    pub fn first_steps(&self, count: usize) -> Self {
        Self { program: self.program[..count].into(), classes: self.classes[..count].into() }
    }

    /// `steps` are numbered as if they already stood at `at`.
    pub fn insert(&mut self, at: usize, steps: Self) {
        self.program = with_steps(&self.program, at, steps.program);
        self.classes.splice(at..at, steps.classes);
    }

    /// Copies steps of `donor` to the position `at`.
    pub fn graft(&mut self, at: usize, donor: &Self, extent: Extent, same: Option<SameObject>) {
        let replaced = same.map(|same| same.in_donor);
        let is_copied = donor.steps_to_copy(extent, replaced);
        let mut new_positions = vec![None; donor.len()];
        if let Some(SameObject { in_donor, in_recipient }) = same {
            new_positions[in_donor] = Some(in_recipient);
        }
        let mut copies = Self::default();
        for (position, step) in donor.program.iter().enumerate() {
            if is_copied[position]
                && let Some(copy) = step.try_renumbered(|used| new_positions[used])
            {
                new_positions[position] = Some(at + copies.len());
                copies.program.push(copy);
                copies.classes.push(donor.classes[position]);
            }
        }
        self.insert(at, copies);
    }

    /// A backward slice from the last step, for each step whether it is in. `replaced` never is, and neither are the
    /// earlier calls on it.
    fn steps_to_copy(&self, extent: Extent, replaced: Option<usize>) -> Vec<bool> {
        let mut is_copied = vec![false; self.len()];
        for step in (0..self.len()).rev().filter(|&step| Some(step) != replaced) {
            let is_used = |object| {
                (step + 1..self.len()).any(|user| is_copied[user] && self.program[user].uses(object))
            };
            // A call on a view or an iterator prepares that for the later ones.
            let prepared = self.program[step].receiver_step().filter(|&object| Some(object) != replaced);
            is_copied[step] = extent == Extent::All
                || step + 1 == self.len()
                || is_used(step)
                || prepared.is_some_and(is_used);
        }
        is_copied
    }
}

impl Unlikeliness {
    pub fn of(program: &[Expression]) -> Self {
        let has_null = |step: &Expression| step.has(&|part| *part == Expression::Null);
        match program.iter().position(has_null) {
            Some(step) if program.iter().any(|later| later.receiver_step() == Some(step)) => {
                Self::BuildsWithNull
            }
            Some(_) => Self::PassesNull,
            None if program.iter().any(|step| step.has(&|part| matches!(part, Expression::Mock(..)))) => {
                Self::HasMock
            }
            None => Self::Ordinary,
        }
    }
}

/// Whether a call is of a method that a public class keeps from its users.
pub fn is_internal(call: &Expression, types: &Types) -> bool {
    let Some(operation) = call.operation().map(|id| &types[id]) else { return false };
    !operation.is_public && types.description(operation.owner).is_some_and(|owner| owner.is_public)
}

/// The [cost](cost_of) of a program as a test, which should rather use what the class offers its users today.
pub fn cost_as_test(program: &[Expression], types: &Types) -> usize {
    let is_deprecated = |part: &Expression| {
        let operation = part.operation().map(|id| &types[id]);
        operation.is_some_and(|operation| {
            operation.is_deprecated
                || types.description(operation.owner).is_some_and(|owner| owner.is_deprecated)
        })
    };
    // A reader wonders about a null, and about one of the test's own objects where any value or a lambda would do.
    let has_odd_argument = |part: &Expression| match part {
        Expression::Call(id, operands) => {
            // Kotlin's types say where a null is welcome.
            let is_kotlin = types.description(types[*id].owner).is_some_and(|owner| owner.is_kotlin);
            let takes_any = |class| {
                class == TypeId::OBJECT
                    || types.description(class).is_some_and(|class| class.is_jdk && class.function.is_some())
            };
            operands[types[*id].first_parameter()..].iter().zip(types[*id].parameters()).any(
                |(argument, parameter)| {
                    *argument == Expression::Null && !is_kotlin
                        || matches!(argument, Expression::Result(_)) && takes_any(parameter.class)
                },
            )
        }
        _ => false,
    };
    cost_of(program)
        + COST_OF_ODD_ARGUMENT * program.iter().filter(|step| step.has(&has_odd_argument)).count()
        + COST_OF_DEPRECATED * program.iter().filter(|step| step.has(&is_deprecated)).count()
        + COST_OF_INTERNAL * program.iter().filter(|step| is_internal(step, types)).count()
}

/// The [cost](cost_as_test) of a step that has run. A test should rather not throw.
pub fn cost_in_test(call: &Expression, step: &StepResult, types: &Types) -> usize {
    cost_as_test(std::slice::from_ref(call), types) + COST_OF_THROW * usize::from(step.threw)
}

/// What adds to the cost of a test that ends in this step. A literal is surer to give an assertion than an object
/// or an effect is.
pub fn cost_as_last(call: &Expression, types: &Types) -> usize {
    match call.class(types) {
        Some(TypeId::VOID) => COST_OF_NO_RESULT,
        Some(class) if has_literals(class) => 0,
        _ => COST_OF_NO_RESULT / 2,
    }
}

/// A program without the steps that its last seems not to need: queries, and calls on objects that it never meets.
pub fn trimmed(program: &[Expression], types: &Types) -> Program {
    // A method that gives its receiver's class is taken to give its receiver.
    let mut objects = Vec::new();
    for (position, step) in program.iter().enumerate() {
        let is_same = |&receiver: &usize| step.class(types) == program[receiver].class(types);
        objects.push(step.receiver_step().filter(is_same).map_or(position, |receiver| objects[receiver]));
    }
    let mut kept = program.to_vec();
    let mut needed = vec![program.len() - 1];
    for (position, step) in program.iter().enumerate().rev().skip(1) {
        let is_used = |step: usize| needed.iter().any(|&user| program[user].uses(step));
        let is_met = |receiver: usize| {
            (0..program.len()).any(|other| objects[other] == objects[receiver] && is_used(other))
        };
        let is_query =
            step.operation().is_some_and(|id| QUERIES.iter().any(|start| types[id].name.starts_with(start)));
        if is_used(position) || !is_query && step.receiver_step().is_some_and(is_met) {
            needed.push(position);
        } else {
            kept = without_step(&kept, position);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::program;

    fn sequence(text: &str) -> Sequence {
        let program = program(text);
        Sequence { classes: vec![None; program.len()], program }
    }

    #[test]
    fn a_graft_brings_what_its_last_step_needs() {
        let same = Some(SameObject { in_donor: 0, in_recipient: 0 });
        for (donor, extent, same, expected) in [
            ("s p0 q0", Extent::LastStep, same, "a b0 q0"),
            ("s p0 q0", Extent::All, same, "a b0 p0 q0"),
            // `i` is an iterator, which `n` moves on before `r`.
            ("s p0 i0 n2 r2", Extent::LastStep, same, "a b0 i0 n2 r2"),
            ("s x p0 q0", Extent::LastStep, None, "a b0 s p2 q2"),
        ] {
            let mut grafted = sequence("a b0");
            grafted.graft(2, &sequence(donor), extent, same);
            assert_eq!(grafted.program, program(expected), "{donor}");
            assert_eq!(grafted.classes.len(), grafted.len());
        }
    }
}

//! Finds out what each test is to assert, by running it twice and taking what is the same both times.

use super::accidents::Accidents;
use super::cases::Case;
use super::commands::{Command, commands_of};
use super::goals::Goals;
use super::nesting::{with_fewer_steps, with_steps_for_objects};
use super::observers::{Observers, observers_of};
use crate::executor::{Observe, StepResult};
use crate::expression::{Expression, Program};
use crate::types::{OperationId, OperationKind, TypeId, Types};
use crate::{Explorer, Result};

/// A value or a message that is more to read is not asserted.
const MAX_VALUE_COST: usize = 300;

/// These classes compare by identity.
const WITHOUT_EQUALS: [&str; 2] = ["StringBuilder", "ArrayDeque"];

/// What a test expects of a step.
pub enum Expectation {
    Throws {
        /// The nearest class of the exception that the test can name.
        class: TypeId,
        /// `None` if it has none, or not always the same.
        message: Option<String>,
    },
    Gives(Expression),
    /// It gives an object that has no literal, or not always the same.
    GivesObject,
    Returns,
}

pub struct Test {
    pub case: Case,
    /// The position of the call under test. The steps before it prepare it, and those after it show its effect.
    pub call_under_test: usize,
    /// One for each step.
    pub expectations: Vec<Expectation>,
    /// The calls on mocks that it verifies.
    pub commands: Vec<Command>,
    /// Whether a small change makes the call throw or give null, so that it is worth asserting that it does not.
    pub is_near_failure: bool,
}

impl Test {
    /// Whether it asserts more than that its call returns, or gives some object.
    pub fn has_firm_assertion(&self) -> bool {
        let is_firm = |expectation: &Expectation| {
            matches!(expectation, Expectation::Throws { .. } | Expectation::Gives(_))
        };
        self.expectations[self.call_under_test..].iter().any(is_firm) || !self.commands.is_empty()
    }

    pub fn asserts_something(&self) -> bool {
        self.has_firm_assertion() || self.is_near_failure
    }

    /// Whether it goes on after an exception, which few users of a class do.
    pub fn throws_early(&self) -> bool {
        self.expectations[..self.call_under_test]
            .iter()
            .any(|expectation| matches!(expectation, Expectation::Throws { .. }))
    }
}

/// `None` if the case does not end the same way twice, or ends in an accident.
pub fn test_of(
    explorer: &mut Explorer,
    goals: &mut Goals,
    accidents: &mut Accidents,
    mut case: Case,
) -> Result<Option<Test>> {
    let mut program = with_steps_for_objects(case.program, explorer.types());
    let last = program.len() - 1;
    let Observers { calls, contrasts, is_near_failure } =
        observers_of(explorer, goals, accidents, &program, case.lead)?;
    program.extend(calls);
    let program = through_declared_types(explorer, program)?;
    let (program, call_under_test) = with_fewer_steps(program, last, explorer.types());

    let trials = explorer.executor.run(&[], &[program.clone(), program.clone()], Observe::VALUES)?;
    let steps: Vec<_> = trials[0].steps.iter().zip(&trials[1].steps).collect();
    let is_sound = |&(step, again): &(&StepResult, &StepResult)| {
        step.threw == again.threw && step.class == again.class && accidents.is_testable(step, explorer)
    };
    if steps.len() < program.len() || !steps.iter().all(is_sound) {
        return Ok(None);
    }
    let commands = commands_of(explorer, &steps, call_under_test, &contrasts)?;
    let expect = |(call, (step, again))| expectation_of(explorer, call, step, again);
    let expectations = program.iter().zip(steps).map(expect).collect::<Result<_>>()?;
    case.program = program;
    let (commands, others) = commands.into_iter().partition(|command| command.is_telling);
    let mut test = Test { case, call_under_test, expectations, commands, is_near_failure };
    if !test.has_firm_assertion() {
        test.commands = others;
    }
    Ok(Some(test))
}

/// The search calls an object as what it turned out to be. A test needs no cast for a method of the declared type.
fn through_declared_types(explorer: &mut Explorer, mut program: Program) -> Result<Program> {
    for at in 0..program.len() {
        let declared = program[at].receiver_step().and_then(|step| program[step].class(explorer.types()));
        let (Some(declared), Expression::Call(id, _)) = (declared, &mut program[at]) else { continue };
        let description = explorer.describe(declared)?;
        let types = explorer.types();
        let called = &types[*id];
        let is_same = |&other: &OperationId| {
            let other = &types[other];
            other.name == called.name
                && other.descriptor == called.descriptor
                && other.parameters() == called.parameters()
                && other.is_accessible
        };
        if called.kind == OperationKind::Instance
            && description.is_accessible
            && !types.fits(declared, called.owner)
        {
            *id = description.operations.iter().copied().find(is_same).unwrap_or(*id);
        }
    }
    Ok(program)
}

/// `step` and `again` are the results of the call in two runs.
fn expectation_of(
    explorer: &mut Explorer,
    call: &Expression,
    step: &StepResult,
    again: &StepResult,
) -> Result<Expectation> {
    let declared = call.class(explorer.types());
    let Some(class) = step.class else {
        let is_void = declared == Some(TypeId::VOID);
        return Ok(if is_void { Expectation::Returns } else { Expectation::Gives(Expression::Null) });
    };
    if step.threw {
        for &ancestor in &explorer.describe(class)?.ancestors {
            if explorer.describe(ancestor)?.is_accessible {
                let is_fit = |message: &String| step.value == again.value && message.len() <= MAX_VALUE_COST;
                return Ok(Expectation::Throws {
                    class: ancestor,
                    message: step.value.clone().filter(is_fit),
                });
            }
        }
    }
    // A hash may stem from an address, which is often the same in two runs.
    let is_hash = call.operation().is_some_and(|id| explorer.types()[id].name == "hashCode");
    if let Some(text) = &step.value
        && step.value == again.value
        && !is_hash
        && let Ok(value) = explorer.parse(text, TypeId::OBJECT)?
        && value.cost() <= MAX_VALUE_COST
        && can_be_compared(&value, declared, explorer.types())
    {
        return Ok(Expectation::Gives(value));
    }
    Ok(if declared.is_some_and(TypeId::is_primitive) {
        Expectation::Returns
    } else {
        Expectation::GivesObject
    })
}

/// Whether an assertion can compare a value with the result of a call of the `declared` type.
pub fn can_be_compared(value: &Expression, declared: Option<TypeId>, types: &Types) -> bool {
    let can_be_named = |class| types.description(class).is_some_and(|class| class.is_accessible);
    let can_be_part = |part: &Expression| match part {
        // As in `Arrays.asList(1, 2)`.
        Expression::Array(_, elements) => {
            elements.iter().all(|element| element.parts().is_empty() && can_be_compared(element, None, types))
        }
        _ => can_be_compared(part, None, types),
    };
    let is_comparable = match *value {
        Expression::Array(class, _) => declared == Some(class),
        Expression::Call(id, _) => {
            can_be_named(types[id].owner) && !WITHOUT_EQUALS.contains(&types.simple_name(types[id].owner))
        }
        Expression::Class(class) => can_be_named(class),
        _ => true,
    };
    is_comparable && value.parts().iter().all(can_be_part)
}

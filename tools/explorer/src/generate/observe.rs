//! Finds out what each test is to assert, by running it twice and taking what is the same both times.

use super::cases::Case;
use crate::executor::{Observe, StepResult, Trial};
use crate::expression::{Expression, Program};
use crate::types::{OperationId, OperationKind, TypeId, Types};
use crate::{Explorer, Result};

/// The getters that follow a call which gives no value.
const MAX_GETTERS: usize = 2;

/// A value that is more to read is not asserted.
const MAX_VALUE_COST: usize = 100;

/// How the names of getters start, those that say the most first.
const GETTER_NAMES: [&str; 8] = ["size", "length", "count", "toString", "get", "is", "has", "peek"];

/// These classes compare by identity.
const WITHOUT_EQUALS: [&str; 2] = ["StringBuilder", "ArrayDeque"];

/// What a test expects of a step.
pub enum Expectation {
    /// It throws. This is the nearest class of the exception that the test can name.
    Throws(TypeId),
    Gives(Expression),
    /// It gives an object that has no literal, or not always the same.
    GivesObject,
    Returns,
}

pub struct Test {
    pub case: Case,
    /// One for each step.
    pub expectations: Vec<Expectation>,
}

/// Leaves out the cases that do not end the same way twice.
pub fn tests_of(explorer: &mut Explorer, mut cases: Vec<Case>) -> Result<Vec<Test>> {
    for case in &mut cases {
        let getters = getters_to_add(explorer, &case.program)?;
        case.program.extend(getters);
    }
    let programs: Vec<_> = cases.iter().map(|case| case.program.clone()).collect();
    let first = explorer.executor.run(&[], &programs, Observe::VALUES)?;
    let second = explorer.executor.run(&[], &programs, Observe::VALUES)?;
    let mut tests = Vec::new();
    for ((case, first), second) in cases.into_iter().zip(&first).zip(&second) {
        let steps: Vec<_> = first.steps.iter().zip(&second.steps).collect();
        let ends_alike =
            steps.iter().all(|(step, again)| step.threw == again.threw && step.class == again.class);
        if steps.len() == case.program.len() && ends_alike {
            let expect = |(call, (step, again))| expectation_of(explorer, call, step, again);
            let expectations = case.program.iter().zip(steps).map(expect).collect::<Result<_>>()?;
            tests.push(Test { case, expectations });
        }
    }
    Ok(tests)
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
                return Ok(Expectation::Throws(ancestor));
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
fn can_be_compared(value: &Expression, declared: Option<TypeId>, types: &Types) -> bool {
    let can_be_named = |class| types.description(class).is_some_and(|class| class.is_accessible);
    let can_be_part = |part: &Expression| match part {
        // As in `Arrays.asList(1, 2)`.
        Expression::Array(_, elements) => {
            elements.iter().all(|element| element.parts().is_empty() && can_be_compared(element, None, types))
        }
        _ => can_be_compared(part, None, types),
    };
    let is_comparable = match *value {
        // JUnit 4 has no way to compare arrays of real numbers exactly.
        Expression::Array(class, _) => {
            let element = types.element_of(class).and_then(TypeId::primitive);
            declared == Some(class) && element.is_none_or(|element| !element.is_real())
        }
        Expression::Call(id, _) => {
            can_be_named(types[id].owner) && !WITHOUT_EQUALS.contains(&types.simple_name(types[id].owner))
        }
        Expression::Class(class) => can_be_named(class),
        _ => true,
    };
    is_comparable && value.parts().iter().all(can_be_part)
}

/// For a program whose last call gives no value: the calls of getters that show what that did. If none shows a
/// change, it is the first that works.
fn getters_to_add(explorer: &mut Explorer, program: &Program) -> Result<Vec<Expression>> {
    let last = program.len() - 1;
    let trial = explorer.executor.run(&[], std::slice::from_ref(program), Observe::VALUES)?.remove(0);
    let Some(end) = trial.end_of(program) else { return Ok(Vec::new()) };
    let gives_value = end.value.is_some() && program[last].class(explorer.types()) != Some(TypeId::VOID);
    if end.threw || gives_value {
        return Ok(Vec::new());
    }

    // The call's result, its receiver and the subject.
    let objects = [Some(last), program[last].receiver_step(), Some(0)];
    let mut calls = Vec::new();
    for object in objects.into_iter().flatten() {
        let Some(class) = trial.steps[object].class else { continue };
        for getter in getters_of(explorer, class)? {
            calls.push(vec![Expression::Call(getter, vec![Expression::Result(object)])]);
        }
    }
    let after = explorer.executor.run(program, &calls, Observe::VALUES)?;
    let again = explorer.executor.run(program, &calls, Observe::VALUES)?;
    let before = explorer.executor.run(&program[..last], &calls, Observe::VALUES)?;

    let mut changed = Vec::new();
    let mut first_unchanged = None;
    for (position, call) in calls.into_iter().flatten().enumerate() {
        let value = short_value_of(&after[position]);
        if value.is_none() || value != short_value_of(&again[position]) {
            continue;
        }
        if value == short_value_of(&before[position]) {
            first_unchanged.get_or_insert(call);
        } else if !changed.contains(&call) {
            changed.push(call);
        }
    }
    changed.truncate(MAX_GETTERS);
    Ok(if changed.is_empty() { Vec::from_iter(first_unchanged) } else { changed })
}

/// What a program of one call gave, if that is short enough to assert.
fn short_value_of(trial: &Trial) -> Option<&String> {
    let step = trial.steps.first().filter(|step| !step.threw)?;
    step.value.as_ref().filter(|value| value.len() < MAX_VALUE_COST)
}

/// The getters of a class of the project. The ones that say the most come first.
fn getters_of(explorer: &mut Explorer, class: TypeId) -> Result<Vec<OperationId>> {
    if !explorer.is_of_project(class) {
        return Ok(Vec::new());
    }
    let description = explorer.describe(class)?;
    let mut ranked = Vec::new();
    for &id in &description.operations {
        let operation = &explorer.types()[id];
        let can_be_called = description.is_accessible
            && operation.is_public
            && operation.kind == OperationKind::Instance
            && operation.parameters().is_empty();
        let is_of_interest = operation.declarer != TypeId::OBJECT && operation.name != "hashCode";
        let gives_literal = operation.result.unboxed().is_some() || operation.result == TypeId::STRING;
        let name_rank = GETTER_NAMES.iter().position(|start| operation.name.starts_with(start));
        if can_be_called && is_of_interest && (gives_literal || name_rank.is_some()) {
            ranked.push((!gives_literal, name_rank.unwrap_or(usize::MAX), id));
        }
    }
    ranked.sort_unstable();
    Ok(ranked.into_iter().map(|(_, _, id)| id).collect())
}

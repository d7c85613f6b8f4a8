//! Finds out what each test is to assert.

use super::cases::Case;
use crate::executor::{Step, Trial, Wants};
use crate::expression::{Expression, Program};
use crate::types::{Kind, OperationId, TypeId};
use crate::{Lab, Result};

/// The getters that follow a call which gives no value, and the most that one value may cost to read.
const MAX_OBSERVERS: usize = 2;
const MAX_VALUE_COST: usize = 100;

const VALUES: Wants = Wants { shapes: false, values: true };

pub enum Outcome {
    /// The nearest class of the exception that the test can name.
    Throws(TypeId),
    Gives(Expression),
    /// An object that has no literal, or not always the same.
    GivesObject,
    Returns,
}

pub struct Test {
    pub case: Case,
    /// For each step.
    pub outcomes: Vec<Outcome>,
}

/// Leaves out those that do not end the same way twice.
pub fn all(lab: &mut Lab, mut cases: Vec<Case>) -> Result<Vec<Test>> {
    cases.iter_mut().try_for_each(|case| add_observers(lab, &mut case.program))?;
    let programs = Vec::from_iter(cases.iter().map(|case| case.program.clone()));
    let [first, second] = [(); 2].map(|()| lab.explorer.run(&[], &programs, VALUES));
    let mut tests = Vec::new();
    for (case, (one, other)) in cases.into_iter().zip(first?.iter().zip(&second?)) {
        let steps = || one.steps.iter().zip(&other.steps);
        if steps().count() == case.program.len()
            && steps().all(|(one, other)| (one.threw, one.class) == (other.threw, other.class))
        {
            let outcomes = steps()
                .zip(&case.program)
                .map(|(steps, call)| outcome(lab, call, steps))
                .collect::<Result<_>>()?;
            tests.push(Test { case, outcomes });
        }
    }
    Ok(tests)
}

fn outcome(lab: &mut Lab, call: &Expression, (step, again): (&Step, &Step)) -> Result<Outcome> {
    let (Some(class), declared) = (step.class, call.class(lab.types())) else {
        return Ok(if call.class(lab.types()) == Some(TypeId::VOID) {
            Outcome::Returns
        } else {
            Outcome::Gives(Expression::Null)
        });
    };
    if step.threw {
        for &class in &lab.describe(class)?.lineage {
            if lab.describe(class)?.is_accessible {
                return Ok(Outcome::Throws(class));
            }
        }
    }
    // A hash may stem from an address, which is often the same in two runs.
    let is_hash = call.operation().is_some_and(|it| lab.types()[it].name == "hashCode");
    let text = step.value.as_ref().filter(|_| step.value == again.value && !is_hash);
    let value =
        text.map(|text| lab.parse(text, TypeId::OBJECT, &[], true)).transpose()?.and_then(|it| it.ok());
    Ok(match value.filter(|value| value.cost() <= MAX_VALUE_COST && can_be_compared(lab, value, declared)) {
        Some(value) => Outcome::Gives(value),
        None if declared.is_some_and(|it| it.primitive().is_some()) => Outcome::Returns,
        None => Outcome::GivesObject,
    })
}

fn can_be_compared(lab: &Lab, value: &Expression, declared: Option<TypeId>) -> bool {
    let types = lab.types();
    let is_named = |class| lab.types().description(class).is_some_and(|it| it.is_accessible);
    let has_plain_parts = value.parts().iter().all(|part| match part {
        Expression::Array(_, elements) => {
            elements.iter().all(|it| it.parts().is_empty() && can_be_compared(lab, it, None))
        }
        _ => can_be_compared(lab, part, None),
    });
    has_plain_parts
        && match *value {
            // JUnit 4 has no way to compare arrays of real numbers exactly.
            Expression::Array(class, _) => {
                declared == Some(class)
                    && types.element_of(class).and_then(TypeId::primitive).is_none_or(|it| !it.is_real())
            }
            Expression::Call(id, _) => {
                is_named(types[id].owner)
                    && !["StringBuilder", "ArrayDeque"].contains(&types.simple_name(types[id].owner))
            }
            Expression::Class(class) => is_named(class),
            _ => true,
        }
}

/// After a call that gives no value, adds the getters that show what it did.
fn add_observers(lab: &mut Lab, program: &mut Program) -> Result<()> {
    let last = program.len() - 1;
    let trial = lab.explorer.run(&[], std::slice::from_ref(program), VALUES)?.remove(0);
    let Some(end) = trial.end_of(program).filter(|end| !end.threw) else { return Ok(()) };
    if end.value.is_some() && program[last].class(lab.types()) != Some(TypeId::VOID) {
        return Ok(());
    }
    let receiver =
        if let [Expression::Result(step), ..] = program[last].parts() { Some(*step) } else { None };
    let mut observers = Vec::new();
    for object in [last].into_iter().chain(receiver).chain([0]) {
        let getters =
            trial.steps[object].class.map(|class| getters_of(lab, class)).transpose()?.unwrap_or_default();
        observers.extend(
            getters
                .into_iter()
                .map(|getter| vec![Expression::Call(getter, vec![Expression::Result(object)])]),
        );
    }
    let value_of = |trial: &Trial| {
        trial.steps.first().filter(|step| !step.threw)?.value.clone().filter(|it| it.len() < MAX_VALUE_COST)
    };
    let [after, again] = [(); 2].map(|()| lab.explorer.run(program, &observers, VALUES));
    let before = lab.explorer.run(&program[..last], &observers, VALUES)?;
    let values = after?
        .into_iter()
        .zip(again?)
        .zip(before)
        .map(|((after, again), before)| [after, again, before].each_ref().map(value_of));
    let steady = values.zip(observers).filter(|([after, again, _], _)| after.is_some() && after == again);
    let (changed, others): (Vec<_>, Vec<_>) = steady.partition(|([after, _, before], _)| after != before);
    let mut chosen = Vec::<Expression>::new();
    for (_, observer) in changed.iter().chain(others.iter().take(usize::from(changed.is_empty()))) {
        let is_wanted = chosen.len() < MAX_OBSERVERS && !chosen.contains(&observer[0]);
        chosen.extend(observer.iter().filter(|_| is_wanted).cloned());
    }
    program.extend(chosen);
    Ok(())
}

/// Those that say the most come first.
fn getters_of(lab: &mut Lab, class: TypeId) -> Result<Vec<OperationId>> {
    let description = if lab.is_of_project(class) { lab.describe(class)? } else { return Ok(Vec::new()) };
    let rank = |&id: &OperationId| {
        let operation = &lab.types()[id];
        let is_plain = operation.result.unboxed().is_some() || operation.result == TypeId::STRING;
        let rank = ["size", "length", "count", "toString", "get", "is", "has", "peek"]
            .iter()
            .position(|it| operation.name.starts_with(it));
        let is_getter = operation.kind == Kind::Instance
            && operation.parameters().is_empty()
            && operation.declarer != TypeId::OBJECT;
        let is_getter =
            is_getter && operation.is_public && description.is_accessible && operation.name != "hashCode";
        (is_getter && (is_plain || rank.is_some())).then_some((!is_plain, rank.unwrap_or(usize::MAX), id))
    };
    let mut getters = Vec::from_iter(description.operations.iter().filter_map(rank));
    getters.sort_unstable();
    Ok(getters.into_iter().map(|it| it.2).collect())
}

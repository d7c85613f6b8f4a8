//! Lists the calls by which a test could look at its objects.

use super::nesting::{SINKS, has_literals};
use crate::executor::{Observe, StepResult, Trial};
use crate::expression::{Expression, Program};
use crate::types::{OperationId, OperationKind, TypeId};
use crate::{Explorer, Result};

const MAX_OBJECTS: usize = 5;

/// The getters that are tried on an object, and on what one of those gives.
const MAX_GETTERS: usize = 24;
const MAX_INNER_GETTERS: usize = 6;

/// The texts that are tried on a getter that takes one.
const MAX_KEYS: usize = 4;

/// How the names of getters start, those that say the most first.
const GETTER_NAMES: [&str; 8] = ["size", "length", "count", "toString", "get", "is", "has", "peek"];

/// All that is asked of the JDK's objects.
const GETTERS_OF_JDK: [&str; 4] = ["size", "isPresent", "hasNext", "getMessage"];

/// The words of what a test is about: its call, and the code of its goal.
pub struct Topic(String);

impl Topic {
    pub fn of(call: &str, flow: &str) -> Self {
        Self(format!("{call} {flow}").to_lowercase())
    }

    /// Whether it names the property of a getter.
    pub fn has(&self, getter: &str) -> bool {
        let property = getter.trim_start_matches("get").trim_start_matches("is").to_lowercase();
        property.len() >= 3 && self.0.contains(&property)
    }
}

/// The calls of getters on the last call's result, on its operands, and on the other objects. The likeliest come first.
pub fn candidates(
    explorer: &mut Explorer,
    program: &Program,
    trial: &Trial,
    topic: &Topic,
) -> Result<Vec<Expression>> {
    let last = program.len() - 1;
    let is_sink = |class| SINKS.contains(&explorer.types().name(class));
    let mut objects: Vec<_> =
        (0..=last).rev().filter_map(|step| Some((step, trial.steps[step].returned()?))).collect();
    objects
        .retain(|&(step, class)| !has_literals(class) && (step < last || trial.steps[last].value.is_none()));
    objects.retain(|&(step, _)| step == last || program.iter().any(|later| later.uses(step)));
    // A method that gives its receiver has no result of its own to look at.
    objects.retain(|&(step, _)| !trial.steps[step].gives_receiver);
    objects.sort_by_key(|&(step, class)| {
        (
            !is_sink(class),
            step != last,
            program[last].receiver_step() != Some(step),
            !program[last].uses(step),
        )
    });
    let texts = texts_in(program);
    let mut calls = Vec::new();
    for (step, class) in objects.into_iter().take(MAX_OBJECTS) {
        let mut getters = Vec::new();
        if let Some(declared) = program[step].class(explorer.types()) {
            getters = getters_of(explorer, declared, topic)?;
        }
        if getters.is_empty() {
            getters = getters_of(explorer, class, topic)?;
        }
        for getter in getters.into_iter().take(MAX_GETTERS) {
            let object = Expression::Result(step);
            if explorer.types()[getter].parameters().is_empty() {
                calls.push(Expression::Call(getter, vec![object]));
            } else {
                calls.extend(
                    texts.iter().map(|text| Expression::Call(getter, vec![object.clone(), text.clone()])),
                );
            }
        }
    }
    let inner_calls = inner_candidates(explorer, program, &calls, topic)?;
    calls.extend(inner_calls);
    let classes = classes_of(explorer, &calls, topic)?;
    calls.extend(classes);
    Ok(calls)
}

/// Asks for the class of what the getters of the topic give, where that may be one of the project's subclasses.
fn classes_of(explorer: &mut Explorer, calls: &[Expression], topic: &Topic) -> Result<Vec<Expression>> {
    let of_object = explorer.describe(TypeId::OBJECT)?;
    let types = explorer.types();
    let get_class = of_object.operations.iter().copied().find(|&id| types[id].name == "getClass");
    let is_wanted = |call: &&Expression| {
        call.operation()
            .is_some_and(|id| topic.has(&types[id].name) && explorer.is_of_project(types[id].result))
    };
    Ok(calls
        .iter()
        .filter(is_wanted)
        .filter_map(|call| Some(Expression::Call(get_class?, vec![call.clone()])))
        .collect())
}

/// The calls of getters on those results of `calls` that have no literal.
fn inner_candidates(
    explorer: &mut Explorer,
    program: &Program,
    calls: &[Expression],
    topic: &Topic,
) -> Result<Vec<Expression>> {
    let programs: Vec<_> = calls.iter().map(|call| vec![call.clone()]).collect();
    let trials = explorer.executor.run(program, &programs, Observe::VALUES)?;
    let mut inner_calls = Vec::new();
    for (call, trial) in calls.iter().zip(trials) {
        let Some(class) =
            trial.steps.first().filter(|step| step.value.is_none()).and_then(StepResult::returned)
        else {
            continue;
        };
        let class =
            call.class(explorer.types()).filter(|&declared| declared != TypeId::OBJECT).unwrap_or(class);
        if explorer.is_of_project(class) || explorer.describe(class)?.is_jdk {
            let mut getters = getters_of(explorer, class, topic)?;
            getters.retain(|&getter| explorer.types()[getter].parameters().is_empty());
            inner_calls.extend(
                getters
                    .into_iter()
                    .take(MAX_INNER_GETTERS)
                    .map(|getter| Expression::Call(getter, vec![call.clone()])),
            );
        }
    }
    Ok(inner_calls)
}

/// The first few texts of a program, which may be the keys of what it has stored.
fn texts_in(program: &[Expression]) -> Vec<Expression> {
    let mut texts = Vec::new();
    let mut waiting: Vec<_> = program.iter().rev().collect();
    while let Some(expression) = waiting.pop() {
        if matches!(expression, Expression::Text(_)) && !texts.contains(expression) {
            texts.push(expression.clone());
        }
        waiting.extend(expression.parts().iter().rev());
    }
    texts.truncate(MAX_KEYS);
    texts
}

/// The getters of a class. The ones that say the most come first.
fn getters_of(explorer: &mut Explorer, class: TypeId, topic: &Topic) -> Result<Vec<OperationId>> {
    let description = explorer.describe(class)?;
    let types = explorer.types();
    let is_own = explorer.is_of_project(class);
    let mut ranked = Vec::new();
    for &id in description.operations.iter().filter(|_| description.is_accessible) {
        let operation = &types[id];
        let name = operation.name.as_str();
        let takes_key = is_own
            && matches!(operation.parameters(), [key] if key.class == TypeId::STRING)
            && ["get", "has"].iter().any(|start| name.starts_with(start));
        let can_be_called = (operation.is_public
            || operation.is_accessible && is_own && topic.has(name) && name.starts_with("get"))
            && operation.kind == OperationKind::Instance
            && (operation.parameters().is_empty() || takes_key)
            && operation.result != TypeId::VOID
            && !operation.needs_wrapper();
        let name_rank = GETTER_NAMES.iter().position(|start| name.starts_with(start));
        let is_of_interest = if SINKS.contains(&types.name(class)) {
            name == "toString"
        } else if description.is_jdk {
            GETTERS_OF_JDK.contains(&name)
        } else if is_own {
            name != "hashCode" && (name_rank.is_some() || has_literals(operation.result))
        } else {
            // A library's text changes with its version.
            name.starts_with("get")
        };
        if can_be_called && is_of_interest && operation.declarer != TypeId::OBJECT && !operation.is_deprecated
        {
            ranked.push((
                name_rank.is_none(),
                !topic.has(name),
                !has_literals(operation.result),
                takes_key,
                name_rank,
                id,
            ));
        }
    }
    ranked.sort_unstable();
    Ok(ranked.into_iter().map(|(.., id)| id).collect())
}

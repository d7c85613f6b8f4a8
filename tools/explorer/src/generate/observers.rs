//! Chooses the calls that follow the call under test, to show what its flow has affected.
//!
//! A *contrast* is the same program with one small change, so that it still gets to the goal's read but with another
//! value or outcome. A getter that tells the program from a contrast shows the flow's effect. Next best is one that
//! the call under test changes.

use rustc_hash::FxHashSet;

use super::arguments::{Arguments, TestValues};
use super::goals::{Feature, Goals};
use super::nesting::{SINKS, has_literals};
use super::risks::Risks;
use super::sequence::Sequence;
use crate::executor::{Observe, StepResult, Trial};
use crate::expression::{Expression, Program, without_step};
use crate::types::{OperationId, OperationKind, TypeId};
use crate::{Explorer, Result};

const MAX_OBSERVERS: usize = 3;
const MAX_OBJECTS: usize = 5;

/// The getters that are tried on an object, and on what one of those gives.
const MAX_GETTERS: usize = 24;
const MAX_INNER_GETTERS: usize = 6;

/// The texts that are tried on a getter that takes one.
const MAX_KEYS: usize = 4;

const CONTRASTS_TO_TRY: usize = 24;
const MAX_CONTRASTS: usize = 3;

/// A value with a longer text is not asserted.
const MAX_VALUE_LENGTH: usize = 300;

/// How the names of getters start, those that say the most first.
const GETTER_NAMES: [&str; 8] = ["size", "length", "count", "toString", "get", "is", "has", "peek"];

/// All that is asked of the JDK's objects.
const GETTERS_OF_JDK: [&str; 3] = ["size", "isPresent", "getMessage"];

/// What a field or a collection has that nobody has set.
const DULL_VALUES: [&str; 6] = ["null", "0", "0L", "false", r#""""#, ""];

struct Contrast {
    program: Program,
    /// The step that it lacks, if that is its change.
    removed: Option<usize>,
    last_step: StepResult,
}

/// What a getter gives after a program.
struct Reading {
    value: Option<String>,
    /// Whether the last call has changed that, or has made the object.
    is_by_call: bool,
}

/// What a getter would show, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Merit {
    ShowsFlow,
    /// Its value is dull, and that of a contrast is not.
    ShowsFlowByAbsence,
    ShowsCall,
    Unchanged,
}

/// The calls to add to a program, whose last step is the call under test. `lead` is the goal that it is for.
pub fn observers_of(
    explorer: &mut Explorer,
    goals: &mut Goals,
    program: &Program,
    lead: Option<Feature>,
) -> Result<Vec<Expression>> {
    let last = program.len() - 1;
    let trial = explorer.executor.run(&[], std::slice::from_ref(program), Observe::VALUES)?.remove(0);
    let Some(end) = trial.end_of(program).filter(|end| !end.threw) else { return Ok(Vec::new()) };
    let contrasts = match lead {
        Some(lead) => contrasts_of(explorer, goals, program, &trial, lead)?,
        None => Vec::new(),
    };
    let gives_value = end.value.is_some() && program[last].class(explorer.types()) != Some(TypeId::VOID);
    if gives_value && contrasts.iter().any(|contrast| contrast.last_step.value != end.value) {
        return Ok(Vec::new());
    }

    let calls = candidates(explorer, program, &trial)?;
    let readings = readings_of(explorer, program, &calls)?;
    let again = values_of(explorer, program, &calls)?;
    let mut in_contrasts = Vec::new();
    for Contrast { program, removed, .. } in &contrasts {
        let new_position = |step| step - usize::from(removed.is_some_and(|removed| removed < step));
        let calls: Vec<_> = calls.iter().map(|call| call.renumbered(new_position)).collect();
        in_contrasts.push(readings_of(explorer, program, &calls)?);
    }

    let types = explorer.types();
    let name_of = |call: &Expression| call.operation().map_or("", |id| &types[id].name);
    let topic = format!("{} {}", name_of(&program[last]), lead.map_or("", |lead| &goals.list[lead].flow))
        .to_lowercase();
    let mut ranked = Vec::new();
    for (position, call) in calls.into_iter().enumerate() {
        let reading = &readings[position];
        let Some(value) = reading.value.as_deref().filter(|_| reading.value == again[position]) else {
            continue;
        };
        let is_telling = !DULL_VALUES.contains(&content_of(value));
        // A contrast has other arguments, which a getter may show without the call's doing.
        let shows_flow = in_contrasts.iter().map(|readings| &readings[position]).any(|other| {
            other.value.is_some() && other.value != reading.value && (other.is_by_call || reading.is_by_call)
        });
        let merit = match (shows_flow, is_telling) {
            (true, true) => Merit::ShowsFlow,
            (true, false) => Merit::ShowsFlowByAbsence,
            _ if reading.is_by_call && (is_telling || !call.uses(last)) => Merit::ShowsCall,
            _ => Merit::Unchanged,
        };
        ranked.push((merit, content_of(value), call));
    }
    ranked.sort_by_key(|(merit, _, call)| {
        let property = name_of(call).trim_start_matches("get").trim_start_matches("is").to_lowercase();
        (*merit, property.len() < 3 || !topic.contains(&property))
    });
    // An object's text has all its fields, and so would break with any of them.
    let is_description = |call: &Expression| {
        call.operation()
            .is_some_and(|id| types[id].name == "toString" && explorer.is_of_project(types[id].owner))
    };
    if let Some(&(best, ..)) = ranked.first()
        && ranked.iter().any(|(merit, _, call)| *merit == best && !is_description(call))
    {
        ranked.retain(|(.., call)| !is_description(call));
    }
    // That nothing has changed may be the very point.
    if ranked.first().is_some_and(|&(best, ..)| best == Merit::Unchanged) {
        return Ok(ranked.into_iter().take(usize::from(!gives_value)).map(|(.., call)| call).collect());
    }
    // Two getters with one value likely show one thing.
    let mut contents = FxHashSet::default();
    let mut absences = 0;
    ranked.retain(|&(merit, content, _)| {
        absences += usize::from(merit == Merit::ShowsFlowByAbsence);
        merit != Merit::Unchanged
            && (merit != Merit::ShowsFlowByAbsence || absences == 1)
            && contents.insert(content)
    });
    Ok(ranked.into_iter().take(MAX_OBSERVERS).map(|(.., call)| call).collect())
}

/// The elements of an array or a collection, or else the whole value.
fn content_of(value: &str) -> &str {
    let elements = value.strip_prefix("new ").and_then(|rest| rest.split_once('{')?.1.rsplit_once('}'));
    elements.map_or(value, |(elements, _)| elements)
}

fn contrasts_of(
    explorer: &mut Explorer,
    goals: &mut Goals,
    program: &Program,
    trial: &Trial,
    lead: Feature,
) -> Result<Vec<Contrast>> {
    let classes: Vec<_> = trial.steps.iter().map(StepResult::returned).collect();
    let mut rng = fastrand::Rng::with_seed(0);
    let mut removed = Vec::new();
    let mut programs = Vec::new();
    for step in 0..program.len() - 1 {
        if trial.steps[step].class.is_none() && !program.iter().any(|later| later.uses(step)) {
            removed.push(Some(step));
            programs.push(without_step(program, step));
        }
    }
    let risks = Risks::cautious();
    for step in (0..program.len()).rev().cycle().take(CONTRASTS_TO_TRY) {
        let mut sequence = Sequence { program: program.clone(), classes: classes.clone() };
        Arguments { explorer, rng: &mut rng, test_values: &TestValues::default() }
            .change_step(&mut sequence, step)?;
        if risks.allows(&sequence.program) && !programs.contains(&sequence.program) {
            removed.push(None);
            programs.push(sequence.program);
        }
    }
    let trials = explorer.executor.run(&[], &programs, Observe::VALUES)?;
    let facts = &explorer.executor.facts;
    let mut contrasts = Vec::new();
    for ((program, removed), trial) in programs.into_iter().zip(removed).zip(&trials) {
        if let Some(last_step) = trial.end_of(&program).filter(|end| !end.threw)
            && goals.is_shown_by(goals.list[lead].read, trial, facts)
            && !goals.is_shown_by(lead, trial, facts)
        {
            contrasts.push(Contrast { last_step: last_step.clone(), program, removed });
        }
    }
    contrasts.truncate(MAX_CONTRASTS);
    Ok(contrasts)
}

fn readings_of(
    explorer: &mut Explorer,
    program: &[Expression],
    calls: &[Expression],
) -> Result<Vec<Reading>> {
    let last = program.len() - 1;
    let possible_before: Vec<_> = calls.iter().filter(|call| !call.uses(last)).cloned().collect();
    let mut before = values_of(explorer, &program[..last], &possible_before)?.into_iter();
    let reading = |(call, value): (&Expression, Option<String>)| Reading {
        is_by_call: call.uses(last) || before.next().is_some_and(|old| old != value),
        value,
    };
    Ok(calls.iter().zip(values_of(explorer, program, calls)?).map(reading).collect())
}

/// What each call gives after a program, if that is short enough to assert.
fn values_of(
    explorer: &mut Explorer,
    program: &[Expression],
    calls: &[Expression],
) -> Result<Vec<Option<String>>> {
    // A getter may change any of the objects, so each gets its own.
    let programs: Vec<_> = calls.iter().map(|call| [program, std::slice::from_ref(call)].concat()).collect();
    let trials = explorer.executor.run(&[], &programs, Observe::VALUES)?;
    let value_of = |(trial, program): (&Trial, &Program)| {
        trial
            .end_of(program)
            .filter(|step| !step.threw)?
            .value
            .clone()
            .filter(|value| value.len() <= MAX_VALUE_LENGTH)
    };
    Ok(trials.iter().zip(&programs).map(value_of).collect())
}

/// The calls of getters on the last call's result, on its operands, and on the other objects. The likeliest come first.
fn candidates(explorer: &mut Explorer, program: &Program, trial: &Trial) -> Result<Vec<Expression>> {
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
            getters = getters_of(explorer, declared)?;
        }
        if getters.is_empty() {
            getters = getters_of(explorer, class)?;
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
    let inner_calls = inner_candidates(explorer, program, &calls)?;
    calls.extend(inner_calls);
    Ok(calls)
}

/// The calls of getters on those results of `calls` that have no literal.
fn inner_candidates(
    explorer: &mut Explorer,
    program: &Program,
    calls: &[Expression],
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
            let mut getters = getters_of(explorer, class)?;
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
fn getters_of(explorer: &mut Explorer, class: TypeId) -> Result<Vec<OperationId>> {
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
        let can_be_called = operation.is_public
            && operation.kind == OperationKind::Instance
            && (operation.parameters().is_empty() || takes_key)
            && operation.result != TypeId::VOID;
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
            ranked.push((name_rank.is_none(), !has_literals(operation.result), takes_key, name_rank, id));
        }
    }
    ranked.sort_unstable();
    Ok(ranked.into_iter().map(|(.., id)| id).collect())
}

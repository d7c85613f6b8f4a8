//! Chooses the calls that follow the call under test, to show what its flow has affected.
//!
//! A *contrast* is the same program with one small change, so that it still gets to the goal's read but with another
//! value or outcome. A getter that tells the program from a contrast shows the flow's effect. Next best is one that
//! the call under test changes.

use rustc_hash::FxHashSet;

use super::accidents::Accidents;
use super::arguments::{Arguments, TestValues};
use super::getters::{Topic, candidates};
use super::goals::{Feature, Goals};
use super::risks::Risks;
use super::sequence::Sequence;
use crate::executor::{Observe, StepResult, Trial};
use crate::expression::{Expression, Program, without_step};
use crate::types::TypeId;
use crate::{Explorer, Result};

const MAX_OBSERVERS: usize = 3;

const CONTRASTS_TO_TRY: usize = 24;
const MAX_CONTRASTS: usize = 3;

/// A value with a longer text is not asserted.
const MAX_VALUE_LENGTH: usize = 300;

/// These speak of a whole object.
const SUMMARIES: [&str; 5] = ["size", "length", "count", "isEmpty", "toString"];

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

#[derive(Default)]
pub struct Observers {
    /// Those to add to the program.
    pub calls: Vec<Expression>,
    /// How the call under test has ended in each contrast.
    pub contrasts: Vec<StepResult>,
    /// Whether a contrast throws on purpose, or gives null in the place of an object.
    pub is_near_failure: bool,
}

/// The last step of `program` is the call under test. `lead` is the goal that it is for.
pub fn observers_of(
    explorer: &mut Explorer,
    goals: &mut Goals,
    accidents: &mut Accidents,
    program: &Program,
    lead: Option<Feature>,
) -> Result<Observers> {
    let trial = explorer.executor.run(&[], std::slice::from_ref(program), Observe::VALUES)?.remove(0);
    let Some(end) = trial.end_of(program).filter(|end| !end.threw) else { return Ok(Observers::default()) };
    let mut contrasts = match lead {
        Some(lead) => contrasts_of(explorer, goals, program, &trial, lead)?,
        None => Vec::new(),
    };
    let is_near_failure = contrasts.iter().any(|Contrast { last_step, .. }| {
        if last_step.threw {
            accidents.is_testable(last_step, explorer)
        } else {
            last_step.class.is_none() && end.class.is_some()
        }
    });
    contrasts.retain(|contrast| !contrast.last_step.threw);
    contrasts.truncate(MAX_CONTRASTS);
    let calls = best_getters(explorer, goals, program, &trial, &contrasts, lead)?;
    let contrasts = contrasts.into_iter().map(|contrast| contrast.last_step).collect();
    Ok(Observers { calls, contrasts, is_near_failure })
}

fn best_getters(
    explorer: &mut Explorer,
    goals: &Goals,
    program: &Program,
    trial: &Trial,
    contrasts: &[Contrast],
    lead: Option<Feature>,
) -> Result<Vec<Expression>> {
    let last = program.len() - 1;
    let end = &trial.steps[last];
    let gives_value = end.value.is_some() && program[last].class(explorer.types()) != Some(TypeId::VOID);
    if gives_value && contrasts.iter().any(|contrast| contrast.last_step.value != end.value) {
        return Ok(Vec::new());
    }

    let call = program[last].operation().map_or("", |id| &explorer.types()[id].name);
    let topic = Topic::of(call, lead.map_or("", |lead| &goals.list[lead].flow));
    let calls = candidates(explorer, program, trial, &topic)?;
    let readings = readings_of(explorer, program, &calls)?;
    let again = values_of(explorer, program, &calls)?;
    let mut in_contrasts = Vec::new();
    for Contrast { program, removed, .. } in contrasts {
        let new_position = |step| step - usize::from(removed.is_some_and(|removed| removed < step));
        let calls: Vec<_> = calls.iter().map(|call| call.renumbered(new_position)).collect();
        in_contrasts.push(readings_of(explorer, program, &calls)?);
    }

    let types = explorer.types();
    let name_of = |call: &Expression| call.operation().map_or("", |id| &types[id].name);
    let is_on_topic = |call: &Expression| topic.has(name_of(call)) || name_of(call) == "getClass";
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
            // All of a new object is the call's doing, but the contrasts have shown that this is not the flow's.
            _ if call.uses(last) && !contrasts.is_empty() && !is_on_topic(&call) => Merit::Unchanged,
            _ if reading.is_by_call && (is_telling || !call.uses(last) || is_on_topic(&call)) => {
                Merit::ShowsCall
            }
            _ => Merit::Unchanged,
        };
        ranked.push((merit, content_of(value), call));
    }
    ranked.sort_by_key(|(merit, _, call)| (*merit, !is_on_topic(call), name_of(call) == "getClass"));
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
    // That nothing has changed may be the very point, if it is what the call is about.
    if ranked.first().is_some_and(|&(best, ..)| best == Merit::Unchanged) {
        ranked.retain(|(_, content, call)| {
            lead.is_none()
                || is_on_topic(call) && !DULL_VALUES.contains(content)
                || SUMMARIES.contains(&name_of(call))
                || call.uses(last) && contrasts.is_empty()
        });
        return Ok(ranked.into_iter().take(usize::from(!gives_value)).map(|(.., call)| call).collect());
    }
    if ranked.first().is_some_and(|(best, _, call)| *best == Merit::ShowsCall && is_on_topic(call)) {
        ranked.retain(|(.., call)| is_on_topic(call) || !call.uses(last));
    }
    if ranked.iter().any(|(merit, _, call)| *merit != Merit::Unchanged && name_of(call) != "getClass") {
        ranked.retain(|(merit, _, call)| *merit == Merit::ShowsFlow || name_of(call) != "getClass");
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
        if let Some(last_step) = trial.end_of(&program)
            && goals.is_shown_by(goals.list[lead].read, trial, facts)
            && !goals.is_shown_by(lead, trial, facts)
        {
            contrasts.push(Contrast { last_step: last_step.clone(), program, removed });
        }
    }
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

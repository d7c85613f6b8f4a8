//! Chooses the calls on mocks that a test verifies.
//!
//! A call without a result is always worth that. One with a result is if the flow shows in its arguments: in a literal,
//! or in a getter of an object that gives something else in a [contrast](super::observers).

use super::observe::can_be_compared;
use crate::executor::StepResult;
use crate::expression::Expression;
use crate::types::{OperationId, TypeId};
use crate::{Explorer, Result};

const MAX_PROPERTIES: usize = 2;

/// As `Mocks.java` writes it between the properties of an argument.
const SEPARATOR: char = '\u{1}';

/// A call that a mock has got.
pub struct Command {
    pub method: OperationId,
    /// Present if all are literals.
    pub arguments: Option<Vec<Expression>>,
    pub captured: Option<Captured>,
    /// Whether it is worth verifying even if the test asserts something else.
    pub is_telling: bool,
}

/// An argument that shows the flow.
pub struct Captured {
    pub position: usize,
    /// Its getters, each with what it gives.
    pub properties: Vec<(OperationId, Expression)>,
}

/// A line of [`StepResult::commands`].
struct Call<'c> {
    /// Its class, its name and its descriptor.
    method: [&'c str; 3],
    arguments: Vec<&'c str>,
}

fn calls_in(step: &StepResult) -> impl Iterator<Item = Call<'_>> {
    step.commands.iter().flat_map(|lines| lines.lines()).filter_map(|line| {
        let mut parts = line.split('\t');
        Some(Call { method: [parts.next()?, parts.next()?, parts.next()?], arguments: parts.collect() })
    })
}

/// The calls that the call under test, and no other, has made once. `steps` are the results of each step in two runs.
pub fn commands_of(
    explorer: &mut Explorer,
    steps: &[(&StepResult, &StepResult)],
    call_under_test: usize,
    contrasts: &[StepResult],
) -> Result<Vec<Command>> {
    let (step, again) = steps[call_under_test];
    let mut commands = Vec::new();
    for call in calls_in(step) {
        let is_same_method = |other: &Call| other.method == call.method;
        if steps.iter().flat_map(|(step, _)| calls_in(step)).filter(is_same_method).count() > 1 {
            continue;
        }
        let [class, name, descriptor] = call.method;
        let description = explorer.describe_named(class)?;
        let is_called = |&id: &OperationId| {
            let method = &explorer.types()[id];
            method.name == name && method.descriptor == descriptor && !method.needs_wrapper()
        };
        let Some(method) = description.operations.iter().copied().find(is_called) else { continue };
        let Some(repeated) = calls_in(again).find(is_same_method) else { continue };
        let others: Vec<_> = contrasts.iter().flat_map(calls_in).filter(is_same_method).collect();

        let operation = explorer.types()[method].clone();
        let mut literals = Vec::new();
        let mut captured = None;
        for (position, parameter) in operation.parameters().iter().enumerate() {
            let [text, second_time] = [&call, &repeated].map(|call| call.arguments[position]);
            if text == second_time {
                literals.extend(literal(explorer, text, parameter.class)?);
            }
            let in_contrasts: Vec<_> = others.iter().map(|other| other.arguments[position]).collect();
            let properties =
                telling_properties(explorer, parameter.class, [text, second_time], &in_contrasts)?;
            if captured.is_none() && !properties.is_empty() {
                captured = Some(Captured { position, properties });
            }
        }
        let arguments = (literals.len() == call.arguments.len()).then_some(literals);
        // A null is mostly what another mock gave for want of an answer.
        let has_null = arguments.as_ref().is_some_and(|arguments| arguments.contains(&Expression::Null));
        let shows_flow = captured.is_some()
            || arguments.is_some()
                && !has_null
                && others.iter().any(|other| other.arguments != call.arguments);
        let is_telling = shows_flow || operation.result == TypeId::VOID;
        if is_telling || !has_null {
            commands.push(Command { method, arguments, captured, is_telling });
        }
    }
    Ok(commands)
}

fn literal(explorer: &mut Explorer, text: &str, class: TypeId) -> Result<Option<Expression>> {
    let value = explorer.parse(text, class)?.ok();
    Ok(value.filter(|value| value.parts().is_empty() && can_be_compared(value, None, explorer.types())))
}

/// The getters of an argument that give the same in both runs, and something else in a contrast.
fn telling_properties(
    explorer: &mut Explorer,
    class: TypeId,
    [text, second_time]: [&str; 2],
    in_contrasts: &[&str],
) -> Result<Vec<(OperationId, Expression)>> {
    let has = |text: &str, property| text.split(SEPARATOR).any(|other| other == property);
    let mut properties = Vec::new();
    for property in text.split(SEPARATOR).skip(1).filter(|&property| has(second_time, property)) {
        let differs = in_contrasts.iter().any(|other| other.contains(SEPARATOR) && !has(other, property));
        let Some((name, value)) = property.split_once(' ').filter(|_| differs) else { continue };
        let description = explorer.describe(class)?;
        let is_getter = |&id: &OperationId| {
            explorer.types()[id].name == name && explorer.types()[id].parameters().is_empty()
        };
        if let Some(getter) = description.operations.iter().copied().find(is_getter)
            && let Some(value) = literal(explorer, value, TypeId::OBJECT)?
            && properties.len() < MAX_PROPERTIES
        {
            properties.push((getter, value));
        }
    }
    Ok(properties)
}

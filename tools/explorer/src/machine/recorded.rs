//! Rebuilds the states that tests passed through, by repeating their calls.
//!
//! A recording is a set of calls, each with the shapes of its object before and after. So a state has a program once
//! some call leads to it whose own state, and whose arguments that are recorded objects, all have programs.

use std::collections::{BTreeSet, VecDeque};
use std::time::Instant;

use ducat_classfile::innermost_name;
use ducat_data::{ARGUMENT_CLASS, ObservedCall, WITHHELD};
use ducat_text::plural;
use rustc_hash::{FxHashMap, FxHashSet};

use super::exploration::{Exploration, Timing};
use super::request::Recordings;
use super::space::{ConcreteId, Path};
use crate::executor::{Observe, Shape};
use crate::expression::{Expression, Program};
use crate::types::{OperationId, TypeId};
use crate::{Explorer, Result};

/// The calls that rebuild one state. Each call on it has to repeat them.
const MAX_STEPS: usize = 200;

/// The calls that tests made on the subject, and the states that could be found for them.
pub struct RecordedStates<'r> {
    pub calls: &'r BTreeSet<ObservedCall>,
    /// By the shapes that the tests' JVMs saw.
    pub states: FxHashMap<Shape, ConcreteId>,
    /// How many shapes the subject had in the tests.
    shape_count: usize,
    obstacles: Obstacles,
}

/// What has kept states from being rebuilt.
#[derive(Default)]
struct Obstacles {
    is_full: bool,
    is_late: bool,
    /// The first argument that the recording could not write down.
    opaque_argument: Option<OpaqueArgument>,
    /// The first method whose argument was withheld from the recording.
    withheld_from: Option<String>,
    /// Whether an argument may name a file of the user's.
    has_paths: bool,
}

struct OpaqueArgument {
    method: String,
    class: String,
}

impl<'r> RecordedStates<'r> {
    /// Adds the tests' states to the exploration's space, and expands them. The subject must have recorded calls.
    pub fn add_to(
        exploration: &mut Exploration,
        recordings: &'r Recordings,
        deadline: Instant,
    ) -> Result<Self> {
        let calls = &recordings[&exploration.explorer.subject.class];
        let explored_count = exploration.state_count();
        exploration.explorer.executor.deadline = Some(deadline);
        let now = Instant::now();
        let mut replay = Replay {
            exploration,
            programs: FxHashMap::default(),
            states: FxHashMap::default(),
            obstacles: Obstacles::default(),
        };
        let rebuilt = replay.run(recordings, now + deadline.saturating_duration_since(now) / 2)?;
        let Replay { mut states, mut obstacles, .. } = replay;

        for state in rebuilt {
            if exploration.space.states[state].expansion.is_some() || exploration.is_outdated() {
                continue;
            }
            if Instant::now() > deadline {
                obstacles.is_late = true;
            } else if exploration.is_full(explored_count) {
                obstacles.is_full = true;
            } else {
                obstacles.is_late |= exploration.expand(state, deadline)? == Timing::TooLate;
            }
        }
        // The explorer may have come to a state by other calls than those that the recording lacks.
        let shapes: FxHashSet<_> =
            calls.iter().flat_map(|call| [call.before, call.after]).flatten().collect();
        for shape in &shapes {
            if let Some(&state) = exploration.space.by_shape.get(shape) {
                states.insert(*shape, state);
            }
        }
        Ok(Self { calls, states, shape_count: shapes.len(), obstacles })
    }

    /// Says why so many of the tests' concrete states are in no state of the machine.
    pub fn warning(&self, unclassified: usize, explorer: &Explorer) -> String {
        let states = plural(self.shape_count, "concrete state");
        let cause = self.obstacles.explain(explorer);
        format!("of the {states} in the tests, {unclassified} could not be classified. {cause}")
    }
}

impl Obstacles {
    fn explain(&self, explorer: &Explorer) -> String {
        if self.is_full {
            "The machine reached its limit of states: raise --max-states.".into()
        } else if self.is_late {
            "The time ran out: raise --seconds.".into()
        } else if let Some(OpaqueArgument { method, class }) = &self.opaque_argument {
            if explorer.project_classes.has(class) {
                let name = class.replace('$', ".");
                format!("{method} was given a {class}. To record those too, add --states {name} to the run.")
            } else {
                let class = class
                    .split_once("$$Lambda")
                    .map_or(class.clone(), |(host, _)| format!("lambda of {host}"));
                format!("{method} was given a {class}, which the explorer cannot make again.")
            }
        } else if let Some(method) = &self.withheld_from {
            format!(
                "{method} was given text or bytes that are no constant in the project's or the tests' classes. Such \
                 text may be private or may name files outside the scratch folder, so it is neither recorded nor \
                 repeated."
            )
        } else if self.has_paths {
            "Their arguments may name files outside the scratch folder, so they were not repeated.".into()
        } else {
            "Something other than the calls on them has changed them, such as an iterator or a call on an argument.".into()
        }
    }
}

/// The operation that a recorded call is of.
pub fn operation_of(explorer: &mut Explorer, call: &ObservedCall) -> Result<Option<OperationId>> {
    let description = explorer.describe_named(class_of(call))?;
    let is_called = |&id: &OperationId| {
        let operation = &explorer.types()[id];
        operation.name == call.method && operation.descriptor == call.descriptor && !operation.suspends
    };
    Ok(description.operations.iter().copied().find(is_called))
}

/// The shape of an argument that is itself a recorded object.
fn shape_of(argument: &str) -> Option<Shape> {
    Some(argument.strip_prefix('#')?.parse::<i64>().ok()? as Shape)
}

/// The calls on the subject, and those on other classes that lead to its arguments.
fn needed_calls<'r>(recordings: &'r Recordings, subject: &str) -> VecDeque<&'r ObservedCall> {
    let mut leading_to = FxHashMap::<Shape, Vec<_>>::default();
    for call in recordings.values().flatten().filter(|call| call.class != subject) {
        if let Some(after) = call.after {
            leading_to.entry(after).or_default().push(call);
        }
    }
    let mut needed: VecDeque<_> = recordings[subject].iter().collect();
    let mut visited = 0;
    while let Some(&call) = needed.get(visited) {
        needed.extend(shapes_before(call).filter_map(|shape| leading_to.remove(&shape)).flatten());
        visited += 1;
    }
    needed
}

/// The shapes of a call's object and of its recorded arguments.
fn shapes_before(call: &ObservedCall) -> impl Iterator<Item = Shape> {
    call.before.into_iter().chain(call.arguments.iter().filter_map(|argument| shape_of(argument)))
}

struct Replay<'r, 'e> {
    exploration: &'r mut Exploration<'e>,
    /// The program for each recorded shape, of the subject or of another class.
    programs: FxHashMap<Shape, Program>,
    /// The subject's states, by their recorded shapes.
    states: FxHashMap<Shape, ConcreteId>,
    obstacles: Obstacles,
}

impl Replay<'_, '_> {
    /// Gives the subject's states, those that take the fewest calls first.
    fn run(&mut self, recordings: &Recordings, deadline: Instant) -> Result<Vec<ConcreteId>> {
        let mut queue = needed_calls(recordings, &self.exploration.explorer.subject.class);
        let mut waiting = FxHashMap::<Shape, Vec<_>>::default();
        let mut rebuilt = Vec::new();
        while let Some(call) = queue.pop_front() {
            if Instant::now() > deadline {
                self.obstacles.is_late = true;
                break;
            }
            let Some(after) = call.after.filter(|after| !self.programs.contains_key(after)) else { continue };
            let space = &self.exploration.space;
            let (shape, program) = if let Some(&explored) = space.by_shape.get(&after) {
                (after, space.program_of(explored))
            } else if let Some(missing) = self.missing_shape(call) {
                waiting.entry(missing).or_default().push(call);
                continue;
            } else if let Some(program) = self.program_for(call)?
                && let Some(shape) = self.repeat(call, &program)?
            {
                (shape, program)
            } else {
                continue;
            };
            if call.class == self.exploration.explorer.subject.class {
                let state = self.exploration.space.state_of(shape, Path::Program(program.clone()));
                self.states.insert(after, state);
                rebuilt.push(state);
            }
            self.programs.insert(after, program);
            queue.extend(waiting.remove(&after).into_iter().flatten());
        }
        Ok(rebuilt)
    }

    /// An object that a call needs, and that has no program yet.
    fn missing_shape(&self, call: &ObservedCall) -> Option<Shape> {
        shapes_before(call).find(|shape| !self.programs.contains_key(shape))
    }

    /// A program that ends in this call. `None` if the call cannot be repeated.
    fn program_for(&mut self, call: &ObservedCall) -> Result<Option<Program>> {
        let Some(id) = operation_of(self.exploration.explorer, call)? else { return Ok(None) };
        let operation = self.exploration.explorer.types()[id].clone();
        if operation.parameters().len() != call.arguments.len() {
            return Ok(None);
        }
        let mut program = Vec::new();
        let mut operands = Vec::new();
        if let Some(before) = call.before {
            program.clone_from(&self.programs[&before]);
            operands.push(Expression::SUBJECT);
        }
        for (argument, parameter) in call.arguments.iter().zip(operation.parameters()) {
            let operand = match shape_of(argument) {
                Some(shape) => Some(argument_of(&self.programs[&shape])),
                None => self.value_of(argument, parameter.class, call)?,
            };
            let Some(operand) = operand else { return Ok(None) };
            operands.push(operand);
        }
        program.push(Expression::Call(id, operands));
        Ok((call_count(&program) <= MAX_STEPS).then_some(program))
    }

    /// An argument that is no recorded object. `None` if it cannot or must not be given again.
    fn value_of(&mut self, argument: &str, class: TypeId, call: &ObservedCall) -> Result<Option<Expression>> {
        let method = || format!("{}.{}", innermost_name(class_of(call)), call.method);
        if argument == "this" {
            return Ok(Some(Expression::SUBJECT));
        }
        if argument == WITHHELD {
            self.obstacles.withheld_from.get_or_insert_with(method);
            return Ok(None);
        }
        if let Some(class) = argument.strip_prefix('?') {
            self.obstacles
                .opaque_argument
                .get_or_insert(OpaqueArgument { method: method(), class: class.into() });
            return Ok(None);
        }
        let Ok(value) = self.exploration.explorer.parse(argument, class)? else { return Ok(None) };
        if !self.exploration.explorer.is_safe_to_repeat(&value) {
            self.obstacles.has_paths = true;
            return Ok(None);
        }
        Ok(Some(value))
    }

    /// Runs a program that ends in a recorded call. Gives the subject's shape, if it has come to the test's state.
    fn repeat(&mut self, call: &ObservedCall, program: &[Expression]) -> Result<Option<Shape>> {
        let executor = &mut self.exploration.explorer.executor;
        let (prefix, last) = program.split_at(program.len() - 1);
        let trial = executor.run(prefix, &[last.to_vec()], Observe::SHAPES)?.remove(0);
        let Some(shape) = trial.first_shape() else { return Ok(None) };
        if trial.steps[0].threw != call.thrown.is_some() {
            return Ok(None);
        }
        if Some(shape) == call.after {
            return Ok(Some(shape));
        }
        // A new object that has another shape than in the test may have unstable fields.
        if call.before.is_none() {
            executor.inspect(program, call.after.unwrap_or_default())?;
        }
        // The test's shapes include those fields, so then only the calls can be the same.
        Ok(if executor.unstable_fields.is_empty() { None } else { Some(shape) })
    }
}

/// The argument that a program builds.
fn argument_of(steps: &[Expression]) -> Expression {
    match steps {
        [only] => only.clone(),
        _ => Expression::Built(steps.into()),
    }
}

/// How many calls expressions make.
fn call_count(expressions: &[Expression]) -> usize {
    let of_one = |expression: &Expression| match expression {
        Expression::Built(steps) => call_count(steps),
        _ => usize::from(expression.operation().is_some()) + call_count(expression.parts()),
    };
    expressions.iter().map(of_one).sum()
}

/// The dotted name of the class whose object a call is on.
fn class_of(call: &ObservedCall) -> &str {
    call.class.trim_start_matches(ARGUMENT_CLASS)
}

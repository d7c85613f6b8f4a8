//! Rebuilds the states that tests passed through, by repeating their calls in the explorer.

use std::collections::VecDeque;
use std::time::Instant;

use ducat_classfile::innermost_name;
use ducat_collector::{SeenCall, WITHHELD};
use ducat_text::plural;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Recordings;
use super::space::{Space, StateId};
use crate::executor::{Shape, Wants};
use crate::expression::{Expression, Program};
use crate::types::OperationId;
use crate::{Lab, Result};

/// The calls that rebuild one state. Each call on it has to repeat them.
const MAX_STEPS: usize = 200;

pub struct Rebuilt {
    /// By the shapes that the tests' JVMs saw.
    pub states: FxHashMap<Shape, StateId>,
    /// How many of those the subject had.
    pub count: usize,
    /// The first method whose argument was withheld from the recording.
    withheld: Option<String>,
    /// The first argument that the recording could not write down, with its method.
    obstacle: Option<(String, String)>,
    /// Whether an argument may name a file of the user's.
    has_paths: bool,
    is_late: bool,
    is_full: bool,
}

enum Attempt {
    Program(Program),
    /// For an argument with this shape.
    Waits(Shape),
    Fails,
}

pub fn operation_of(lab: &mut Lab, call: &SeenCall) -> Result<Option<OperationId>> {
    let (_, description) = lab.named(&call.class)?;
    let is_it = |&id: &OperationId| {
        lab.types()[id].name == call.method && lab.types()[id].descriptor == call.descriptor
    };
    Ok(description.operations.iter().copied().find(is_it))
}

impl Rebuilt {
    pub fn of(lab: &mut Lab, space: &mut Space, recordings: &Recordings, deadline: Instant) -> Result<Self> {
        let own = recordings.get(&lab.subject.class).into_iter().flatten();
        let shapes: FxHashSet<_> = own.flat_map(|call| [call.before, call.after]).flatten().collect();
        let mut rebuilt = Self {
            states: FxHashMap::default(),
            count: shapes.len(),
            withheld: None,
            obstacle: None,
            has_paths: false,
            is_late: false,
            is_full: false,
        };
        let now = Instant::now();
        let explored = space.state_count();
        lab.explorer.deadline = Some(deadline);
        for state in
            rebuilt.replay(lab, space, recordings, now + deadline.saturating_duration_since(now) / 2)?
        {
            if space.states[state].expansion.is_some() || space.is_outdated(lab) {
                continue;
            } else if Instant::now() > deadline {
                rebuilt.is_late = true;
            } else if !space.has_room(explored) {
                rebuilt.is_full = true;
            } else {
                rebuilt.is_late |= !space.expand(lab, state, deadline)?;
            }
        }
        // The explorer may have come to a state by other calls than those that the recording lacks.
        rebuilt.states.extend(shapes.iter().filter_map(|shape| Some((*shape, *space.by_shape.get(shape)?))));
        Ok(rebuilt)
    }

    /// Gives the subject's states, those that take the fewest calls first.
    fn replay(
        &mut self,
        lab: &mut Lab,
        space: &mut Space,
        recordings: &Recordings,
        deadline: Instant,
    ) -> Result<Vec<StateId>> {
        let mut programs = FxHashMap::<Shape, Program>::default();
        let mut waiting = FxHashMap::<_, Vec<_>>::default();
        let mut open = VecDeque::from_iter(recordings.values().flatten());
        let mut order = Vec::new();
        while let Some(call) = open.pop_front() {
            self.is_late |= Instant::now() > deadline;
            let Some(after) = call.after.filter(|after| !programs.contains_key(after) && !self.is_late)
            else {
                continue;
            };
            let explored = space.by_shape.get(&after).map(|&state| (after, space.program_of(state)));
            let found = match explored {
                Some(found) => Some(found),
                None => match self.attempt(lab, call, &programs)? {
                    Attempt::Program(program) => repeat(lab, call, &program)?.map(|shape| (shape, program)),
                    Attempt::Waits(shape) => {
                        waiting.entry(shape).or_default().push(call);
                        None
                    }
                    Attempt::Fails => None,
                },
            };
            let Some((shape, program)) = found else { continue };
            if call.class == lab.subject.class {
                order.push(*self.states.entry(after).or_insert(space.add_program(shape, program.clone())));
            }
            programs.insert(after, program);
            open.extend(waiting.remove(&after).into_iter().flatten());
        }
        Ok(order)
    }

    fn attempt(
        &mut self,
        lab: &mut Lab,
        call: &SeenCall,
        programs: &FxHashMap<Shape, Program>,
    ) -> Result<Attempt> {
        let shape_of =
            |argument: &String| argument.strip_prefix('#')?.parse::<i64>().ok().map(|it| it as Shape);
        let mut needed = call.before.into_iter().chain(call.arguments.iter().filter_map(shape_of));
        if let Some(shape) = needed.find(|shape| !programs.contains_key(shape)) {
            return Ok(Attempt::Waits(shape));
        }
        let Some(id) =
            operation_of(lab, call)?.filter(|&id| lab.types()[id].parameters().len() == call.arguments.len())
        else {
            return Ok(Attempt::Fails);
        };
        let mut program = call.before.map_or(Vec::new(), |before| programs[&before].clone());
        let mut operands = Vec::from_iter(call.before.map(|_| Expression::SUBJECT));
        for (argument, slot) in call.arguments.iter().zip(lab.types()[id].clone().parameters()) {
            operands.push(match shape_of(argument).map(|shape| &programs[&shape][..]) {
                Some([only]) => only.clone(),
                // A program's first step has to make its subject.
                Some(_) if program.is_empty() => return Ok(Attempt::Fails),
                Some(steps) => {
                    let first = program.len();
                    program
                        .extend(steps.iter().filter_map(|step| step.renumbered(&|used| Some(first + used))));
                    Expression::Result(first)
                }
                None if argument == "this" => Expression::SUBJECT,
                None if argument == WITHHELD => {
                    self.withheld.get_or_insert(format!("{}.{}", innermost_name(&call.class), call.method));
                    return Ok(Attempt::Fails);
                }
                None if let Some(class) = argument.strip_prefix('?') => {
                    self.obstacle.get_or_insert((
                        format!("{}.{}", innermost_name(&call.class), call.method),
                        class.into(),
                    ));
                    return Ok(Attempt::Fails);
                }
                None => match lab.parse(argument, slot.class, &[], true)? {
                    Ok(value) if lab.is_safe_to_repeat(&value) => value,
                    Ok(_) => {
                        self.has_paths = true;
                        return Ok(Attempt::Fails);
                    }
                    Err(_) => return Ok(Attempt::Fails),
                },
            });
        }
        program.push(Expression::Call(id, operands));
        Ok(if program.len() > MAX_STEPS { Attempt::Fails } else { Attempt::Program(program) })
    }

    pub fn warning(&self, lab: &Lab, unclassified: usize) -> Option<String> {
        let cause = match &self.obstacle {
            _ if self.is_full => "The machine reached its limit of states: raise --max-states.".into(),
            _ if self.is_late => "The time ran out: raise --seconds.".into(),
            Some((method, class)) if lab.relatives.all.contains(class) => {
                format!(
                    "{method} was given a {class}. To record those too, add --states {} to the run.",
                    class.replace('$', ".")
                )
            }
            Some((method, class)) => {
                format!("{method} was given a {class}, which the explorer cannot make again.")
            }
            None if let Some(method) = &self.withheld => format!(
                "{method} was given text or bytes that are no constant in the project's or the tests' classes. Such text may be private or may name files outside the scratch folder, so it is neither recorded nor repeated."
            ),
            None if self.has_paths => {
                "Their arguments may name files outside the scratch folder, so they were not repeated.".into()
            }
            None => "Something other than the calls on them has changed them, such as an iterator.".into(),
        };
        (unclassified > 0).then(|| {
            format!(
                "of the {} in the tests, {unclassified} could not be classified. {cause}",
                plural(self.count, "concrete state")
            )
        })
    }
}

/// The shape that the explorer gives the state, if it has come to that of the test.
fn repeat(lab: &mut Lab, call: &SeenCall, program: &[Expression]) -> Result<Option<Shape>> {
    let (prefix, last) = program.split_at(program.len() - 1);
    let trials = lab.explorer.run(prefix, &[last.to_vec()], Wants { shapes: true, values: false })?;
    let Some(step) =
        trials[0].steps.first().filter(|step| step.shape != 0 && step.threw == call.thrown.is_some())
    else {
        return Ok(None);
    };
    if Some(step.shape) != call.after && call.before.is_none() {
        lab.explorer.inspect(program, call.after.unwrap_or_default())?;
    }
    // The test's shapes include the unstable fields, so then only the calls can be the same.
    Ok(Some(step.shape).filter(|&shape| Some(shape) == call.after || !lab.explorer.unstable.is_empty()))
}

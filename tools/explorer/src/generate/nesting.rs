//! Moves calls out of their steps and back in. An object needs a step of its own to be looked at afterwards, and a test
//! reads better without a variable for each call.

use crate::expression::{Expression, Program, with_steps, without_step};
use crate::types::{OperationKind, TypeId, Types};

/// The JDK's classes that take in what is written to them.
pub const SINKS: [&str; 4] = [
    "java.io.StringWriter",
    "java.io.ByteArrayOutputStream",
    "java.lang.StringBuilder",
    "java.lang.StringBuffer",
];

/// A step that is dearer than this takes in no other.
const MAX_COST_OF_STEP: usize = 45;

/// Gives a step of its own to each sink, and to each object that is made for the last call.
pub fn with_steps_for_objects(mut program: Program, types: &Types) -> Program {
    let mut at = 0;
    while at < program.len() {
        let is_last = at + 1 == program.len();
        let is_injection =
            program[at].operation().is_some_and(|id| types[id].kind == OperationKind::Injection);
        let is_wanted = |part: &Expression, depth| {
            let Some(operation) = part.operation().map(|id| &types[id]) else { return false };
            let is_object = operation.kind != OperationKind::Constant && !has_literals(operation.result);
            is_object
                && !is_injection
                && (is_last && depth == 0 || SINKS.contains(&types.name(operation.result)))
        };
        // The step moves on by one, and the part takes its place.
        let mut moved = with_steps(&program, at, vec![Expression::Null]);
        match take_part(&mut moved[at + 1], 0, &is_wanted, at) {
            Some(part) => {
                moved[at] = part;
                program = moved;
            }
            None => at += 1,
        }
    }
    program
}

pub fn has_literals(class: TypeId) -> bool {
    class.unboxed().is_some() || class == TypeId::STRING
}

/// Replaces the first wanted part of an expression by the result of a step, and gives that part.
pub fn take_part(
    whole: &mut Expression,
    depth: usize,
    is_wanted: &impl Fn(&Expression, usize) -> bool,
    step: usize,
) -> Option<Expression> {
    whole.parts_mut().iter_mut().find_map(|part| {
        if is_wanted(part, depth) {
            return Some(std::mem::replace(part, Expression::Result(step)));
        }
        take_part(part, depth + 1, is_wanted, step)
    })
}

/// Puts each step into the next, if that is its only user and stays short. The call under test keeps its receiver's
/// variable. Gives the program, and the new position of that call.
pub fn with_fewer_steps(mut program: Program, mut call_under_test: usize, types: &Types) -> (Program, usize) {
    let mut at = 0;
    while at < call_under_test {
        match place_in_next(&program, at, types) {
            Some(0) if at + 1 == call_under_test && has_receiver(&program[at + 1], types) => at += 1,
            Some(position) => {
                program[at + 1].parts_mut()[position] = program[at].clone();
                program = without_step(&program, at);
                call_under_test -= 1;
                at = at.saturating_sub(1);
            }
            None => at += 1,
        }
    }
    (program, call_under_test)
}

/// The operand of the next step that a step can stand in for.
fn place_in_next(program: &[Expression], at: usize, types: &Types) -> Option<usize> {
    let user = &program[at + 1];
    let callee = &types[user.operation()?];
    let position = user.parts().iter().position(|part| *part == Expression::Result(at))?;
    let is_only_use = user.parts().iter().filter(|part| part.uses(at)).count() == 1
        && !program[at + 2..].iter().any(|later| later.uses(at));
    let needs_no_cast = types.fits(program[at].class(types)?, callee.operands[position].class);
    // A call that may change an object stays a statement, unless it is a link of a chain.
    let is_short_value =
        user.cost() + program[at].cost() <= MAX_COST_OF_STEP && !(0..at).any(|step| program[at].uses(step));
    (is_only_use && needs_no_cast && (position < callee.first_parameter() || is_short_value))
        .then_some(position)
}

fn has_receiver(call: &Expression, types: &Types) -> bool {
    call.operation().is_some_and(|id| types[id].kind == OperationKind::Instance)
}

//! What the JVM reports of a program that it has run.

use std::fmt;

use super::facts::FactId;
use crate::expression::Expression;
use crate::types::TypeId;

/// A hash of an object and all that it refers to. Objects of one shape are taken to be in one concrete state.
pub type Shape = u64;

/// Whether the object graph was too large, so that the shape has only its nearest values.
pub fn is_partial(shape: Shape) -> bool {
    shape & 1 != 0
}

/// What the JVM is to report of each step, besides its facts and its class. Each takes time.
#[derive(Clone, Copy)]
pub struct Observe {
    pub shapes: bool,
    pub values: bool,
}

impl Observe {
    pub const NOTHING: Self = Self { shapes: false, values: false };
    pub const SHAPES: Self = Self { shapes: true, values: false };
    pub const VALUES: Self = Self { shapes: false, values: true };
    pub const BOTH: Self = Self { shapes: true, values: true };
}

/// One run of a program. It ends early at a step that could not be called.
#[derive(Debug, Clone, Default)]
pub struct Trial {
    pub steps: Vec<StepResult>,
    /// Present if a step did not end. `steps` is then empty.
    pub halted: Option<Halted>,
}

#[derive(Debug, Clone)]
pub struct StepResult {
    pub threw: bool,
    /// Whether its result is its first operand, as with a builder's methods.
    pub gives_receiver: bool,
    /// The class of the result or of the exception. `None` for null and for no result.
    pub class: Option<TypeId>,
    /// The result as a Java expression, or the exception's message.
    pub value: Option<String>,
    /// The class and the message of the exception's cause.
    pub cause: Option<String>,
    /// For an exception of a class that the JVM throws by itself: a line for each of the innermost frames, with its
    /// class, its method and its line.
    pub stack: Option<String>,
    /// A line for each call of a mock's method, with its interface, its name, its descriptor and
    /// its arguments. Tabs stand between them.
    pub commands: Option<String>,
    /// The shape of the subject after the step. `None` if there is no subject.
    pub shape: Option<Shape>,
    /// One may be there twice.
    pub facts: Vec<FactId>,
}

#[derive(Debug, Clone, Copy)]
pub struct Halted {
    pub step: usize,
    pub reason: Halt,
}

/// Why a call did not end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Halt {
    Hangs,
    Exits(i32),
    Crashes,
    OutOfMemory,
}

/// What a field of an object holds.
pub struct FieldValue {
    pub name: String,
    pub summary: String,
    /// Like the summary, but it names only the value's class.
    pub outline: String,
    /// The texts that the summary gives away.
    pub texts: Vec<String>,
}

impl Trial {
    /// The last step, if all of the program ran.
    pub fn end_of(&self, program: &[Expression]) -> Option<&StepResult> {
        if self.steps.len() == program.len() { self.steps.last() } else { None }
    }

    /// The shape of the subject after the first step.
    pub fn first_shape(&self) -> Option<Shape> {
        self.steps.first()?.shape
    }
}

impl StepResult {
    /// The class of the exception, if the step threw one.
    pub fn thrown(&self) -> Option<TypeId> {
        if self.threw { self.class } else { None }
    }

    /// The class of the result, if the step gave one.
    pub fn returned(&self) -> Option<TypeId> {
        if self.threw { None } else { self.class }
    }
}

impl fmt::Display for Halt {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Hangs => write!(out, "hangs"),
            Self::Exits(code) => write!(out, "exits with code {code}"),
            Self::Crashes => write!(out, "crashes the JVM"),
            Self::OutOfMemory => write!(out, "runs out of memory"),
        }
    }
}

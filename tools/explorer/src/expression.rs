//! What the JVM is asked to run.
//!
//! A *program* is a list of *steps*, each a call. A step may use the results of earlier ones, by their positions.
//! The result of the first step is the program's *subject*.

use std::rc::Rc;

use crate::types::{OperationId, Primitive, TypeId, Types};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Expression {
    Null,
    /// A whole number has the bits of an `i64`, and a real one those of an `f64`.
    Number(Primitive, u64),
    Text(Rc<str>),
    Class(TypeId),
    /// The result of the step at this position.
    Result(usize),
    /// An operation with its operands.
    Call(OperationId, Vec<Expression>),
    /// An array type, and the elements.
    Array(TypeId, Vec<Expression>),
    /// A lambda of a functional interface. It ignores its parameters, and gives this value.
    Lambda(TypeId, Box<Expression>),
    /// A mock, with its answers.
    Mock(TypeId, Vec<Expression>),
    /// What a method of a mock gives, whatever its arguments. It stands only in a mock.
    Answer(OperationId, Box<Expression>),
    /// The mock whose answer this is.
    Itself,
    /// The subject of a program of its own, whose steps are no parts of this one. It rebuilds a recorded argument.
    Built(Rc<[Expression]>),
}

pub type Program = Vec<Expression>;

impl Expression {
    pub const SUBJECT: Self = Self::Result(0);

    /// A number, as a cast to that type would give it.
    pub fn whole(primitive: Primitive, value: i64) -> Self {
        let value = match primitive {
            Primitive::Boolean => value & 1,
            Primitive::Byte => (value as i8).into(),
            Primitive::Char => (value as u16).into(),
            Primitive::Short => (value as i16).into(),
            Primitive::Int => (value as i32).into(),
            Primitive::Long => value,
            Primitive::Float | Primitive::Double => return Self::real(primitive, value as f64),
        };
        Self::Number(primitive, value as u64)
    }

    pub fn real(primitive: Primitive, value: f64) -> Self {
        let rounded = if primitive == Primitive::Float { f64::from(value as f32) } else { value };
        Self::Number(primitive, rounded.to_bits())
    }

    /// `None` for anything but a call.
    pub fn operation(&self) -> Option<OperationId> {
        match self {
            Self::Call(operation, _) => Some(*operation),
            _ => None,
        }
    }

    /// The step whose result is this call's first operand. For an instance method, that is its receiver.
    pub fn receiver_step(&self) -> Option<usize> {
        match self.parts() {
            [Self::Result(step), ..] => Some(*step),
            _ => None,
        }
    }

    /// The expressions directly inside this one.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Call(_, parts) | Self::Array(_, parts) | Self::Mock(_, parts) => parts,
            Self::Lambda(_, value) | Self::Answer(_, value) => std::slice::from_ref(value),
            _ => &[],
        }
    }

    pub fn parts_mut(&mut self) -> &mut [Self] {
        match self {
            Self::Call(_, parts) | Self::Array(_, parts) | Self::Mock(_, parts) => parts,
            Self::Lambda(_, value) | Self::Answer(_, value) => std::slice::from_mut(value),
            _ => &mut [],
        }
    }

    /// The type that the compiler gives it. `None` for null, and for the result of a step.
    pub fn class(&self, types: &Types) -> Option<TypeId> {
        match *self {
            Self::Null | Self::Result(_) | Self::Answer(..) | Self::Itself => None,
            Self::Number(primitive, _) => Some(primitive.class()),
            Self::Text(_) => Some(TypeId::STRING),
            Self::Class(_) => Some(TypeId::CLASS),
            Self::Call(operation, _) => Some(types[operation].result),
            Self::Array(class, _) | Self::Lambda(class, _) | Self::Mock(class, _) => Some(class),
            Self::Built(ref steps) => steps[0].class(types),
        }
    }

    /// Whether it needs the result of a step.
    pub fn uses(&self, step: usize) -> bool {
        self.has(&|part| *part == Self::Result(step))
    }

    /// Whether it or anything in it passes a test.
    pub fn has(&self, is_sought: &impl Fn(&Self) -> bool) -> bool {
        is_sought(self) || self.parts().iter().any(|part| part.has(is_sought))
    }

    /// A copy that has other positions for the steps that it uses.
    pub fn renumbered(&self, new_position: impl Fn(usize) -> usize) -> Self {
        self.try_renumbered(|step| Some(new_position(step))).expect("every step has a position")
    }

    /// A copy that has other positions for the steps that it uses. `None` if one of those steps is gone.
    pub fn try_renumbered(&self, new_position: impl Fn(usize) -> Option<usize>) -> Option<Self> {
        let mut copy = self.clone();
        copy.renumber(&new_position).then_some(copy)
    }

    /// A copy with other expressions for the results that it uses. `None` if there is none for one of them.
    pub fn with_results(&self, replacement: &impl Fn(usize) -> Option<Self>) -> Option<Self> {
        if let Self::Result(step) = *self {
            return replacement(step);
        }
        let mut copy = self.clone();
        for part in copy.parts_mut() {
            *part = part.with_results(replacement)?;
        }
        Some(copy)
    }

    /// Tells whether every step has a new position.
    fn renumber(&mut self, new_position: &impl Fn(usize) -> Option<usize>) -> bool {
        if let Self::Result(step) = self {
            let Some(position) = new_position(*step) else { return false };
            *step = position;
        }
        self.parts_mut().iter_mut().all(|part| part.renumber(new_position))
    }

    /// How much there is to read, and to doubt. Of two tests that cover the same, the cheaper one is written.
    pub fn cost(&self) -> usize {
        let own = match *self {
            Self::SUBJECT | Self::Itself => 1,
            Self::Result(_) => 2,
            Self::Null => 6,
            Self::Text(ref text) => {
                1 + text.len().abs_diff(1) + text.chars().filter(|letter| !letter.is_ascii_graphic()).count()
            }
            Self::Number(Primitive::Char, 0x21..0x7f) => 1,
            Self::Number(Primitive::Char, _) => 2,
            Self::Number(Primitive::Float | Primitive::Double, bits) => {
                format!("{:?}", f64::from_bits(bits)).len() - 2
            }
            Self::Number(_, 0..=2) => 1,
            Self::Number(_, u64::MAX) => 2,
            Self::Number(_, bits) => (bits as i64).unsigned_abs().ilog(4) as usize + 3,
            Self::Class(_) | Self::Call(..) | Self::Array(..) | Self::Lambda(..) => 4,
            Self::Mock(..) | Self::Answer(..) => 8,
            Self::Built(ref steps) => cost_of(steps),
        };
        own + self.parts().iter().map(Self::cost).sum::<usize>()
    }
}

pub fn cost_of(program: &[Expression]) -> usize {
    const COST_OF_STEP: usize = 8;
    program.iter().map(|step| COST_OF_STEP + step.cost()).sum()
}

/// A program without one step, and without all those that need its result.
pub fn without_step(program: &[Expression], gone: usize) -> Program {
    let mut kept = Vec::new();
    let mut new_positions = vec![None; program.len()];
    for (position, step) in program.iter().enumerate() {
        if position != gone
            && let Some(step) = step.try_renumbered(|used| new_positions[used])
        {
            new_positions[position] = Some(kept.len());
            kept.push(step);
        }
    }
    kept
}

/// A program with more steps at the position `at`. They are numbered as if they already stood there.
pub fn with_steps(program: &[Expression], at: usize, steps: Program) -> Program {
    let count = steps.len();
    let (earlier, later) = program.split_at(at);
    let later = later.iter().map(|step| step.renumbered(|used| if used < at { used } else { used + count }));
    earlier.iter().cloned().chain(steps).chain(later).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::program;

    #[test]
    fn a_step_takes_those_that_need_it_along() {
        for (before, gone, after) in
            [("a b0 c1 d0 e3", 1, "a d0 e1"), ("a b c01", 2, "a b"), ("a b0 c", 0, "c")]
        {
            assert_eq!(without_step(&program(before), gone), program(after), "{before}");
        }
    }

    #[test]
    fn later_steps_keep_their_operands_when_others_come_between() {
        assert_eq!(with_steps(&program("a b0 c01"), 1, program("x0 y1")), program("a x0 y1 b0 c03"));
    }

    #[test]
    fn a_number_is_cut_as_a_cast_cuts_it() {
        for (primitive, value, expected) in
            [(Primitive::Byte, 200, -56), (Primitive::Char, -1, 65535), (Primitive::Int, 1 << 32, 0)]
        {
            assert_eq!(
                Expression::whole(primitive, value),
                Expression::Number(primitive, expected as i64 as u64)
            );
        }
    }

    #[test]
    fn plainer_values_cost_less() {
        let int = |value| Expression::whole(Primitive::Int, value);
        let text = |text: &str| Expression::Text(text.into());
        for (plain, other) in
            [(int(1), int(-1)), (int(7), int(4711)), (text("a"), text("\n")), (text(""), Expression::Null)]
        {
            assert!(plain.cost() < other.cost(), "{plain:?} and {other:?}");
        }
    }
}

//! What the explorer runs. A *program* is a list of calls, and its *subject* is the result of the first.

use std::rc::Rc;

use crate::types::{OperationId, Primitive, TypeId, Types};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Expression {
    Null,
    /// A whole number as an `i64`, and any other as the bits of an `f64`.
    Number(Primitive, u64),
    Text(Rc<str>),
    Class(TypeId),
    /// That of an earlier step.
    Result(usize),
    Call(OperationId, Vec<Expression>),
    /// With the type of the array.
    Array(TypeId, Vec<Expression>),
    /// It ignores its parameters, and gives this value.
    Lambda(TypeId, Box<Expression>),
}

pub type Program = Vec<Expression>;

impl Expression {
    pub const SUBJECT: Self = Self::Result(0);

    /// As a cast to that type would give it.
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
        Self::Number(
            primitive,
            if primitive == Primitive::Float { f64::from(value as f32) } else { value }.to_bits(),
        )
    }

    pub fn operation(&self) -> Option<OperationId> {
        if let Self::Call(operation, _) = self { Some(*operation) } else { None }
    }

    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Call(_, parts) | Self::Array(_, parts) => parts,
            Self::Lambda(_, value) => std::slice::from_ref(value),
            _ => &[],
        }
    }

    pub fn parts_mut(&mut self) -> &mut [Self] {
        match self {
            Self::Call(_, parts) | Self::Array(_, parts) => parts,
            Self::Lambda(_, value) => std::slice::from_mut(value),
            _ => &mut [],
        }
    }

    /// As the compiler sees it. `None` for null, and for the result of a step.
    pub fn class(&self, types: &Types) -> Option<TypeId> {
        match *self {
            Self::Null | Self::Result(_) => None,
            Self::Number(primitive, _) => Some(primitive.class()),
            Self::Text(_) => Some(TypeId::STRING),
            Self::Class(_) => Some(TypeId::CLASS),
            Self::Call(operation, _) => Some(types[operation].result),
            Self::Array(class, _) | Self::Lambda(class, _) => Some(class),
        }
    }

    pub fn uses(&self, step: usize) -> bool {
        *self == Self::Result(step) || self.parts().iter().any(|part| part.uses(step))
    }

    /// With other numbers for the steps that it uses, or `None` if one of them has none.
    pub fn renumbered(&self, number: &impl Fn(usize) -> Option<usize>) -> Option<Self> {
        let mut copy = self.clone();
        copy.renumber(number).map(|()| copy)
    }

    fn renumber(&mut self, number: &impl Fn(usize) -> Option<usize>) -> Option<()> {
        if let Self::Result(step) = self {
            *step = number(*step)?;
        }
        self.parts_mut().iter_mut().try_for_each(|part| part.renumber(number))
    }

    /// How much there is to read, and to doubt.
    pub fn cost(&self) -> usize {
        let own = match *self {
            Self::Result(step) => 1 + usize::from(step > 0),
            Self::Null => 6,
            Self::Text(ref text) => {
                1 + text.len().abs_diff(1) + text.chars().filter(|it| !it.is_ascii_graphic()).count()
            }
            Self::Number(Primitive::Char, letter) => 1 + usize::from(!(0x21..0x7f).contains(&letter)),
            Self::Number(primitive, bits) if primitive.is_real() => {
                format!("{:?}", f64::from_bits(bits)).len() - 2
            }
            Self::Number(_, 0..=2) => 1,
            Self::Number(_, bits) => (bits as i64).unsigned_abs().ilog(4) as usize + 2,
            _ => 4,
        };
        own + self.parts().iter().map(Self::cost).sum::<usize>()
    }
}

pub fn cost_of(program: &[Expression]) -> usize {
    program.iter().map(|step| 8 + step.cost()).sum()
}

/// Without a step, and all those that need its result.
pub fn without_step(program: &[Expression], gone: usize) -> Program {
    let mut kept = Vec::new();
    let mut numbers = Vec::<Option<usize>>::new();
    for (at, step) in program.iter().enumerate() {
        let step = step.renumbered(&|used| numbers[used]).filter(|_| at != gone);
        numbers.push(step.as_ref().map(|_| kept.len()));
        kept.extend(step);
    }
    kept
}

/// `steps` are numbered as if they already stood at `at`.
pub fn with_steps(program: &[Expression], at: usize, steps: Program) -> Program {
    let count = steps.len();
    let later = program[at..]
        .iter()
        .filter_map(|step| step.renumbered(&|used| Some(if used < at { used } else { used + count })));
    program[..at].iter().cloned().chain(steps).chain(later).collect()
}

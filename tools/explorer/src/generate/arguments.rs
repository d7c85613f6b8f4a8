//! Picks and changes the arguments of a search's calls. It goes further than the samples, unless those are the user's.
//!
//! Each choice is a roll of the dice, and the ranges of a `match` on the roll are the odds of its arms.

use rustc_hash::FxHashMap;

use super::sequence::Sequence;
use crate::expression::Expression;
use crate::types::{OperandType, OperationId, OperationKind, Primitive, TypeId};
use crate::{Explorer, Result};

const LARGE_NUMBERS: [i64; 8] = [64, 100, 128, 255, 1000, 10_000, i32::MAX as i64, i32::MIN as i64];
const REALS: [f64; 10] =
    [0.5, 0.25, 0.75, 1.5, -0.5, 0.001, 100.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
const LETTERS: &[u8] = b"abcdeA01 -=,.\n";
const MAX_TEXT_LENGTH: usize = 100;
/// A longer text is likely a test's, and worth changing only a little.
const SHORT_TEXT: usize = 3;
const MAX_ELEMENTS: usize = 80;

// Of a hundred arguments, so many are null, and so many the result of an earlier step, if one fits. Any result fits
// `Object`, and would make a queue of strings hard to read.
const NULL_PERCENT: usize = 5;
const RESULT_PERCENT: usize = 40;
const RESULT_PERCENT_FOR_OBJECT: usize = 6;

/// The classes of the results of the steps that an argument may use.
type EarlierResults<'r> = &'r [Option<TypeId>];

/// The arguments of the project's tests, by the types of their parameters.
pub type TestValues = FxHashMap<TypeId, Vec<Expression>>;

pub struct Arguments<'a> {
    pub explorer: &'a mut Explorer,
    pub rng: &'a mut fastrand::Rng,
    pub test_values: &'a TestValues,
}

impl Arguments<'_> {
    pub fn pick(&mut self, wanted: &OperandType, earlier: EarlierResults) -> Result<Expression> {
        let samples = self.explorer.samples(wanted)?;
        let roll = self.rng.usize(..100);
        let among = if roll.is_multiple_of(2) { samples.usual() } else { &samples.all };
        let mut sample = self.rng.choice(among).cloned();
        if samples.is_given {
            return Ok(sample.unwrap_or(Expression::Null));
        }
        if let Some(values) = self.test_values.get(&wanted.class)
            && (sample.is_none() || self.rng.bool())
        {
            sample = self.rng.choice(values).cloned();
        }
        let result = self.rng.choice(self.fitting_results(wanted.class, earlier));
        if roll >= 100 - NULL_PERCENT && !wanted.class.is_primitive() {
            return Ok(Expression::Null);
        }
        let result_percent =
            if wanted.class == TypeId::OBJECT { RESULT_PERCENT_FOR_OBJECT } else { RESULT_PERCENT };
        if let Some(step) = result
            && (roll < result_percent || sample.is_none())
        {
            return Ok(Expression::Result(step));
        }
        let Some(mut sample) = sample else { return Ok(Expression::Null) };
        if roll % 5 < 2 {
            self.change(&mut sample, earlier)?;
        }
        Ok(sample)
    }

    /// The steps whose results are objects of a class. A number or a text is better written out.
    fn fitting_results(&self, wanted: TypeId, earlier: EarlierResults) -> Vec<usize> {
        let fits = |class: TypeId| {
            let has_literals = class.unboxed().is_some() || class == TypeId::STRING;
            !has_literals && class != TypeId::VOID && self.explorer.types().fits(class, wanted)
        };
        (0..earlier.len()).filter(|&step| earlier[step].is_some_and(fits)).collect()
    }

    /// Changes one argument of the step at `at`.
    pub fn change_step(&mut self, sequence: &mut Sequence, at: usize) -> Result<()> {
        self.change(&mut sequence.program[at], &sequence.classes[..at])
    }

    /// Makes a small change to a value, or to one of its parts.
    fn change(&mut self, value: &mut Expression, earlier: EarlierResults) -> Result<()> {
        match value {
            Expression::Null
            | Expression::Class(_)
            | Expression::Result(_)
            | Expression::Itself
            | Expression::Built(_) => {}
            &mut Expression::Number(primitive, bits) => *value = self.number_near(primitive, bits),
            Expression::Text(text) => *text = self.text_near(text)?.into(),
            Expression::Lambda(_, result) => self.change(result, earlier)?,
            Expression::Answer(method, value) => {
                let wanted = self.explorer.types()[*method].declared_result.clone();
                self.change_or_replace(value, &wanted, earlier)?;
            }
            Expression::Mock(_, answers) => match self.rng.choice(0..answers.len()) {
                Some(at) if self.rng.usize(..4) == 0 => drop(answers.remove(at)),
                Some(at) => self.change(&mut answers[at], earlier)?,
                None => {}
            },
            Expression::Array(class, elements) => self.change_array(*class, elements)?,
            Expression::Call(operation, operands) => self.change_call(*operation, operands, earlier)?,
        }
        Ok(())
    }

    fn change_or_replace(
        &mut self,
        value: &mut Expression,
        wanted: &OperandType,
        earlier: EarlierResults,
    ) -> Result<()> {
        if self.rng.bool()
            || self.explorer.samples(wanted)?.is_given
            || matches!(value, Expression::Null | Expression::Result(_))
        {
            *value = self.pick(wanted, earlier)?;
            return Ok(());
        }
        self.change(value, earlier)
    }

    fn change_call(
        &mut self,
        id: OperationId,
        operands: &mut [Expression],
        earlier: EarlierResults,
    ) -> Result<()> {
        let operation = self.explorer.types()[id].clone();
        // Any other value in an injected field might be a real client of a server.
        if operation.kind == OperationKind::Injection {
            let at = self.rng.usize(..operands.len());
            return self.change(&mut operands[at], earlier);
        }
        let Some(at) = self.rng.choice(operation.first_parameter()..operands.len()) else { return Ok(()) };
        // A sample of the JDK's says what type its elements have only through its arguments, so those keep theirs.
        let is_jdk_sample =
            self.explorer.describe(operation.owner)?.is_jdk && !matches!(operands[0], Expression::Result(_));
        if is_jdk_sample {
            self.change(&mut operands[at], earlier)
        } else {
            self.change_or_replace(&mut operands[at], &operation.operands[at], earlier)
        }
    }

    fn change_array(&mut self, class: TypeId, elements: &mut Vec<Expression>) -> Result<()> {
        let element_type = self.element_type(class, elements).into();
        let roll = self.rng.usize(..8);
        match (roll, self.rng.choice(0..elements.len())) {
            (0, Some(at)) => drop(elements.remove(at)),
            (1..4, Some(at)) => self.change_or_replace(&mut elements[at], &element_type, &[])?,
            _ => {
                let most = [40, 8, 2, 2][roll % 4].min(MAX_ELEMENTS.saturating_sub(elements.len()));
                for _ in 0..self.rng.usize(..=most) {
                    elements.push(self.pick(&element_type, &[])?);
                }
            }
        }
        Ok(())
    }

    /// An array of `Object`, as in `Arrays.asList(1, 2)`, gets more elements of the type that it has.
    fn element_type(&self, array: TypeId, elements: &[Expression]) -> TypeId {
        let types = self.explorer.types();
        let declared = types.element_of(array).unwrap_or(TypeId::OBJECT);
        match elements.first().and_then(|first| first.class(types)) {
            Some(held) if declared == TypeId::OBJECT && held != TypeId::STRING => held.boxed(),
            _ => declared,
        }
    }

    fn any_of<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    fn number_near(&mut self, primitive: Primitive, bits: u64) -> Expression {
        let whole = if primitive.is_real() { f64::from_bits(bits) as i64 } else { bits as i64 };
        let number = match self.rng.usize(..20) {
            _ if primitive == Primitive::Boolean => whole + 1,
            0..10 if primitive.is_real() => return Expression::real(primitive, self.any_of(&REALS)),
            0..10 if primitive == Primitive::Char => self.any_of(LETTERS).into(),
            0..6 => whole.wrapping_add(self.rng.i64(-2..=2)),
            6..15 => self.rng.i64(0..8),
            15..19 => self.rng.i64(-3..40),
            _ => self.any_of(&LARGE_NUMBERS),
        };
        Expression::whole(primitive, number)
    }

    fn text_near(&mut self, text: &str) -> Result<String> {
        let samples = self.explorer.samples(&TypeId::STRING.into())?;
        let Some(Expression::Text(sample)) = self.rng.choice(&samples.all) else { return Ok(text.into()) };
        let letter = char::from(self.any_of(LETTERS)).to_string();
        let (before, after) = text.split_at(text.floor_char_boundary(self.rng.usize(..=text.len())));
        let changed = match self.rng.usize(..8) {
            _ if samples.is_given => return Ok(sample.to_string()),
            0..3 if text.len() <= SHORT_TEXT => letter,
            0 => before.into(),
            1 => before.chars().chain(sample.chars()).chain(after.chars().skip(1)).collect(),
            2 => before.chars().chain(letter.chars()).chain(after.chars().skip(1)).collect(),
            3 => [before, &letter, after].concat(),
            4 => [before, sample, after].concat(),
            5 => [text, sample].concat(),
            6 => before.chars().chain(after.chars().skip(1)).collect(),
            _ => text.repeat(self.rng.usize(2..6)),
        };
        let is_allowed = self.explorer.is_harmless(&changed)
            && changed.len() <= MAX_TEXT_LENGTH.max(text.len() + SHORT_TEXT);
        Ok(if is_allowed { changed } else { text.into() })
    }
}

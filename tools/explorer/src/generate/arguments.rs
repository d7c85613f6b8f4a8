//! Picks and changes the arguments of a search's calls. It goes further than the samples, unless those are the user's.

use super::mutator::{Sequence, Varier};
use crate::Result;
use crate::expression::Expression;
use crate::types::{Primitive, Slot, TypeId};

const LARGE: [i64; 8] = [64, 100, 128, 255, 1000, 10_000, i32::MAX as i64, i32::MIN as i64];
const REALS: [f64; 10] =
    [0.5, 0.25, 0.75, 1.5, -0.5, 0.001, 100.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
const LETTERS: &[u8] = b"abcdeA01 -=,.\n";
const MAX_LETTERS: usize = 100;
const MAX_ELEMENTS: usize = 80;

impl Varier<'_> {
    /// `earlier` has the classes of the results that it may use.
    pub fn value(&mut self, slot: &Slot, earlier: &[Option<TypeId>]) -> Result<Expression> {
        let samples = self.lab.samples(slot)?;
        let roll = self.dice.usize(..100);
        let sample = self.dice.choice(if roll % 2 == 0 { samples.usual() } else { &samples.all }).cloned();
        if samples.is_given {
            return Ok(sample.unwrap_or(Expression::Null));
        }
        // A result has no type arguments, and any object would make a queue of strings hard to read.
        let is_value =
            |class: TypeId| class.unboxed().is_some() || class == TypeId::STRING || class == TypeId::VOID;
        let fits = |&step: &usize| {
            earlier[step].is_some_and(|it| !is_value(it) && self.lab.types().fits(it, slot.class))
        };
        let results = Vec::from_iter((0..earlier.len()).filter(fits));
        let result = self
            .dice
            .choice(results)
            .filter(|_| roll < if slot.class == TypeId::OBJECT { 6 } else { 40 } || sample.is_none());
        Ok(match (result, sample) {
            _ if roll >= 95 && slot.class.primitive().is_none() => Expression::Null,
            (Some(step), _) => Expression::Result(step),
            (_, Some(mut sample)) => {
                if roll % 5 < 2 {
                    self.change(&mut sample, earlier)?;
                }
                sample
            }
            (None, None) => Expression::Null,
        })
    }

    pub fn change_argument(&mut self, sequence: &mut Sequence, at: usize) -> Result<()> {
        self.change(&mut sequence.program[at], &sequence.classes[..at])
    }

    fn change_part(&mut self, part: &mut Expression, slot: &Slot, earlier: &[Option<TypeId>]) -> Result<()> {
        if self.dice.bool()
            || self.lab.samples(slot)?.is_given
            || matches!(part, Expression::Null | Expression::Result(_))
        {
            *part = self.value(slot, earlier)?;
            return Ok(());
        }
        self.change(part, earlier)
    }

    fn change(&mut self, value: &mut Expression, earlier: &[Option<TypeId>]) -> Result<()> {
        match value {
            Expression::Null | Expression::Class(_) | Expression::Result(_) => {}
            &mut Expression::Number(primitive, bits) => *value = self.number_near(primitive, bits),
            Expression::Text(text) => *text = self.text_near(text)?.into(),
            Expression::Lambda(_, result) => self.change(result, earlier)?,
            Expression::Array(class, elements) => self.change_array(*class, elements)?,
            Expression::Call(id, operands) => {
                let operation = self.lab.types()[*id].clone();
                let Some(at) =
                    self.dice.choice(operands.len() - operation.parameters().len()..operands.len())
                else {
                    return Ok(());
                };
                // The JDK's samples say what is in them only through their arguments.
                let is_jdk = self.lab.describe(operation.owner)?.is_jdk
                    && !matches!(operands[0], Expression::Result(_));
                if is_jdk {
                    self.change(&mut operands[at], earlier)?
                } else {
                    self.change_part(&mut operands[at], &operation.operands[at], earlier)?
                }
            }
        }
        Ok(())
    }

    fn change_array(&mut self, class: TypeId, elements: &mut Vec<Expression>) -> Result<()> {
        let declared = self.lab.types().element_of(class).unwrap_or(TypeId::OBJECT);
        let held = elements
            .first()
            .and_then(|it| it.class(self.lab.types()))
            .filter(|&it| declared == TypeId::OBJECT && it != TypeId::STRING);
        let slot = held.map_or(declared, |class| class.primitive().map_or(class, Primitive::boxed)).into();
        match (self.dice.usize(..8), self.dice.choice(0..elements.len())) {
            (0, Some(at)) => _ = elements.remove(at),
            (1..4, Some(at)) => self.change_part(&mut elements[at], &slot, &[])?,
            (roll, _) => {
                let most = [40, 8, 2, 2][roll % 4].min(MAX_ELEMENTS.saturating_sub(elements.len()));
                for _ in 0..self.dice.usize(..=most) {
                    elements.push(self.value(&slot, &[])?);
                }
            }
        }
        Ok(())
    }

    fn number_near(&mut self, primitive: Primitive, bits: u64) -> Expression {
        let whole = if primitive.is_real() { f64::from_bits(bits) as i64 } else { bits as i64 };
        let number = match self.dice.usize(..20) {
            _ if primitive == Primitive::Boolean => whole + 1,
            0..10 if primitive.is_real() => {
                return Expression::real(primitive, REALS[self.dice.usize(..REALS.len())]);
            }
            0..10 if primitive == Primitive::Char => LETTERS[self.dice.usize(..LETTERS.len())].into(),
            0..6 => whole.wrapping_add(self.dice.i64(-2..=2)),
            6..15 => self.dice.i64(0..8),
            19 => LARGE[self.dice.usize(..LARGE.len())],
            _ => self.dice.i64(-3..40),
        };
        Expression::whole(primitive, number)
    }

    fn text_near(&mut self, text: &str) -> Result<String> {
        let samples = self.lab.samples(&TypeId::STRING.into())?;
        let Some(Expression::Text(sample)) = self.dice.choice(&samples.all) else { return Ok(text.into()) };
        let letter = char::from(LETTERS[self.dice.usize(..LETTERS.len())]).to_string();
        let (before, after) = text.split_at(text.floor_char_boundary(self.dice.usize(..=text.len())));
        let changed = match self.dice.usize(..8) {
            _ if samples.is_given => return Ok(sample.to_string()),
            0..3 => letter,
            3 => [before, &letter, after].concat(),
            4 => [before, sample, after].concat(),
            5 => [text, sample].concat(),
            6 => before.chars().chain(after.chars().skip(1)).collect(),
            _ => text.repeat(self.dice.usize(2..6)),
        };
        Ok(if self.lab.is_harmless(&changed) && changed.len() <= MAX_LETTERS { changed } else { text.into() })
    }
}

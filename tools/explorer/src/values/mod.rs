//! The sample arguments of each type: the user's, or else small values, the constants that the class compares
//! against, and objects made of those.

mod factories;
mod jdk;
mod parse;
mod paths;

pub use parse::split_list;

use std::rc::Rc;

use ducat_method::Class;
use ducat_method::conditions::{Literal, compared_constants};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::expression::Expression;
use crate::types::{Kind, OperationId, Primitive, Slot, TypeId};
use crate::{Error, Lab, Result};

/// What the explorer takes of the constants of one type, and of its objects. A search takes all.
const USUAL_CONSTANTS: usize = 4;
const USUAL_OBJECTS: usize = 3;
const USUAL_ENUM_CONSTANTS: usize = 16;

/// How deep objects are made of objects.
const MAX_DEPTH: usize = 4;

#[derive(Default)]
pub struct Values {
    given: FxHashMap<TypeId, Vec<Expression>>,
    constants: Vec<Literal>,
    uses_files: bool,
    known: FxHashMap<Slot, Rc<Samples>>,
    /// Those whose samples are being made.
    open: Vec<TypeId>,
    makers: FxHashMap<TypeId, Rc<[OperationId]>>,
}

#[derive(Default)]
pub struct Samples {
    /// The plainest comes first.
    pub all: Vec<Expression>,
    usual: usize,
    /// Whether the user has named them, and so wants no others.
    pub is_given: bool,
}

/// The calls of one operation.
pub struct Calls {
    pub list: Vec<Expression>,
    /// Whether there were too many combinations to have them all.
    pub is_partial: bool,
}

impl Samples {
    fn of(all: impl IntoIterator<Item = Expression>, usual: usize) -> Self {
        let mut seen = FxHashSet::default();
        Self { all: all.into_iter().filter(|it| seen.insert(it.clone())).collect(), usual, is_given: false }
    }

    pub fn usual(&self) -> &[Expression] {
        &self.all[..self.usual.min(self.all.len())]
    }
}

impl Lab {
    pub(crate) fn read_values(&mut self) -> Result<()> {
        let classes = self.family().filter_map(|file| Class::parse(&file.bytes).ok());
        self.values.constants = classes.flat_map(|class| compared_constants(&class)).collect();
        self.values.uses_files = self.may_use_files();
        for (name, texts) in self.subject.values.clone() {
            let unknown = || {
                Error::Unusable(format!(
                    "the values are for {name}, but there is no such type. Give its package too."
                ))
            };
            let class = self.resolve(&name)?.ok_or_else(unknown)?;
            for text in texts {
                let value = self.parse_given(&text, class)?;
                let value = value.map_err(|problem| {
                    Error::Unusable(format!("`{text}` is no value of {name}: {problem}."))
                })?;
                self.values.given.entry(class).or_default().push(value);
            }
        }
        Ok(())
    }

    /// Empty if it knows no way to make one.
    pub(crate) fn samples(&mut self, slot: &Slot) -> Result<Rc<Samples>> {
        if let Some(known) = self.values.known.get(slot) {
            return Ok(known.clone());
        }
        let given = [Some(slot.class), slot.class.unboxed().map(Primitive::class)].into_iter().flatten();
        let samples =
            match (given.filter_map(|class| self.values.given.get(&class)).next(), slot.class.unboxed()) {
                (Some(given), _) => Samples { is_given: true, ..Samples::of(given.clone(), usize::MAX) },
                (_, Some(primitive)) => self.numbers(primitive),
                _ if slot.class == TypeId::STRING => self.texts(),
                _ if self.values.open.contains(&slot.class) => return Ok(Rc::default()),
                _ if self.values.open.len() >= MAX_DEPTH && slot.class != TypeId::OBJECT => {
                    return Ok(Rc::default());
                }
                _ => {
                    self.values.open.push(slot.class);
                    let samples = self.objects(slot);
                    self.values.open.pop();
                    samples?
                }
            };
        Ok(self.values.known.entry(slot.clone()).or_insert(samples.into()).clone())
    }

    fn numbers(&self, primitive: Primitive) -> Samples {
        let small: &[i64] = match primitive {
            Primitive::Boolean => return Samples::of([1, 0].map(|it| Expression::whole(primitive, it)), 2),
            Primitive::Char => &[b'a' as i64, b'b' as i64, b' ' as i64],
            _ => &[1, 2, 0, -1],
        };
        let constants = self.values.constants.iter().filter_map(|literal| match (literal, primitive) {
            (&Literal::Letter(letter), Primitive::Char) => Some(Expression::whole(primitive, letter.into())),
            (_, Primitive::Char) => None,
            (&Literal::Whole(value), _) => Some(Expression::whole(primitive, value)),
            (&Literal::Real(value), _) => primitive.is_real().then(|| Expression::real(primitive, value)),
            _ => None,
        });
        // Streams take letters as numbers.
        let letters = self.letters().filter(|_| matches!(primitive, Primitive::Int | Primitive::Byte));
        let letters = letters.map(|letter| Expression::whole(primitive, letter as i64));
        let all = small.iter().map(|&it| Expression::whole(primitive, it)).chain(constants).chain(letters);
        Samples::of(all, small.len() + USUAL_CONSTANTS)
    }

    fn letters(&self) -> impl Iterator<Item = char> {
        self.values.constants.iter().filter_map(|it| {
            if let Literal::Letter(letter) = *it { char::from_u32(letter.into()) } else { None }
        })
    }

    fn texts(&self) -> Samples {
        let constants = self
            .values
            .constants
            .iter()
            .filter_map(|it| if let Literal::Text(text) = it { Some(text.clone()) } else { None });
        let all = ["a", "b", ""]
            .map(String::from)
            .into_iter()
            .chain(constants)
            .chain(self.letters().map(String::from));
        Samples::of(
            all.filter(|it| self.is_harmless(it)).map(|it| Expression::Text(it.into())),
            3 + USUAL_CONSTANTS,
        )
    }

    fn objects(&mut self, slot: &Slot) -> Result<Samples> {
        if let Some(element) = self.types().element_of(slot.class) {
            let elements = self.samples(&element.into())?;
            let array = |positions: &[usize]| {
                Expression::Array(
                    slot.class,
                    positions.iter().filter_map(|&at| elements.all.get(at).cloned()).collect(),
                )
            };
            return Ok(Samples::of([&[0][..], &[0, 1, 2], &[], &[1, 0]].map(array), USUAL_OBJECTS));
        }
        let description = self.describe(slot.class)?;
        if description.is_enum {
            let is_constant = |&&it: &&OperationId| {
                self.types()[it].kind == Kind::Constant && self.types()[it].result == slot.class
            };
            let constants =
                description.operations.iter().filter(is_constant).filter(|_| description.is_accessible);
            return Ok(Samples::of(
                constants.map(|&it| Expression::Call(it, Vec::new())),
                USUAL_ENUM_CONSTANTS,
            ));
        }
        let mut all = self.of_jdk(slot)?;
        if let Some((_, result)) = description.function.filter(|_| all.is_empty()) {
            // In `Function<T, R>` and its like, the result is the last.
            let result =
                slot.arguments.last().copied().filter(|_| result == TypeId::OBJECT).unwrap_or(result);
            let results = if result == TypeId::VOID { Rc::default() } else { self.samples(&result.into())? };
            let results =
                results.all.iter().take(2).cloned().chain(results.all.is_empty().then_some(Expression::Null));
            all.extend(results.map(|value| Expression::Lambda(slot.class, value.into())));
        }
        if all.is_empty() || !description.is_jdk {
            all.extend(self.built(slot.class)?);
        }
        Ok(Samples::of(all, USUAL_OBJECTS))
    }

    /// With each combination of the usual samples, or with `limit` of them in which every sample has a part. `Err`
    /// has the position of an operand that has none.
    pub(crate) fn calls(
        &mut self,
        id: OperationId,
        receiver: Option<Expression>,
        limit: usize,
    ) -> Result<std::result::Result<Calls, usize>> {
        let operation = self.types()[id].clone();
        let mut lists = Vec::from_iter(receiver.map(|it| vec![it]));
        for slot in &operation.operands[lists.len()..] {
            match self.samples(slot)?.usual() {
                [] => return Ok(Err(lists.len())),
                samples => lists.push(samples.to_vec()),
            }
        }
        let count = lists.iter().fold(1_usize, |count, list| count.saturating_mul(list.len()));
        let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
        let mut dice = fastrand::Rng::with_seed(0);
        let mut pick = |number: usize| {
            let mut rest = number;
            let mut position = |length: usize| {
                if count <= limit {
                    let position = rest % length;
                    rest /= length;
                    position
                } else {
                    if number < longest { number % length } else { dice.usize(..length) }
                }
            };
            Expression::Call(id, lists.iter().map(|list| list[position(list.len())].clone()).collect())
        };
        let list = Samples::of((0..count.min(limit.max(longest))).map(&mut pick), 0).all;
        Ok(Ok(Calls { is_partial: list.len() < count, list }))
    }
}

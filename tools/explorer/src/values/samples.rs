//! Makes the samples of a type, once it is first asked for.

use std::rc::Rc;

use ducat_method::Class;
use ducat_method::conditions::{Literal, compared_constants};

use super::cache::Samples;
use crate::expression::Expression;
use crate::types::{Description, Function, OperandType, OperationId, OperationKind, Primitive, TypeId};
use crate::{Error, Explorer, Result};

// How many samples of each kind are among the usual ones.
const USUAL_CONSTANTS: usize = 4;
const USUAL_OBJECTS: usize = 3;
const USUAL_ENUM_CONSTANTS: usize = 16;

/// How deep objects are made of objects.
const MAX_DEPTH: usize = 4;

const SMALL_NUMBERS: &[i64] = &[1, 2, 0, -1];
const SMALL_LETTERS: &[i64] = &[b'a' as i64, b'b' as i64, b' ' as i64];
const SMALL_TEXTS: [&str; 3] = ["a", "b", ""];

/// The samples of an array type. Each lists the positions of its elements among the samples of their type.
const ARRAYS: [&[usize]; 4] = [&[0], &[0, 1, 2], &[], &[1, 0]];

impl Explorer {
    /// Reads the subject's constants, and the user's values.
    pub(crate) fn prepare_samples(&mut self) -> Result<()> {
        let classes = self.files_of_subject().into_iter().filter_map(|file| Class::parse(&file.bytes).ok());
        self.sample_cache.constants = classes.flat_map(|class| compared_constants(&class)).collect();
        self.sample_cache.subject_uses_files = self.may_use_files();
        for (name, texts) in self.subject.values.clone() {
            let Some(class) = self.find_class(&name)? else {
                let problem =
                    format!("the values are for {name}, but there is no such type. Give its package too.");
                return Err(Error::Unusable(problem));
            };
            for text in texts {
                let value = self.parse_given(&text, class)?.map_err(|problem| {
                    Error::Unusable(format!("`{text}` is no value of {name}: {problem}."))
                })?;
                self.sample_cache.given.entry(class).or_default().push(value);
            }
        }
        Ok(())
    }

    /// There are none if no way is known to make a value of the type.
    pub(crate) fn samples(&mut self, wanted: &OperandType) -> Result<Rc<Samples>> {
        if let Some(known) = self.sample_cache.samples.get(wanted) {
            return Ok(known.clone());
        }
        let samples = if let Some(given) = self.given_values(wanted.class) {
            Samples::given(given)
        } else if let Some(primitive) = wanted.class.unboxed() {
            self.numbers(primitive)
        } else if wanted.class == TypeId::STRING {
            self.texts()
        } else if self.is_nested_too_deep(wanted.class) {
            // This is not cached, since the class may have samples further out.
            return Ok(Rc::default());
        } else {
            self.sample_cache.in_progress.push(wanted.class);
            let samples = self.objects(wanted);
            self.sample_cache.in_progress.pop();
            samples?
        };
        Ok(self.sample_cache.samples.entry(wanted.clone()).or_insert(samples.into()).clone())
    }

    /// The values for a primitive type serve its box too.
    pub(super) fn given_values(&self, class: TypeId) -> Option<&Vec<Expression>> {
        let given = &self.sample_cache.given;
        given.get(&class).or_else(|| given.get(&class.unboxed()?.class()))
    }

    pub(super) fn is_nested_too_deep(&self, class: TypeId) -> bool {
        let in_progress = &self.sample_cache.in_progress;
        in_progress.contains(&class) || in_progress.len() >= MAX_DEPTH && class != TypeId::OBJECT
    }

    fn numbers(&self, primitive: Primitive) -> Samples {
        let whole = |value| Expression::whole(primitive, value);
        let small = match primitive {
            Primitive::Boolean => return Samples::of([whole(1), whole(0)], 2),
            Primitive::Char => SMALL_LETTERS,
            _ => SMALL_NUMBERS,
        };
        let mut all: Vec<_> = small.iter().copied().map(whole).collect();
        for constant in &self.sample_cache.constants {
            match *constant {
                Literal::Letter(letter) if primitive == Primitive::Char => all.push(whole(letter.into())),
                Literal::Whole(value) if primitive != Primitive::Char => all.push(whole(value)),
                Literal::Real(value) if primitive.is_real() => all.push(Expression::real(primitive, value)),
                _ => {}
            }
        }
        // Streams take letters as numbers.
        if matches!(primitive, Primitive::Int | Primitive::Byte) {
            all.extend(self.compared_letters().map(|letter| whole(letter as i64)));
        }
        Samples::of(all, small.len() + USUAL_CONSTANTS)
    }

    fn compared_letters(&self) -> impl Iterator<Item = char> {
        self.sample_cache.constants.iter().filter_map(|constant| match *constant {
            Literal::Letter(letter) => char::from_u32(letter.into()),
            _ => None,
        })
    }

    fn texts(&self) -> Samples {
        let mut all = Vec::from(SMALL_TEXTS.map(String::from));
        for constant in &self.sample_cache.constants {
            if let Literal::Text(text) = constant {
                all.push(text.clone());
            }
        }
        all.extend(self.compared_letters().map(String::from));
        all.retain(|text| self.is_harmless(text));
        Samples::of(
            all.into_iter().map(|text| Expression::Text(text.into())),
            SMALL_TEXTS.len() + USUAL_CONSTANTS,
        )
    }

    fn objects(&mut self, wanted: &OperandType) -> Result<Samples> {
        if let Some(element) = self.types().element_of(wanted.class) {
            return self.arrays(wanted.class, element);
        }
        let description = self.describe(wanted.class)?;
        if description.is_enum {
            return Ok(self.enum_constants(wanted.class, &description));
        }
        // No other class would compile as a `Class<? extends Pet>`.
        if let (TypeId::CLASS, &[bound]) = (wanted.class, &wanted.arguments[..])
            && bound != TypeId::OBJECT
            && self.describe(bound)?.is_accessible
        {
            return Ok(Samples::of([Expression::Class(bound)], 1));
        }
        let mut all = self.known_samples(wanted)?;
        let is_known = !all.is_empty();
        if let Some(function) = description.function
            && all.is_empty()
        {
            all = self.lambdas(wanted, function)?;
        }
        if all.is_empty() || !description.is_jdk && !is_known {
            all.extend(self.built_objects(wanted.class)?);
        }
        if !is_known {
            self.add_mocks(wanted.class, &mut all)?;
        }
        Ok(Samples::of(all, USUAL_OBJECTS))
    }

    fn arrays(&mut self, class: TypeId, element: TypeId) -> Result<Samples> {
        let samples = self.samples(&element.into())?;
        let array = |positions: &[usize]| {
            let elements = positions.iter().filter_map(|&position| samples.all.get(position));
            Expression::Array(class, elements.cloned().collect())
        };
        Ok(Samples::of(ARRAYS.map(array), USUAL_OBJECTS))
    }

    fn enum_constants(&self, class: TypeId, description: &Description) -> Samples {
        if !description.is_accessible {
            return Samples::default();
        }
        let is_constant = |&id: &OperationId| {
            let operation = &self.types()[id];
            operation.kind == OperationKind::Constant && operation.result == class
        };
        let constants = description.operations.iter().copied().filter(is_constant);
        Samples::of(constants.map(|id| Expression::Call(id, Vec::new())), USUAL_ENUM_CONSTANTS)
    }

    fn lambdas(&mut self, wanted: &OperandType, function: Function) -> Result<Vec<Expression>> {
        // In `Function<T, R>` and its like, the result is the last type argument.
        let result = match (function.result, wanted.arguments.last()) {
            (TypeId::OBJECT, Some(&argument)) => argument,
            (declared, _) => declared,
        };
        let mut values = Vec::new();
        if result != TypeId::VOID {
            values.extend(self.samples(&result.into())?.all.iter().take(2).cloned());
        }
        if values.is_empty() {
            values.push(Expression::Null);
        }
        Ok(values.into_iter().map(|value| Expression::Lambda(wanted.class, value.into())).collect())
    }
}

//! Chooses among a class's methods of one name, and converts values as Java does for a call.

use super::{Failure, Parsed, Parser};
use crate::expression::Expression;
use crate::types::{Kind, Primitive, TypeId};

impl Parser<'_> {
    pub(super) fn call(
        &mut self,
        class: TypeId,
        kind: Kind,
        name: &str,
        operands: Vec<Expression>,
    ) -> Parsed<Expression> {
        let mut fitting = Vec::new();
        for &id in &self.lab.describe(class)?.operations {
            let operation = self.lab.types()[id].clone();
            let count = operation.operands.len();
            let classes = operation.operands.iter().map(|it| it.class);
            if operation.kind != kind || operation.name != name || !operation.is_accessible {
                continue;
            }
            fitting.extend(
                self.convert_all(&operands, classes.clone())?
                    .filter(|_| operands.len() == count)
                    .map(|it| (it.1, id, it.0)),
            );
            let array =
                classes.clone().next_back().filter(|_| operation.is_varargs && operands.len() + 1 >= count);
            if let Some((array, element)) = array.and_then(|it| Some((it, self.lab.types().element_of(it)?)))
                && let Some((mut all, cost)) =
                    self.convert_all(&operands, classes.take(count - 1).chain(std::iter::repeat(element)))?
            {
                let rest = all.split_off(count - 1);
                fitting.push((cost + 100, id, [all, vec![Expression::Array(array, rest)]].concat()));
            }
        }
        let (_, id, operands) = fitting.into_iter().min_by_key(|it| it.0).ok_or_else(|| {
            let member = if kind == Kind::Constructor { "constructor" } else { name };
            Failure::Text(format!(
                "{} has no {member} that a test can call with these arguments",
                self.lab.types().name(class)
            ))
        })?;
        Ok(Expression::Call(id, operands))
    }

    pub(super) fn convert_all(
        &mut self,
        values: &[Expression],
        classes: impl Iterator<Item = TypeId>,
    ) -> Parsed<Option<(Vec<Expression>, usize)>> {
        let converted = values.iter().zip(classes).map(|(value, class)| self.convert(value, class));
        let converted: Option<Vec<_>> = converted.collect::<Parsed<_>>()?;
        Ok(converted
            .map(|all| (all.iter().map(|it| it.0.clone()).collect(), all.iter().map(|it| it.1).sum())))
    }

    /// With how far apart the types are.
    pub(super) fn convert(
        &mut self,
        value: &Expression,
        wanted: TypeId,
    ) -> Parsed<Option<(Expression, usize)>> {
        let Some(class) = value.class(self.lab.types()) else {
            return Ok(wanted.primitive().is_none().then(|| (value.clone(), 0)));
        };
        let boxed = class.primitive().map_or(class, Primitive::boxed);
        let distance = self.lab.describe(boxed)?.lineage.iter().position(|&it| it == wanted).unwrap_or(1);
        Ok(match (value, wanted.unboxed()) {
            _ if class == wanted || class.unboxed().is_some_and(|it| Some(it) == wanted.unboxed()) => {
                Some((value.clone(), 0))
            }
            (&Expression::Number(Primitive::Int, bits), Some(to)) if to != Primitive::Boolean => {
                let number = Expression::whole(to, bits as i64);
                (to.is_real() || number == Expression::Number(to, bits))
                    .then_some((number, 1 + (to as usize).abs_diff(5)))
            }
            (&Expression::Number(Primitive::Double, bits), Some(to @ Primitive::Float)) => {
                Some((Expression::real(to, f64::from_bits(bits)), 9))
            }
            _ => {
                self.lab.types().fits(class, wanted).then(|| {
                    (value.clone(), if wanted == TypeId::OBJECT { 20 } else { 10 + distance.min(9) })
                })
            }
        })
    }
}

//! Chooses among a class's methods of one name, and converts values as Java does for a call.
//!
//! Java's three phases of overload resolution are approximated by a cost for each conversion. The overload with the
//! lowest sum wins.

use std::iter::repeat;

use crate::expression::Expression;
use crate::types::{Operation, OperationKind, Primitive, TypeId};
use crate::{Explorer, Result};

const COST_OF_ROUNDING: usize = 9;
/// For the nearest supertype. It rises with the distance, and stays below the cost for `Object`.
const COST_OF_SUPERTYPE: usize = 10;
const COST_OF_OBJECT: usize = 20;
const COST_OF_VARARGS: usize = 100;

pub struct Converted<T> {
    pub value: T,
    cost: usize,
}

impl Explorer {
    /// The call of the overload that fits the operands best. `None` if a test could call none with them.
    pub(super) fn best_call(
        &mut self,
        class: TypeId,
        kind: OperationKind,
        name: &str,
        operands: &[Expression],
    ) -> Result<Option<Expression>> {
        let mut calls = Vec::new();
        for &id in &self.describe(class)?.operations {
            let operation = self.types()[id].clone();
            if operation.kind != kind || operation.name != name || !operation.is_accessible {
                continue;
            }
            let plain = self.convert_one_each(operands, &operation)?;
            let packed = self.convert_with_varargs(operands, &operation)?;
            for Converted { value, cost } in plain.into_iter().chain(packed) {
                calls.push(Converted { value: Expression::Call(id, value), cost });
            }
        }
        Ok(calls.into_iter().min_by_key(|call| call.cost).map(|call| call.value))
    }

    fn convert_one_each(
        &mut self,
        operands: &[Expression],
        operation: &Operation,
    ) -> Result<Option<Converted<Vec<Expression>>>> {
        let converted = self.convert_all(operands, operation.operands.iter().map(|operand| operand.class))?;
        Ok(if operands.len() == operation.operands.len() { converted } else { None })
    }

    /// Packs the last operands into the array of a method with variable arguments.
    fn convert_with_varargs(
        &mut self,
        operands: &[Expression],
        operation: &Operation,
    ) -> Result<Option<Converted<Vec<Expression>>>> {
        let Some((array, fixed)) = operation.operands.split_last() else { return Ok(None) };
        let Some(element) = self.types().element_of(array.class) else { return Ok(None) };
        if !operation.is_varargs || operands.len() < fixed.len() {
            return Ok(None);
        }
        let classes = fixed.iter().map(|operand| operand.class).chain(repeat(element));
        let Some(Converted { value: mut all, cost }) = self.convert_all(operands, classes)? else {
            return Ok(None);
        };
        let rest = all.split_off(fixed.len());
        all.push(Expression::Array(array.class, rest));
        Ok(Some(Converted { value: all, cost: cost + COST_OF_VARARGS }))
    }

    /// `None` if some value does not fit its class.
    pub(super) fn convert_all(
        &mut self,
        values: &[Expression],
        classes: impl Iterator<Item = TypeId>,
    ) -> Result<Option<Converted<Vec<Expression>>>> {
        let mut all = Converted { value: Vec::new(), cost: 0 };
        for (value, class) in values.iter().zip(classes) {
            let Some(Converted { value, cost }) = self.convert(value, class)? else { return Ok(None) };
            all.value.push(value);
            all.cost += cost;
        }
        Ok(Some(all))
    }

    /// `None` if the value does not fit. Unlike in Java, a literal is narrowed for a call if it is in range.
    pub(super) fn convert(
        &mut self,
        value: &Expression,
        wanted: TypeId,
    ) -> Result<Option<Converted<Expression>>> {
        let unchanged = |cost| Some(Converted { value: value.clone(), cost });
        let Some(class) = value.class(self.types()) else {
            return Ok(if wanted.is_primitive() { None } else { unchanged(0) });
        };
        let description = self.describe(class.boxed())?;
        if class.boxed() == wanted.boxed() {
            return Ok(unchanged(0));
        }
        Ok(match (value, wanted.unboxed()) {
            (&Expression::Number(Primitive::Int, bits), Some(to)) if to != Primitive::Boolean => {
                convert_int(bits, to)
            }
            (&Expression::Number(Primitive::Double, bits), Some(Primitive::Float)) => {
                let value = Expression::real(Primitive::Float, f64::from_bits(bits));
                Some(Converted { value, cost: COST_OF_ROUNDING })
            }
            _ if !self.types().fits(class, wanted) => None,
            _ if wanted == TypeId::OBJECT => unchanged(COST_OF_OBJECT),
            _ => {
                let distance =
                    description.ancestors.iter().position(|&ancestor| ancestor == wanted).unwrap_or(1);
                unchanged((COST_OF_SUPERTYPE + distance).min(COST_OF_OBJECT - 1))
            }
        })
    }
}

/// `long` is the cheapest, and the cost rises with the distance from it in the order of the primitive types.
fn convert_int(bits: u64, to: Primitive) -> Option<Converted<Expression>> {
    let value = Expression::whole(to, bits as i64);
    let is_in_range = to.is_real() || value == Expression::Number(to, bits);
    let cost = 1 + (to as usize).abs_diff(Primitive::Long as usize);
    is_in_range.then_some(Converted { value, cost })
}

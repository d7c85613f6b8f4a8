//! The results of the JVM's arithmetic, with its overflow.

use ducat_classfile::opcode::*;

use super::range::Range;
use super::shape::Shape;
use super::state::{Cause, Contradiction, Key, State, Value};

type Computed = Result<Value, Contradiction>;

impl State {
    /// The result of an instruction from `iadd` to `dcmpg`. One that has a single operand gets it twice.
    pub(super) fn compute(&mut self, opcode: u8, left: Value, right: Value, cause: Cause) -> Computed {
        let is_long =
            matches!(opcode, LADD | LSUB | LMUL | LDIV | LREM | LNEG | LAND | LOR | LXOR | LSHR | LUSHR);
        let within = if is_long { Range::ANY } else { Range::INT };
        let one = self.range(left);
        let other = self.range(right);
        let narrowed = |to: Range| if to.includes(one) { Ok(left.untraced()) } else { Err(to) };
        let result = match opcode {
            IADD | LADD => return self.sum(left, right, within, cause),
            ISUB | LSUB => return self.difference(left, right, within, cause),
            I2L => Ok(left.untraced()),
            L2I => narrowed(Range::INT),
            I2B => narrowed(Range::BYTE),
            I2S => narrowed(Range::SHORT),
            I2C => narrowed(Range::CHARACTER),
            _ => Err(range_of(opcode, one, other, within)),
        };
        let range = match result {
            Ok(same) => return Ok(same),
            Err(range) => range,
        };
        let result = self.operation(opcode, [left, right], range);
        match opcode {
            IREM | LREM if other.low > 0 => self.assume_difference(result, right, -1, cause)?,
            IDIV | LDIV if other.low > 0 && one.low >= 0 => self.assume_difference(result, left, 0, cause)?,
            _ => {}
        }
        Ok(result)
    }

    /// The same operation on the same values has the same result.
    fn operation(&mut self, opcode: u8, operands: [Value; 2], range: Range) -> Value {
        if let Some(constant) = range.constant() {
            return Value::constant(constant);
        }
        self.property_of_both(Key::Operation(opcode), operands).unwrap_or_else(|| {
            let result = self.fresh(Shape::of(range), Cause::Unknown);
            self.set_property_of_both(Key::Operation(opcode), operands, result);
            result
        })
    }

    pub(super) fn sum(&mut self, left: Value, right: Value, within: Range, cause: Cause) -> Computed {
        let one = self.range(left);
        let other = self.range(right);
        let opcode = if within == Range::INT { IADD } else { LADD };
        let low = i128::from(one.low) + i128::from(other.low);
        let Some(range) = Range::fitting(low, i128::from(one.high) + i128::from(other.high), within) else {
            return Ok(self.operation(opcode, [left, right], within));
        };
        let shifted = |value: Value, by: Range| value.plus(by.constant()?);
        if let Some(sum) = shifted(left, other).or(shifted(right, one)) {
            return Ok(sum);
        }
        let sum = self.operation(opcode, [left, right], range);
        for (part, rest) in [(left, other), (right, one)] {
            self.assume_difference(sum, part, rest.high.into(), cause)?;
            self.assume_difference(part, sum, -i128::from(rest.low), cause)?;
        }
        Ok(sum)
    }

    pub(super) fn difference(&mut self, left: Value, right: Value, within: Range, cause: Cause) -> Computed {
        let opcode = if within == Range::INT { ISUB } else { LSUB };
        let low = -self.greatest_difference(right, left);
        let Some(range) = Range::fitting(low, self.greatest_difference(left, right), within) else {
            return Ok(self.operation(opcode, [left, right], within));
        };
        let taken = self.range(right);
        if let Some(rest) = taken.constant().and_then(|constant| left.plus(constant.checked_neg()?)) {
            return Ok(rest);
        }
        let rest = self.operation(opcode, [left, right], range);
        self.narrow(rest, range, cause)?;
        self.assume_difference(rest, left, -i128::from(taken.low), cause)?;
        self.assume_difference(left, rest, taken.high.into(), cause)?;
        Ok(rest)
    }
}

fn range_of(opcode: u8, left: Range, right: Range, within: Range) -> Range {
    let are_truths = Range::BOOLEAN.includes(left) && Range::BOOLEAN.includes(right);
    let constants = left.constant().zip(right.constant());
    match opcode {
        IMUL | LMUL => left.combine(right, within, |a, b| a * b),
        IDIV | LDIV if right.low > 0 => left.combine(right, within, |a, b| a / b),
        INEG | LNEG => Range::ZERO.combine(left, within, |a, b| a - b),
        IREM | LREM if right.low > 0 => {
            Range::from_to(if left.low >= 0 { 0 } else { 1 - right.high }, right.high - 1)
        }
        IAND if are_truths => Range::from_to(left.low & right.low, left.high & right.high),
        IOR if are_truths => Range::from_to(left.low | right.low, left.high | right.high),
        IXOR if are_truths => constants.map_or(Range::BOOLEAN, |(one, other)| Range::exactly(one ^ other)),
        IAND | LAND => {
            let limits = [left, right].into_iter().filter(|mask| mask.low >= 0).map(|mask| mask.high);
            limits.min().map_or(within, |high| Range::from_to(0, high))
        }
        ISHR | IUSHR | LSHR | LUSHR if left.low >= 0 => Range::from_to(0, left.high),
        IDIV | IREM | ISHL | ISHR | IUSHR | IOR | IXOR | F2I | D2I => Range::INT,
        LCMP..=DCMPG => Range::from_to(-1, 1),
        _ => Range::ANY,
    }
}

//! The operand stack, and what each instruction does to it. All is in slots: a long or a double takes two.

use std::ops::{Deref, DerefMut};

use crate::opcode::*;
use crate::{Constant, ConstantPool, Error, Instruction, Operand, Result, descriptor};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// Consumes `pops` slots and produces one new value of `pushes` slots, or none.
    Compute {
        pops: usize,
        pushes: usize,
    },
    /// A `dup`: copies the top `count` slots to below the top `depth`.
    Copy {
        count: usize,
        depth: usize,
    },
    Swap,
}

impl Effect {
    pub fn of(instruction: &Instruction, pool: &ConstantPool) -> Result<Self> {
        let opcode = instruction.opcode;
        // Typed families come in the order int, long, float, double, then one-slot types.
        let width = |first: u8| if matches!(opcode - first, 1 | 3) { 2 } else { 1 };
        let alternating = |first: u8| 1 + u16::from((opcode - first) % 2);
        let member = || pool.member(instruction.constant_index().unwrap_or(0));
        let field = || member().map(|field| descriptor::slots(field.descriptor));
        let (pops, pushes) = match opcode {
            DUP..=DUP_X2 => return Ok(Self::Copy { count: 1, depth: usize::from(opcode - DUP) + 1 }),
            DUP2..=DUP2_X2 => return Ok(Self::Copy { count: 2, depth: usize::from(opcode - DUP2) + 2 }),
            SWAP => return Ok(Self::Swap),
            LCONST_0 | LCONST_1 | DCONST_0 | DCONST_1 | LDC2_W => (0, 2),
            ACONST_NULL..=LDC | JSR | NEW => (0, 1),
            ILOAD..=ALOAD => (0, width(ILOAD)),
            IALOAD..=SALOAD => (2, width(IALOAD)),
            ISTORE..=ASTORE => (width(ISTORE), 0),
            IASTORE..=SASTORE => (2 + width(IASTORE), 0),
            IADD..=DREM => (2 * alternating(IADD), alternating(IADD)),
            INEG..=DNEG => (alternating(INEG), alternating(INEG)),
            ISHL..=LUSHR => (1 + alternating(ISHL), alternating(ISHL)),
            IAND..=LXOR => (2 * alternating(IAND), alternating(IAND)),
            I2L | I2D | F2L | F2D => (1, 2),
            L2D | D2L => (2, 2),
            L2I | L2F | D2I | D2F | FCMPL | FCMPG => (2, 1),
            I2F | F2I | I2B..=I2S | NEWARRAY..=ARRAYLENGTH | CHECKCAST | INSTANCEOF => (1, 1),
            LCMP | DCMPL | DCMPG => (4, 1),
            POP | IFEQ..=IFLE | IFNULL | IFNONNULL | TABLESWITCH | LOOKUPSWITCH => (1, 0),
            ATHROW | MONITORENTER | MONITOREXIT => (1, 0),
            POP2 | IF_ICMPEQ..=IF_ACMPNE => (2, 0),
            IRETURN..=ARETURN => (width(IRETURN), 0),
            GETSTATIC => (0, field()?),
            PUTSTATIC => (field()?, 0),
            GETFIELD => (1, field()?),
            PUTFIELD => (1 + field()?, 0),
            INVOKEVIRTUAL..=INVOKEDYNAMIC => {
                let (arguments, result) = descriptor::method_slots(member()?.descriptor)?;
                (arguments + u16::from(!matches!(opcode, INVOKESTATIC | INVOKEDYNAMIC)), result)
            }
            _ => match instruction.operand {
                Operand::MultiArray { dimensions, .. } => (dimensions.into(), 1),
                _ => (0, 0),
            },
        };
        Ok(Self::Compute { pops: pops.into(), pushes: pushes.into() })
    }

    /// How many slots must be on the stack.
    pub fn needs(self) -> usize {
        match self {
            Self::Compute { pops, .. } => pops,
            Self::Copy { depth, .. } => depth,
            Self::Swap => 2,
        }
    }
}

/// An operand stack of abstract values, one for each slot, with the topmost last.
///
/// An instruction runs in two steps: [`Self::split_for`] or [`Self::operands_or`] gives its operands, and
/// [`Self::apply`] replaces them with the result.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OperandStack<Value>(Vec<Value>);

impl<Value: Copy> OperandStack<Value> {
    /// The values below an instruction's operands, and the operands. It fails if there are too few.
    pub fn split_for(
        &mut self,
        instruction: &Instruction,
        effect: Effect,
    ) -> Result<(&mut [Value], &[Value])> {
        let Some(base) = self.0.len().checked_sub(effect.needs()) else {
            let offset = instruction.offset.into();
            return Err(Error::BadCode { offset, problem: "the operand stack runs empty" });
        };
        let (rest, operands) = self.0.split_at_mut(base);
        Ok((rest, operands))
    }

    /// The topmost slots, for a run that starts in the middle of a method: what was there before is `unknown`.
    pub fn operands_or(&mut self, slots: usize, unknown: Value) -> &[Value] {
        if self.0.len() < slots {
            self.0.splice(..0, std::iter::repeat_n(unknown, slots - self.0.len()));
        }
        &self.0[self.0.len() - slots..]
    }

    /// Replaces the operands, which must be there, with `result`. A `dup` or a `swap` only moves them.
    pub fn apply(&mut self, effect: Effect, result: Value) {
        let slots = &mut self.0;
        let base = slots.len() - effect.needs();
        match effect {
            Effect::Compute { pushes, .. } => {
                slots.truncate(base);
                slots.resize(base + pushes, result);
            }
            Effect::Copy { count, .. } => {
                slots.extend_from_within(slots.len() - count..);
                slots[base..].rotate_right(count);
            }
            Effect::Swap => slots.swap(base, base + 1),
        }
    }

    pub fn pop(&mut self) -> Option<Value> {
        self.0.pop()
    }
}

impl<Value> Default for OperandStack<Value> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<Value> FromIterator<Value> for OperandStack<Value> {
    fn from_iter<Values: IntoIterator<Item = Value>>(values: Values) -> Self {
        Self(values.into_iter().collect())
    }
}

impl<Value> Deref for OperandStack<Value> {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.0
    }
}

impl<Value> DerefMut for OperandStack<Value> {
    fn deref_mut(&mut self) -> &mut [Value] {
        &mut self.0
    }
}

/// Whether loading this constant may have to load a class or run a bootstrap method.
pub fn needs_linking(constant: Constant) -> bool {
    matches!(
        constant,
        Constant::Class(_)
            | Constant::MethodHandle { .. }
            | Constant::MethodType(_)
            | Constant::Dynamic { .. }
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytes::Reader;

    /// Each letter is a slot. The result is `x`, and what was below the known stack is `?`.
    #[track_caller]
    fn check(opcode: u8, before: &str, after: &str) {
        let instruction = Instruction { offset: 0, opcode, operand: Operand::None };
        let pool = ConstantPool::read(&mut Reader::new(&[0, 1])).unwrap();
        let effect = Effect::of(&instruction, &pool).unwrap();
        let mut stack = OperandStack::from_iter(before.chars());
        assert_eq!(stack.split_for(&instruction, effect).is_err(), after.contains('?'));
        stack.operands_or(effect.needs(), '?');
        stack.apply(effect, 'x');
        assert_eq!(String::from_iter(stack.iter()), after);
    }

    #[test]
    fn copies_go_below_the_stated_depth() {
        check(DUP_X2, "abcd", "adbcd");
        check(DUP2_X1, "abcd", "acdbcd");
        check(DUP2, "ab", "abab");
    }

    #[test]
    fn a_long_takes_two_slots() {
        check(LSHL, "abcd", "axx");
        check(LCMP, "abcde", "ax");
        check(DASTORE, "abcde", "a");
    }

    #[test]
    fn a_shallow_stack_is_refused_or_filled_from_below() {
        check(SWAP, "a", "a?");
    }
}

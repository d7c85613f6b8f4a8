//! What each instruction does to the operand stack, in slots: a long or a double takes two.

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

    /// Applies this to a stack of abstract slots. `result` sees the slots consumed, bottom first, and
    /// gives the value for each slot produced. Returns `None` if the stack is too shallow.
    pub fn apply<T: Copy>(self, stack: &mut Vec<T>, result: impl FnOnce(&[T]) -> T) -> Option<()> {
        let base = stack.len().checked_sub(self.needs())?;
        match self {
            Self::Compute { pushes, .. } => {
                let value = result(&stack[base..]);
                stack.truncate(base);
                stack.resize(base + pushes, value);
            }
            Self::Copy { count, .. } => {
                stack.extend_from_within(stack.len() - count..);
                stack[base..].rotate_right(count);
            }
            Self::Swap => stack.swap(base, base + 1),
        }
        Some(())
    }
}

/// The error for an instruction that finds too few operands.
pub fn underflow(instruction: &Instruction) -> Error {
    Error::BadCode { offset: instruction.offset.into(), problem: "the operand stack runs empty" }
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

    fn after(effect: Effect, before: &str) -> Option<String> {
        let mut stack: Vec<char> = before.chars().collect();
        effect.apply(&mut stack, |_| 'x').map(|()| stack.into_iter().collect())
    }

    #[test]
    fn copies_go_below_the_stated_depth() {
        assert_eq!(after(Effect::Copy { count: 1, depth: 3 }, "abcd").unwrap(), "adbcd");
        assert_eq!(after(Effect::Copy { count: 2, depth: 3 }, "abcd").unwrap(), "acdbcd");
        assert_eq!(after(Effect::Copy { count: 2, depth: 2 }, "ab").unwrap(), "abab");
    }

    #[test]
    fn a_shallow_stack_is_refused() {
        assert_eq!(after(Effect::Swap, "a"), None);
        assert_eq!(after(Effect::Compute { pops: 2, pushes: 2 }, "abc").unwrap(), "axx");
    }
}

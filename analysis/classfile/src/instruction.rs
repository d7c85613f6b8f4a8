//! Decodes bytecode into instructions whose jumps name labels, not offsets.

use crate::bytes::Reader;
use crate::opcode::*;
use crate::{Error, Result};

/// The position of an instruction among those of its method. One past the last is the end of the code.
pub type Label = usize;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Switch {
    pub default: Label,
    pub cases: Vec<(i32, Label)>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Operand {
    None,
    /// The value of `bipush` or `sipush`, or the element type of `newarray`.
    Int(i32),
    Local(u16),
    Increment {
        slot: u16,
        by: i16,
    },
    Constant(u16),
    MultiArray {
        class: u16,
        dimensions: u8,
    },
    Jump(Label),
    Switch(Box<Switch>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Instruction {
    pub offset: u16,
    pub opcode: u8,
    pub operand: Operand,
}

impl Instruction {
    pub fn is_load(&self) -> bool {
        matches!(self.opcode, ILOAD..=ALOAD)
    }

    pub fn is_store(&self) -> bool {
        matches!(self.opcode, ISTORE..=ASTORE)
    }

    /// Whether it is a store or an `iinc`.
    pub fn writes_local(&self) -> bool {
        self.is_store() || self.opcode == IINC
    }

    pub fn is_call(&self) -> bool {
        matches!(self.opcode, INVOKEVIRTUAL..=INVOKEDYNAMIC)
    }

    pub fn is_return(&self) -> bool {
        matches!(self.opcode, IRETURN..=RETURN)
    }

    pub fn is_conditional_jump(&self) -> bool {
        matches!(self.opcode, IFEQ..=IF_ACMPNE | IFNULL | IFNONNULL)
    }

    /// Whether it is a conditional jump or a switch.
    pub fn is_decision(&self) -> bool {
        self.is_conditional_jump() || self.switch().is_some()
    }

    /// Whether a basic block ends with it, wherever the jumps of the method lead.
    pub fn ends_block(&self) -> bool {
        self.is_conditional_jump() || !self.falls_through()
    }

    pub fn falls_through(&self) -> bool {
        !matches!(self.opcode, GOTO | RET..=RETURN | ATHROW)
    }

    pub fn slot(&self) -> Option<u16> {
        match self.operand {
            Operand::Local(slot) | Operand::Increment { slot, .. } => Some(slot),
            _ => None,
        }
    }

    pub fn constant_index(&self) -> Option<u16> {
        match self.operand {
            Operand::Constant(index) => Some(index),
            _ => None,
        }
    }

    /// The value that an `iconst`, `bipush` or `sipush` pushes.
    pub fn small_int(&self) -> Option<i32> {
        match (self.opcode, &self.operand) {
            (ICONST_M1..=ICONST_5, _) => Some(i32::from(self.opcode) - i32::from(ICONST_0)),
            (BIPUSH | SIPUSH, &Operand::Int(value)) => Some(value),
            _ => None,
        }
    }

    pub fn jump_target(&self) -> Option<Label> {
        match self.operand {
            Operand::Jump(target) => Some(target),
            _ => None,
        }
    }

    pub fn switch(&self) -> Option<&Switch> {
        match &self.operand {
            Operand::Switch(switch) => Some(switch),
            _ => None,
        }
    }

    /// Where this can jump to, with repeats. A switch's default comes last.
    pub fn targets(&self) -> impl Iterator<Item = Label> + '_ {
        let cases = self.switch().map_or(&[][..], |switch| &switch.cases);
        let last = self.jump_target().or(self.switch().map(|switch| switch.default));
        cases.iter().map(|&(_, target)| target).chain(last)
    }
}

/// The label of the instruction at `offset`, if one starts there.
pub(crate) fn label_at(instructions: &[Instruction], offset: usize) -> Option<Label> {
    instructions.binary_search_by_key(&offset, |instruction| instruction.offset.into()).ok()
}

pub(crate) fn decode(bytecode: &[u8]) -> Result<Vec<Instruction>> {
    let reader = &mut Reader::new(bytecode);
    let mut instructions = Vec::with_capacity(bytecode.len() / 2 + 1);
    while reader.remaining() > 0 {
        instructions.push(decode_one(reader)?);
    }
    // Targets are still offsets here.
    for label in 0..instructions.len() {
        if !matches!(instructions[label].operand, Operand::Jump(_) | Operand::Switch(_)) {
            continue;
        }
        let mut operand = std::mem::replace(&mut instructions[label].operand, Operand::None);
        let offset = instructions[label].offset.into();
        let resolve = |target: &mut Label| {
            let stray = Error::BadCode { offset, problem: "a jump leads to no instruction" };
            *target = label_at(&instructions, *target).ok_or(stray)?;
            Ok::<_, Error>(())
        };
        match &mut operand {
            Operand::Switch(switch) => {
                resolve(&mut switch.default)?;
                for (_, target) in &mut switch.cases {
                    resolve(target)?;
                }
            }
            Operand::Jump(target) => resolve(target)?,
            _ => {}
        }
        instructions[label].operand = operand;
    }
    Ok(instructions)
}

fn decode_one(reader: &mut Reader) -> Result<Instruction> {
    let offset = reader.position();
    let relative = |distance: i32| offset.wrapping_add_signed(distance as isize);
    let short_form = |opcode: u8, first: u8, general: u8| {
        (general + (opcode - first) / 4, Operand::Local(u16::from((opcode - first) % 4)))
    };
    let opcode = reader.u8()?;
    let (opcode, operand) = match opcode {
        BIPUSH | NEWARRAY => (opcode, Operand::Int((reader.u8()? as i8).into())),
        SIPUSH => (opcode, Operand::Int((reader.u16()? as i16).into())),
        LDC => (LDC, Operand::Constant(reader.u8()?.into())),
        LDC_W => (LDC, Operand::Constant(reader.u16()?)),
        ILOAD..=ALOAD | ISTORE..=ASTORE | RET => (opcode, Operand::Local(reader.u8()?.into())),
        ILOAD_0..=ALOAD_3 => short_form(opcode, ILOAD_0, ILOAD),
        ISTORE_0..=ASTORE_3 => short_form(opcode, ISTORE_0, ISTORE),
        IINC => (opcode, Operand::Increment { slot: reader.u8()?.into(), by: (reader.u8()? as i8).into() }),
        IFEQ..=JSR | IFNULL | IFNONNULL => (opcode, Operand::Jump(relative((reader.u16()? as i16).into()))),
        GOTO_W => (GOTO, Operand::Jump(relative(reader.i32()?))),
        JSR_W => (JSR, Operand::Jump(relative(reader.i32()?))),
        TABLESWITCH | LOOKUPSWITCH => {
            reader.take(3 - offset % 4)?;
            let default = relative(reader.i32()?);
            let cases: Result<_> = if opcode == TABLESWITCH {
                (reader.i32()?..=reader.i32()?).map(|key| Ok((key, relative(reader.i32()?)))).collect()
            } else {
                (0..reader.u32()?).map(|_| Ok((reader.i32()?, relative(reader.i32()?)))).collect()
            };
            (opcode, Operand::Switch(Box::new(Switch { default, cases: cases? })))
        }
        LDC2_W | GETSTATIC..=INVOKESTATIC | NEW | ANEWARRAY | CHECKCAST | INSTANCEOF => {
            (opcode, Operand::Constant(reader.u16()?))
        }
        INVOKEINTERFACE | INVOKEDYNAMIC => (opcode, Operand::Constant((reader.u32()? >> 16) as u16)),
        MULTIANEWARRAY => (opcode, Operand::MultiArray { class: reader.u16()?, dimensions: reader.u8()? }),
        WIDE => match reader.u8()? {
            IINC => (IINC, Operand::Increment { slot: reader.u16()?, by: reader.u16()? as i16 }),
            widened @ (ILOAD..=ALOAD | ISTORE..=ASTORE | RET) => (widened, Operand::Local(reader.u16()?)),
            _ => return Err(Error::BadCode { offset: offset as u32, problem: "`wide` widens nothing" }),
        },
        NOP..=MONITOREXIT => (opcode, Operand::None),
        unknown => return Err(Error::Unknown { what: "opcode", value: unknown.to_string() }),
    };
    Ok(Instruction { offset: offset as u16, opcode, operand })
}

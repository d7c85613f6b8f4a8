//! Carries a frame forward over straight-line code. Nothing merges there, so no class hierarchy is needed.

use std::ops::Range;

use crate::frame::{StackMapFrame, Type};
use crate::opcode::*;
use crate::stack::{Effect, OperandStack};
use crate::{ClassFile, Code, Constant, Error, Instruction, Label, Operand, Result, descriptor};

/// The frame after the instructions in `range`, given the one before them.
pub(super) fn frame_after<'a>(
    class: &ClassFile<'a>,
    code: &Code<'a>,
    before: &StackMapFrame<'a>,
    range: Range<Label>,
) -> Result<StackMapFrame<'a>> {
    // One entry a slot. On the stack a wide value fills both of its slots; in the locals the second is Top.
    let mut stack: OperandStack<Type> =
        before.stack.iter().flat_map(|&entry| [entry].repeat(entry.slots())).collect();
    let mut locals: Vec<Type> =
        before.locals.iter().flat_map(|&entry| [entry, Type::Top].into_iter().take(entry.slots())).collect();
    for label in range {
        let instruction = &code.instructions[label];
        let effect = Effect::of(instruction, &class.pool)?;
        let (_, operands) = stack.split_for(instruction, effect)?;
        let first_operand = operands.first().copied().unwrap_or(Type::Top);
        let result = result_type(class, instruction, label, first_operand, &locals)?;
        stack.apply(effect, result);
        if instruction.is_store()
            && let Some(slot) = instruction.slot()
        {
            store(&mut locals, slot.into(), first_operand);
        } else if instruction.opcode == INVOKESPECIAL {
            let constructed = match first_operand {
                Type::UninitializedThis => Type::Named(class.name),
                Type::Uninitialized(new) => {
                    Type::Object(code.instructions[new].constant_index().unwrap_or(0))
                }
                _ => continue,
            };
            let copies = stack.iter_mut().chain(&mut locals).filter(|entry| **entry == first_operand);
            for entry in copies {
                *entry = constructed;
            }
        }
    }
    Ok(StackMapFrame { locals: entries(&locals), stack: entries(&stack) })
}

fn store<'a>(locals: &mut Vec<Type<'a>>, slot: usize, value: Type<'a>) {
    locals.resize(locals.len().max(slot + value.slots()), Type::Top);
    locals[slot..slot + value.slots()].fill(Type::Top);
    locals[slot] = value;
    if slot > 0 && locals[slot - 1].slots() == 2 {
        locals[slot - 1] = Type::Top;
    }
}

/// Slots as the entries of a frame, where a long or a double is one.
fn entries<'a>(mut slots: &[Type<'a>]) -> Vec<Type<'a>> {
    let mut entries = Vec::new();
    while let Some(&entry) = slots.first() {
        entries.push(entry);
        slots = slots.get(entry.slots()..).unwrap_or_default();
    }
    entries
}

/// The type that `instruction` pushes. It does not matter for one that pushes nothing.
fn result_type<'a>(
    class: &ClassFile<'a>,
    instruction: &Instruction,
    label: Label,
    first_operand: Type<'a>,
    locals: &[Type<'a>],
) -> Result<Type<'a>> {
    const NUMERIC: [Type; 4] = [Type::Integer, Type::Long, Type::Float, Type::Double];
    let pool = &class.pool;
    let opcode = instruction.opcode;
    let index = instruction.constant_index().unwrap_or(0);
    Ok(match (opcode, &instruction.operand) {
        (ACONST_NULL, _) => Type::Null,
        (LCONST_0 | LCONST_1 | I2L | F2L | D2L, _) => Type::Long,
        (FCONST_0..=FCONST_2 | I2F | L2F | D2F, _) => Type::Float,
        (DCONST_0 | DCONST_1 | I2D | L2D | F2D, _) => Type::Double,
        (LDC | LDC2_W, _) => match pool.get(index) {
            Constant::Float(_) => Type::Float,
            Constant::Long(_) => Type::Long,
            Constant::Double(_) => Type::Double,
            Constant::String(_) => Type::Named(b"java/lang/String"),
            Constant::Class(_) => Type::Named(b"java/lang/Class"),
            Constant::MethodType(_) => Type::Named(b"java/lang/invoke/MethodType"),
            Constant::MethodHandle { .. } => Type::Named(b"java/lang/invoke/MethodHandle"),
            Constant::Dynamic { .. } => Type::of(pool.member(index)?.descriptor),
            _ => Type::Integer,
        },
        (ILOAD..=DLOAD, _) => NUMERIC[usize::from(opcode - ILOAD)],
        (ALOAD, &Operand::Local(slot)) => locals.get(usize::from(slot)).copied().unwrap_or(Type::Top),
        (IALOAD..=DALOAD, _) => NUMERIC[usize::from(opcode - IALOAD)],
        (AALOAD, _) => match first_operand {
            Type::ArrayOf(element) => Type::Object(element),
            Type::Object(array) => Type::of(pool.class_name(array)?.get(1..).unwrap_or_default()),
            Type::Named(array) => Type::of(array.get(1..).unwrap_or_default()),
            _ => Type::Null,
        },
        (IADD..=DNEG, _) => NUMERIC[usize::from(opcode - IADD) % 4],
        (ISHL..=LXOR, _) => NUMERIC[usize::from(opcode - ISHL) % 2],
        (GETSTATIC | GETFIELD, _) => Type::of(pool.member(index)?.descriptor),
        (INVOKEVIRTUAL..=INVOKEDYNAMIC, _) => Type::of(descriptor::result(pool.member(index)?.descriptor)?),
        (NEW, _) => Type::Uninitialized(label),
        (NEWARRAY, &Operand::Int(element @ 4..=11)) => {
            Type::Named([b"[Z", b"[C", b"[F", b"[D", b"[B", b"[S", b"[I", b"[J"][element as usize - 4])
        }
        (ANEWARRAY, _) => Type::ArrayOf(index),
        (CHECKCAST, _) => Type::Object(index),
        (_, &Operand::MultiArray { class, .. }) => Type::Object(class),
        (JSR, _) => return Err(Error::Malformed("it mixes subroutines with stack map frames")),
        _ => Type::Integer,
    })
}

//! What each instruction and each branch does to what is known.

use ducat_classfile::opcode::*;
use ducat_classfile::stack::Effect;
use ducat_classfile::{ClassName, Constant, Label, MemberRef, Operand};

use super::knowledge::{Holder, Knowledge, Property, Value};
use super::range::{Comparison, Range};
use super::steps::{self, Step};
use crate::Flow;
use crate::flow::{Block, Edge};

const ZERO: Range = Range::exactly(0);
const CHARACTERS: Range = Range::from_to(0, 0xFFFF);

/// The values that keep an instruction from going on some way.
pub(super) type Conflict = [Value; 2];

pub(super) struct Transfer<'f, 'a> {
    pub flow: &'f Flow<'a>,
    steps: Vec<Step>,
}

impl<'f, 'a> Transfer<'f, 'a> {
    /// `None` if it would learn nothing.
    pub fn of(flow: &'f Flow<'a>) -> Option<Self> {
        Some(Self { flow, steps: steps::of(flow)? })
    }

    /// Runs an instruction, other than a block's decision. It fails if the instruction always throws.
    pub fn step(&self, known: &mut Knowledge, at: Label) -> Result<(), Conflict> {
        let Step { effect, holder, lets_fields_change } = self.steps[at];
        let instruction = &self.flow.method.instructions()[at];
        let unknown = Value::from(Range::ANY);
        let operands = known.stack.operands_or(effect.needs(), unknown);
        let first = *operands.first().unwrap_or(&unknown);
        let last = *operands.last().unwrap_or(&unknown);
        let takes_object = matches!(
            instruction.opcode,
            IALOAD..=SALOAD | IASTORE..=SASTORE | GETFIELD..=INVOKESPECIAL | INVOKEINTERFACE | ARRAYLENGTH
        );
        if takes_object && first.range.has(0) && first != unknown {
            known.assume(first, Comparison::EQUAL.not(), ZERO.into()).or(Err([first, ZERO.into()]))?;
        }
        let result = self.result(known, at, first, last);
        known.stack.apply(effect, result);
        match (instruction.opcode, &instruction.operand, holder) {
            (ISTORE..=ASTORE, _, Some(holder)) => self.store(known, at, holder, last),
            (PUTFIELD | PUTSTATIC, _, Some(holder)) => known.assign(holder, last),
            (_, &Operand::Increment { by, .. }, Some(holder)) => {
                let old = known.value_of(Some(holder.itself()), Range::INT).range;
                known.assign(holder, old.combine(Range::exactly(by.into()), Range::INT, |a, b| a + b).into());
            }
            _ if lets_fields_change => known.forget_fields(),
            _ => {}
        }
        Ok(())
    }

    fn store(&self, known: &mut Knowledge, at: Label, holder: Holder, value: Value) {
        known.assign(holder, value);
        // As in `(n = read()) > 0`.
        let is_first = self.flow.graph.block_at(at).labels.start == at;
        if !is_first
            && self.flow.method.instructions()[at - 1].opcode == DUP
            && let Some(copy) = known.stack.last_mut()
        {
            copy.term = Some(holder.itself());
        }
    }

    fn result(&self, known: &Knowledge, at: Label, first: Value, last: Value) -> Value {
        const STRING_LENGTH: MemberRef =
            MemberRef { owner: ClassName::new(b"java/lang/String"), name: b"length", descriptor: b"()I" };
        let method = &self.flow.method;
        let instruction = &method.instructions()[at];
        let opcode = instruction.opcode;
        let constant = instruction.constant_index().unwrap_or(0);
        let length = || known.value_of(first.term_for(Property::Length), Range::LENGTH);
        let range = match opcode {
            ILOAD | LLOAD | ALOAD | GETFIELD | GETSTATIC => {
                return known.value_of(self.steps[at].holder.map(Holder::itself), Range::ANY);
            }
            CHECKCAST => return first,
            I2L => return Value { range: first.range.and(Range::INT).unwrap_or(Range::INT), ..first },
            ARRAYLENGTH => return length(),
            INVOKEVIRTUAL if method.member_at(at) == Some(STRING_LENGTH) => return length(),
            INSTANCEOF if first.range == ZERO => ZERO,
            INSTANCEOF => {
                return known.value_of(first.term_for(Property::Is(constant)), Range::from_to(0, 1));
            }
            NEWARRAY | ANEWARRAY => {
                return Value {
                    length: first.range.constant().map(|length| length as i32),
                    ..Range::NOT_NULL.into()
                };
            }
            NEW | MULTIANEWARRAY => Range::NOT_NULL,
            ACONST_NULL | LCONST_0 => ZERO,
            LCONST_1 => Range::exactly(1),
            LDC | LDC2_W => match method.class.file.pool.get(constant) {
                Constant::Integer(value) => Range::exactly(value.into()),
                Constant::Long(bits) => Range::exactly(bits as i64),
                Constant::String(_) | Constant::Class(_) => Range::NOT_NULL,
                _ => Range::ANY,
            },
            CALOAD => CHARACTERS,
            IADD..=I2S => arithmetic(opcode, first.range, last.range),
            _ => instruction.small_int().map_or(Range::ANY, |value| Range::exactly(value.into())),
        };
        range.into()
    }

    /// Where the instructions start that make a block's decision, or its end if it has none. Longs take two.
    pub fn start_of_decision(&self, block: &Block) -> Label {
        match &self.flow.method.instructions()[block.labels.clone()] {
            [.., compare, jump] if compare.opcode == LCMP && matches!(jump.opcode, IFEQ..=IFLE) => {
                block.last() - 1
            }
            [.., last] if last.is_decision() => block.last(),
            _ => block.labels.end,
        }
    }

    /// Makes the decision that starts at `at` go along `edge`.
    pub fn decide(&self, known: &mut Knowledge, at: Label, edge: Edge) -> Result<(), Conflict> {
        let jump = &self.flow.method.instructions()[edge.from];
        let mut pop = |slots: usize, within: Range| {
            let value = known.stack.operands_or(slots, within.into())[0];
            known.stack.apply(Effect::Compute { pops: slots, pushes: 0 }, value);
            Value { range: value.range.and(within).unwrap_or(within), ..value }
        };
        let (position, right, left) = match jump.opcode {
            _ if at < edge.from => (jump.opcode - IFEQ, pop(2, Range::ANY), pop(2, Range::ANY)),
            IFEQ..=IFLE => (jump.opcode - IFEQ, ZERO.into(), pop(1, Range::INT)),
            IF_ICMPEQ..=IF_ICMPLE => (jump.opcode - IF_ICMPEQ, pop(1, Range::INT), pop(1, Range::INT)),
            IF_ACMPEQ | IF_ACMPNE => (jump.opcode - IF_ACMPEQ, pop(1, Range::ANY), pop(1, Range::ANY)),
            IFNULL | IFNONNULL => (jump.opcode - IFNULL, ZERO.into(), pop(1, Range::ANY)),
            _ => {
                let key = pop(1, Range::INT);
                let keys = jump.switch().and_then(|switch| keys_for(switch, edge.to, key.range));
                let conflict = [key, ZERO.into()];
                return known.assume(key, Comparison::EQUAL, keys.ok_or(conflict)?.into()).or(Err(conflict));
            }
        };
        let order = Comparison::of_jump(position);
        known.assume(left, if edge.jumps { order } else { order.not() }, right).or(Err([left, right]))
    }
}

fn arithmetic(opcode: u8, left: Range, right: Range) -> Range {
    let within =
        if matches!(opcode, LADD | LSUB | LMUL | LAND | LREM | LNEG | L2I) { Range::ANY } else { Range::INT };
    let left = left.and(within).unwrap_or(within);
    let right = right.and(within).unwrap_or(within);
    match opcode {
        IADD | LADD => left.combine(right, within, |a, b| a + b),
        ISUB | LSUB => left.combine(right, within, |a, b| a - b),
        IMUL | LMUL => left.combine(right, within, |a, b| a * b),
        INEG | LNEG => ZERO.combine(left, within, |a, b| a - b),
        IAND | LAND => {
            let limits = [left, right].into_iter().filter(|mask| mask.low >= 0).map(|mask| mask.high);
            limits.min().map_or(within, |high| Range::from_to(0, high))
        }
        IREM | LREM if right.low > 0 => {
            Range::from_to(if left.low >= 0 { 0 } else { 1 - right.high }, right.high - 1)
        }
        L2I => left.narrowed(Range::INT),
        I2B => left.narrowed(Range::from_to(-0x80, 0x7F)),
        I2S => left.narrowed(Range::from_to(-0x8000, 0x7FFF)),
        I2C => left.narrowed(CHARACTERS),
        _ => Range::ANY,
    }
}

/// The `keys` for which a switch may go to `target`.
fn keys_for(switch: &ducat_classfile::Switch, target: Label, keys: Range) -> Option<Range> {
    let cases = |goes_there| {
        switch.cases.iter().filter(move |&&(_, to)| (to == target) == goes_there).map(|&(key, _)| key.into())
    };
    if switch.default == target {
        cases(false).try_fold(keys, Range::without)
    } else {
        cases(true).filter(|&key| keys.has(key)).map(Range::exactly).reduce(Range::or)
    }
}

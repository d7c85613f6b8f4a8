//! What each instruction and each branch does to what is known.

use ducat_classfile::opcode::*;
use ducat_classfile::stack::Effect;
use ducat_classfile::{Constant, Label, MemberRef, Operand, access};

use super::knowledge::{Aspect, Holder, Knowledge, Value};
use super::range::{Order, Range};
use crate::Flow;
use crate::flow::{Edge, Location, Risk};

const ZERO: Range = Range::exactly(0);

/// The values that keep an instruction from going on some way.
pub(super) type Culprits = [Value; 2];

pub(super) struct Machine<'f, 'a> {
    flow: &'f Flow<'a>,
    /// For each instruction: the field that it reads or writes, if anything can be known of that.
    fields: Vec<Option<Holder>>,
}

impl<'f, 'a> Machine<'f, 'a> {
    pub fn of(flow: &'f Flow<'a>) -> Self {
        let mut machine = Self { flow, fields: vec![None; flow.risks.len()] };
        let reads = flow.uses.iter().map(|read| (read.at, flow.variables[read.variable].location));
        let writes = flow.definitions.iter().filter(|it| it.through.is_none());
        for (at, location) in reads.chain(writes.filter_map(|it| Some((it.at?, it.location)))) {
            if !matches!(flow.locations[location], Location::Slot(_)) && machine.is_plain_field(at) {
                machine.fields[at] = u16::try_from(location).ok().map(Holder::Field);
            }
        }
        machine
    }

    /// A field that another class declares may be volatile.
    fn is_plain_field(&self, at: Label) -> bool {
        let (class, field) = (self.flow.method.class, self.flow.method.member_at(at));
        let own = field.filter(|field| field.owner == class.file.name);
        own.and_then(|it| class.declared_field(it.name, it.descriptor))
            .is_some_and(|it| !it.is(access::VOLATILE))
    }

    /// Runs an instruction, other than a block's decision. It fails if the instruction always throws.
    pub fn step(&self, known: &mut Knowledge, at: Label) -> Result<(), Culprits> {
        let (method, unknown) = (&self.flow.method, Value::from(Range::ANY));
        let instruction = &method.instructions()[at];
        let Ok(effect) = Effect::of(instruction, &method.class.file.pool) else {
            *known = Knowledge::default();
            return Ok(());
        };
        known
            .stack
            .splice(..0, std::iter::repeat_n(unknown, effect.needs().saturating_sub(known.stack.len())));
        let operands = &known.stack[known.stack.len() - effect.needs()..];
        let [first, last] = [operands.first(), operands.last()].map(|it| it.copied().unwrap_or(unknown));
        let opcode = instruction.opcode;
        if matches!(opcode, IALOAD..=SALOAD | IASTORE..=SASTORE | GETFIELD..=INVOKESPECIAL | INVOKEINTERFACE | ARRAYLENGTH)
        {
            known.assume(first, Order::EQUAL.not(), ZERO.into()).ok_or([first, ZERO.into()])?;
        }
        let result = self.result(known, at, first, last);
        effect.apply(&mut known.stack, |_| result);
        match (opcode, &instruction.operand) {
            (ISTORE..=ASTORE, &Operand::Local(slot)) => self.store(known, at, Holder::Slot(slot), last),
            (_, &Operand::Increment { slot, by }) => {
                let old = known.value_of(Some(Holder::Slot(slot).itself()), Range::INT).range;
                let new = old.combine(Range::exactly(by.into()), Range::INT, |a, b| a + b);
                known.assign(Holder::Slot(slot), new.into());
            }
            (PUTFIELD | PUTSTATIC, _) => match self.fields[at] {
                Some(field) => known.assign(field, last),
                // Its object may be `this` under another name.
                None => known.forget_fields(),
            },
            _ if self.lets_fields_change(at) => known.forget_fields(),
            _ => {}
        }
        Ok(())
    }

    fn store(&self, known: &mut Knowledge, at: Label, holder: Holder, value: Value) {
        known.assign(holder, value);
        // As in `(n = read()) > 0`.
        let is_first = self.flow.graph.block_at(at).labels.start == at;
        if !is_first && self.flow.method.instructions()[at - 1].opcode == DUP {
            known.stack.last_mut().into_iter().for_each(|copy| copy.term = Some(holder.itself()));
        }
    }

    /// Whether other code may run, or another thread's writes may become visible.
    fn lets_fields_change(&self, at: Label) -> bool {
        match self.flow.method.instructions()[at].opcode {
            GETFIELD | GETSTATIC => !self.is_plain_field(at),
            INVOKEVIRTUAL..=NEW | MONITORENTER | MONITOREXIT => true,
            LDC | LDC2_W => self.flow.risks[at] != Risk::None,
            _ => false,
        }
    }

    fn result(&self, known: &Knowledge, at: Label, first: Value, last: Value) -> Value {
        const STRING_LENGTH: MemberRef =
            MemberRef { owner: b"java/lang/String", name: b"length", descriptor: b"()I" };
        let method = &self.flow.method;
        let instruction = &method.instructions()[at];
        let (opcode, constant) = (instruction.opcode, instruction.constant_index().unwrap_or(0));
        let within = if matches!(opcode, LADD | LSUB | LMUL | LAND | LREM | LNEG | L2I) {
            Range::ANY
        } else {
            Range::INT
        };
        let [left, right] = [first, last].map(|value| value.range.and(within).unwrap_or(within));
        let length = || known.value_of(first.term_for(Aspect::Length), Range::LENGTH);
        let range = match opcode {
            ILOAD | LLOAD | ALOAD => {
                return known
                    .value_of(instruction.slot().map(|slot| Holder::Slot(slot).itself()), Range::ANY);
            }
            GETFIELD | GETSTATIC => return known.value_of(self.fields[at].map(Holder::itself), Range::ANY),
            CHECKCAST => return first,
            I2L => return Value { range: left, ..first },
            ARRAYLENGTH => return length(),
            INVOKEVIRTUAL if method.member_at(at) == Some(STRING_LENGTH) => return length(),
            INSTANCEOF if first.range == ZERO => ZERO,
            INSTANCEOF => return known.value_of(first.term_for(Aspect::Is(constant)), Range::from_to(0, 1)),
            NEWARRAY | ANEWARRAY => {
                return Value { length: left.constant().map(|it| it as i32), ..Range::NOT_NULL.into() };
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
            IADD | LADD => left.combine(right, within, |a, b| a + b),
            ISUB | LSUB => left.combine(right, within, |a, b| a - b),
            IMUL | LMUL => left.combine(right, within, |a, b| a * b),
            INEG | LNEG => ZERO.combine(left, within, |a, b| a - b),
            IAND | LAND => {
                let limits = [left, right].into_iter().filter(|it| it.low >= 0).map(|it| it.high);
                limits.min().map_or(within, |high| Range::from_to(0, high))
            }
            IREM | LREM if right.low > 0 => {
                Range::from_to(if left.low >= 0 { 0 } else { 1 - right.high }, right.high - 1)
            }
            L2I => left.narrowed(Range::INT),
            I2B => left.narrowed(Range::from_to(-0x80, 0x7F)),
            I2S => left.narrowed(Range::from_to(-0x8000, 0x7FFF)),
            I2C | CALOAD => if opcode == I2C { left } else { within }.narrowed(Range::from_to(0, 0xFFFF)),
            _ => instruction.small_int().map_or(Range::ANY, |value| Range::exactly(value.into())),
        };
        range.into()
    }

    /// How many instructions at the end of a block make its decision. Longs take two.
    pub fn decision_length(&self, labels: &std::ops::Range<Label>) -> usize {
        match &self.flow.method.instructions()[labels.clone()] {
            [.., compare, jump] if compare.opcode == LCMP && matches!(jump.opcode, IFEQ..=IFLE) => 2,
            [.., last] => usize::from(last.is_conditional_jump() || last.switch().is_some()),
            [] => 0,
        }
    }

    /// Makes the decision that starts at `at` go along `edge`.
    pub fn decide(&self, known: &mut Knowledge, at: Label, edge: Edge) -> Result<(), Culprits> {
        let jump = &self.flow.method.instructions()[edge.from];
        let mut pop = |slots: usize, within: Range| {
            let value = (0..slots).fold(None, |_, _| known.stack.pop()).unwrap_or(within.into());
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
                return keys
                    .and_then(|it| known.assume(key, Order::EQUAL, it.into()))
                    .ok_or([key, ZERO.into()]);
            }
        };
        let order = Order::of_jump(position);
        known.assume(left, if edge.jumps { order } else { order.not() }, right).ok_or([left, right])
    }
}

/// Those of `keys` for which a switch may go to `target`.
fn keys_for(switch: &ducat_classfile::Switch, target: Label, keys: Range) -> Option<Range> {
    let cases = |goes_there| {
        switch.cases.iter().filter(move |it| (it.1 == target) == goes_there).map(|it| it.0.into())
    };
    if switch.default == target {
        cases(false).try_fold(keys, Range::without)
    } else {
        cases(true).filter(|&key| keys.has(key)).map(Range::exactly).reduce(Range::or)
    }
}

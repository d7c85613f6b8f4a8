//! Finds the instruction that made each operand in a block, and says what kind of value that is.
//!
//! Casts, boxing and the compiler's temporaries are looked through, since a source need not show them.

use ducat_classfile::opcode::*;
use ducat_classfile::stack::{Effect, OperandStack};
use ducat_classfile::{Constant, Label, display};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Flow, Language};

/// The last step in working out a value.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Value {
    /// That of a variable, a field or a called method, as the class file has it.
    Name(String),
    Number(i64),
    Null,
    /// Any other constant.
    Constant,
    /// With the simple name of the class.
    TypeTest(String),
    /// The result of arithmetic, or an element of an array.
    Computed,
    /// A truth value that earlier jumps have chosen.
    Merged,
    Unknown,
}

pub(super) struct Producers<'f, 'a> {
    flow: &'f Flow<'a>,
    start: Label,
    /// For each instruction from `start` on, those that made its operands. `None` stands for an earlier block.
    operands: Vec<SmallVec<[Option<Label>; 2]>>,
}

impl<'f, 'a> Producers<'f, 'a> {
    /// Those of a block up to the instruction `last`.
    pub fn of_block(flow: &'f Flow<'a>, last: Label) -> Self {
        let method = &flow.method;
        let start = flow.graph.block_at(last).labels.start;
        let mut producers = Self { flow, start, operands: Vec::new() };
        let mut stack = OperandStack::<Option<Label>>::default();
        let mut temporaries = FxHashMap::default();
        for at in start..=last {
            let effect = method.source_effect(at).unwrap_or(Effect::Compute { pops: 0, pushes: 0 });
            let mut operands = SmallVec::from_slice(stack.operands_or(effect.needs(), None));
            // A long or a double has two slots.
            if operands.len() > 2 {
                operands.dedup();
            }
            let first = operands.first().copied().flatten();
            let instruction = &method.instructions()[at];
            let result = match instruction.slot() {
                Some(slot) if instruction.writes_local() => {
                    temporaries.insert(slot, if instruction.is_store() { first } else { Some(at) });
                    None
                }
                Some(slot) if method.class.keeps_names && method.variable_at(slot, at).is_none() => {
                    *temporaries.get(&slot).unwrap_or(&Some(at))
                }
                _ if producers.is_transparent(at) => first,
                _ => Some(at),
            };
            stack.apply(effect, result);
            producers.operands.push(operands);
        }
        producers
    }

    pub fn language(&self) -> Language {
        self.flow.method.class.language
    }

    pub fn opcode(&self, at: Label) -> u8 {
        self.flow.method.source_instruction(at).map_or(NOP, |instruction| instruction.opcode)
    }

    /// The instruction that made an operand of another, unless an earlier block did.
    pub fn operand(&self, at: Label, position: usize) -> Option<Label> {
        *self.operands[at - self.start].get(position)?
    }

    pub fn value(&self, producer: Option<Label>) -> Value {
        let method = &self.flow.method;
        let Some(at) = producer else {
            let before = (0..self.start).rev().map(|label| self.opcode(label)).find(|&opcode| opcode != NOP);
            return if matches!(before, Some(ICONST_0 | ICONST_1)) { Value::Merged } else { Value::Unknown };
        };
        let Some(instruction) = method.source_instruction(at) else { return Value::Unknown };
        let constant = instruction.constant_index().map(|index| method.class.file.pool.get(index));
        match (instruction.opcode, constant) {
            (ACONST_NULL, _) => Value::Null,
            _ if let Some(number) = instruction.small_int() => Value::Number(number.into()),
            (LCONST_0 | LCONST_1, _) => Value::Number((instruction.opcode - LCONST_0).into()),
            (_, Some(Constant::Integer(number))) => Value::Number(number.into()),
            (_, Some(Constant::Long(bits))) => Value::Number(bits as i64),
            (FCONST_0..=LDC2_W, _) => Value::Constant,
            (IALOAD..=SALOAD | IADD..=LXOR, _) => Value::Computed,
            (ARRAYLENGTH, _) => Value::Name("length".into()),
            (INSTANCEOF, _) => {
                let class =
                    method.class_at(at).map_or(String::new(), |class| super::operands::simple_name(class));
                Value::TypeTest(class)
            }
            _ => self.name(at).map_or(Value::Unknown, |name| Value::Name(display(name).into())),
        }
    }

    /// Whether an instruction is known to give a truth value.
    pub fn is_boolean(&self, at: Label) -> bool {
        let method = &self.flow.method;
        let descriptor = match method.instructions()[at].slot() {
            Some(slot) => method.variable_at(slot, at).map(|variable| variable.descriptor),
            None => method.member_at(at).map(|member| member.descriptor),
        };
        self.opcode(at) == INSTANCEOF
            || descriptor.is_some_and(|descriptor| descriptor == b"Z" || descriptor.ends_with(b")Z"))
    }

    /// The name of the variable, field or method that gives an instruction its result.
    fn name(&self, at: Label) -> Option<&'a [u8]> {
        let method = &self.flow.method;
        let instruction = method.source_instruction(at)?;
        if let Some(slot) = instruction.slot() {
            return method.variable_at(slot, at).map(|variable| variable.name);
        }
        if instruction.opcode == INVOKEDYNAMIC {
            return self.dynamic_name(instruction.constant_index()?);
        }
        let member = method.class.file.pool.member(instruction.constant_index()?).ok()?;
        // These stand for a name that they do not have.
        let is_accessor =
            member.name.strip_prefix(b"access$").is_some_and(|rest| rest.iter().all(u8::is_ascii_digit));
        let is_call_site = member.owner.ends_with(b"/callsite/CallSite");
        (!is_accessor && !is_call_site).then_some(member.name)
    }

    /// Groovy passes the name of a method or a property to the bootstrap method.
    fn dynamic_name(&self, constant: u16) -> Option<&'a [u8]> {
        if self.language() != Language::Groovy {
            return None;
        }
        let file = &self.flow.method.class.file;
        let bootstraps = file.bootstraps();
        let &first = file.bootstrap_at(&bootstraps, constant)?.arguments.first()?;
        let Constant::String(text) = file.pool.get(first) else { return None };
        file.pool.utf8(text).ok()
    }

    /// Whether an instruction only gives its operand another type.
    fn is_transparent(&self, at: Label) -> bool {
        let owner = || self.flow.method.member_at(at).map_or(&b""[..], |member| member.owner);
        match self.opcode(at) {
            I2L..=I2S | CHECKCAST => true,
            INVOKEDYNAMIC => self.name(at) == Some(b"()"),
            INVOKEVIRTUAL | INVOKESTATIC => {
                let name = self.name(at).unwrap_or_default();
                let is_of_box = owner().starts_with(b"java/lang/") && owner() != b"java/lang/String";
                (is_of_box && (name == b"valueOf" || name.ends_with(b"Value")))
                    || [&b"boxTo"[..], b"unboxTo", b"box-impl", b"unbox-impl"]
                        .iter()
                        .any(|start| name.starts_with(start))
                    || owner().ends_with(b"/jvm/internal/Boxing")
                    || owner().ends_with(b"/DefaultTypeTransformation")
            }
            _ => false,
        }
    }
}

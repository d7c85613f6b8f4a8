//! Finds where each operand of a method's instructions may come from.

use ducat_classfile::descriptor::{slots, visit_parameters};
use ducat_classfile::opcode::*;
use ducat_classfile::{ClassFile, Code, Label, Member, access};
use smallvec::SmallVec;

use crate::points_to::table::{Table, id};
use crate::walk::{Domain, walk};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Source {
    /// 0 is the receiver.
    Parameter(usize),
    Instruction(Label),
    Caught(Label),
}

id!(
    /// A set of sources. The first is the empty one.
    #[derive(Default)]
    Value
);

#[derive(Default)]
pub(super) struct Values {
    sets: Table<Value, SmallVec<[Source; 1]>>,
    /// `None` for an instruction that cannot run.
    operands: Vec<Option<SmallVec<[Value; 4]>>>,
}

struct Finder<'f, 'a> {
    code: &'f Code<'a>,
    file: &'f ClassFile<'a>,
    values: Values,
}

impl Values {
    pub fn of<'a>(
        code: &Code<'a>,
        file: &ClassFile<'a>,
        member: &Member<'a>,
    ) -> ducat_classfile::Result<Self> {
        let mut values = Self { operands: vec![None; code.instructions.len()], ..Self::default() };
        values.sets.id(SmallVec::new());
        let mut locals =
            Vec::from_iter((!member.is(access::STATIC)).then(|| values.only(Source::Parameter(0))));
        let mut position = 0;
        visit_parameters(member.descriptor, |parameter| {
            position += 1;
            let value = if is_reference(parameter) {
                values.only(Source::Parameter(position))
            } else {
                Value::default()
            };
            locals.extend(std::iter::repeat_n(value, slots(parameter).into()));
        })?;
        locals.resize(locals.len().max(code.max_locals.into()), Value::default());
        let mut finder = Finder { code, file, values };
        walk(code, &file.pool, locals, &mut finder);
        Ok(finder.values)
    }

    pub fn is_reached(&self, at: Label) -> bool {
        self.operands[at].is_some()
    }

    pub fn operand(&self, at: Label, slot: usize) -> Value {
        self.operands[at].as_ref().and_then(|it| it.get(slot)).copied().unwrap_or_default()
    }

    pub fn sources(&self, value: Value) -> &[Source] {
        &self.sets[value]
    }

    fn only(&mut self, source: Source) -> Value {
        self.sets.id([source].into())
    }
}

/// Of a field's or a method's descriptor. An array of primitives holds no object, and is not followed.
fn is_reference(descriptor: &[u8]) -> bool {
    descriptor.ends_with(b";")
}

impl Domain for Finder<'_, '_> {
    type Value = Value;

    fn join(&mut self, one: Value, other: Value) -> Value {
        if one == other || other == Value::default() {
            return one;
        }
        let mut sources = self.values.sets[one].clone();
        sources.extend_from_slice(&self.values.sets[other]);
        sources.sort();
        sources.dedup();
        self.values.sets.id(sources)
    }

    fn caught(&mut self, handler: Label) -> Value {
        self.values.only(Source::Caught(handler))
    }

    fn step(&mut self, at: Label, operands: &[Value], _: &mut [Value]) -> Value {
        let instruction = &self.code.instructions[at];
        self.values.operands[at] = Some(operands.into());
        let makes_reference = match instruction.opcode {
            ALOAD => return operands.first().copied().unwrap_or_default(),
            LDC | NEW | ANEWARRAY | MULTIANEWARRAY | CHECKCAST | AALOAD => true,
            GETSTATIC | GETFIELD | INVOKEVIRTUAL..=INVOKEDYNAMIC => {
                let member = self.file.pool.member(instruction.constant_index().unwrap_or(0));
                member.is_ok_and(|it| is_reference(it.descriptor))
            }
            _ => false,
        };
        if makes_reference { self.values.only(Source::Instruction(at)) } else { Value::default() }
    }
}

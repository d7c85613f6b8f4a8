//! The messages between ducat and the JVM, where `Wire.java` is the other end.
//!
//! Numbers are big-endian. A text or a list starts with its length.

use std::io::{self, Read};

use byteorder::{BE, ReadBytesExt};
use rustc_hash::FxHashSet;

use super::facts::{Facts, ProbeHit};
use super::trial::{FieldValue, Halt, Halted, StepResult, Trial};
use crate::expression::Expression;
use crate::types::{
    Description, Function, OperandType, Operation, OperationId, OperationKind, TypeId, Types,
};

/// The first byte of a request, as `Main.java` reads it.
#[derive(Clone, Copy, PartialEq)]
pub enum Command {
    Describe = 0,
    Run = 1,
    Inspect = 2,
}

// How a step has ended, as `Trials.java` writes it. 1 is for any other step that returned.
const END_OF_TRIAL: u8 = 0;
const THREW: u8 = 2;
const OUT_OF_MEMORY: u8 = 3;
const THREW_ERROR: u8 = 4;
const GAVE_RECEIVER: u8 = 5;

pub struct Request<'r> {
    pub bytes: Vec<u8>,
    types: &'r Types,
    /// The operations that this JVM has been told of. It knows them by their ids from then on.
    known: &'r mut FxHashSet<OperationId>,
}

impl<'r> Request<'r> {
    pub fn new(command: Command, types: &'r Types, known: &'r mut FxHashSet<OperationId>) -> Self {
        Self { bytes: vec![command as u8], types, known }
    }

    pub fn flag(&mut self, flag: bool) {
        self.bytes.push(flag.into());
    }

    pub fn count(&mut self, count: usize) {
        self.bytes.extend((count as u32).to_be_bytes());
    }

    pub fn long(&mut self, bits: u64) {
        self.bytes.extend(bits.to_be_bytes());
    }

    pub fn text(&mut self, text: &str) {
        self.count(text.len());
        self.bytes.extend(text.as_bytes());
    }

    pub fn class(&mut self, class: TypeId) {
        self.text(self.types.name(class));
    }

    pub fn expressions(&mut self, expressions: &[Expression]) {
        self.count(expressions.len());
        for expression in expressions {
            self.expression(expression);
        }
    }

    fn operation(&mut self, operation: OperationId) {
        self.count(operation.index());
        if self.known.insert(operation) {
            self.class(self.types[operation].owner);
            self.count(self.types[operation].position);
        }
    }

    fn expression(&mut self, expression: &Expression) {
        self.bytes.push(tag_of(expression));
        match *expression {
            Expression::Null | Expression::Itself => {}
            Expression::Number(_, bits) => self.long(bits),
            Expression::Text(ref text) => self.text(text),
            Expression::Class(class) => self.class(class),
            Expression::Result(step) => self.count(step),
            Expression::Call(operation, ref operands) => {
                self.operation(operation);
                self.expressions(operands);
            }
            Expression::Answer(operation, ref value) => {
                self.operation(operation);
                self.expression(value);
            }
            Expression::Array(class, ref elements) | Expression::Mock(class, ref elements) => {
                self.class(class);
                self.expressions(elements);
            }
            Expression::Lambda(class, ref value) => {
                self.class(class);
                self.expression(value);
            }
            Expression::Built(ref steps) => self.expressions(steps),
        }
    }
}

fn tag_of(expression: &Expression) -> u8 {
    match expression {
        Expression::Null => b'0',
        Expression::Number(primitive, _) => primitive.descriptor(),
        Expression::Text(_) => b'"',
        Expression::Class(_) => b'.',
        Expression::Result(_) => b'$',
        Expression::Call(..) => b'(',
        Expression::Array(..) => b'[',
        Expression::Lambda(..) => b'>',
        Expression::Mock(..) => b'm',
        Expression::Answer(..) => b'=',
        Expression::Itself => b'i',
        Expression::Built(_) => b'{',
    }
}

/// Reading an answer adds the classes, operations and facts that it names to their tables.
pub struct Answer<'a> {
    pub bytes: &'a [u8],
    pub types: &'a mut Types,
    pub facts: &'a mut Facts,
}

impl Answer<'_> {
    fn flag(&mut self) -> io::Result<bool> {
        Ok(self.bytes.read_u8()? != 0)
    }

    fn count(&mut self) -> io::Result<u32> {
        self.bytes.read_u32::<BE>()
    }

    pub fn text(&mut self) -> io::Result<String> {
        let length = self.count()?;
        let mut text = String::new();
        (&mut self.bytes).take(length.into()).read_to_string(&mut text)?;
        Ok(text)
    }

    fn optional_text(&mut self) -> io::Result<Option<String>> {
        let text = self.text()?;
        Ok(if text.is_empty() { None } else { Some(text) })
    }

    fn class(&mut self) -> io::Result<TypeId> {
        let name = self.text()?;
        Ok(self.types.id(&name))
    }

    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> io::Result<T>) -> io::Result<Vec<T>> {
        (0..self.count()?).map(|_| item(self)).collect()
    }

    pub fn description(&mut self, class: TypeId) -> io::Result<Description> {
        if let problem @ Some(_) = self.optional_text()? {
            return Ok(Description { problem, ..Description::default() });
        }
        Ok(Description {
            problem: None,
            canonical_name: self.text()?,
            is_accessible: self.flag()?,
            is_public: self.flag()?,
            is_jdk: self.flag()?,
            is_enum: self.flag()?,
            is_interface: self.flag()?,
            is_deprecated: self.flag()?,
            lacks_plain_new: self.flag()?,
            is_generic: self.flag()?,
            is_final: self.flag()?,
            is_kotlin: self.flag()?,
            ancestors: self.list(Self::class)?,
            function: self.function()?,
            operations: (0..self.count()?)
                .map(|position| self.operation(class, position as usize))
                .collect::<io::Result<_>>()?,
        })
    }

    fn function(&mut self) -> io::Result<Option<Function>> {
        if !self.flag()? {
            return Ok(None);
        }
        Ok(Some(Function { parameter_count: self.count()? as usize, result: self.class()? }))
    }

    fn operation(&mut self, owner: TypeId, position: usize) -> io::Result<OperationId> {
        let kind = match self.bytes.read_u8()? {
            0 => OperationKind::Constructor,
            1 => OperationKind::Static,
            2 => OperationKind::Instance,
            3 => OperationKind::Constant,
            4 => OperationKind::Injection,
            _ => return Err(io::ErrorKind::InvalidData.into()),
        };
        let mut operation = Operation {
            owner,
            position,
            kind,
            name: self.text()?,
            descriptor: self.text()?,
            declarer: self.class()?,
            result: self.class()?,
            declared_result: self.operand_type()?,
            is_accessible: self.flag()?,
            is_public: self.flag()?,
            is_of_object: self.flag()?,
            is_varargs: self.flag()?,
            is_deprecated: self.flag()?,
            suspends: self.flag()?,
            declares_exception: false,
            throws: self.optional_text()?,
            operands: self.list(Self::operand_type)?,
        };
        operation.declares_exception = operation.throws.is_some();
        if operation.needs_wrapper() {
            let of_wrapper = if operation.is_mangled() { "Throwable" } else { "Exception" };
            operation.throws = operation.throws.max(Some(of_wrapper.into()));
            operation.is_varargs = false;
        }
        if kind == OperationKind::Injection {
            operation.result = owner;
            operation.declared_result = owner.into();
        }
        if operation.first_parameter() > 0 {
            operation.operands.insert(0, owner.into());
        }
        Ok(self.types.add_operation(operation))
    }

    fn operand_type(&mut self) -> io::Result<OperandType> {
        Ok(OperandType { class: self.class()?, arguments: self.list(Self::class)? })
    }

    pub fn field_value(&mut self) -> io::Result<FieldValue> {
        let name = self.text()?;
        let mut texts = self.list(Self::text)?.into_iter();
        let (Some(summary), Some(outline)) = (texts.next(), texts.next()) else {
            return Err(io::ErrorKind::InvalidData.into());
        };
        Ok(FieldValue { name, summary, outline, texts: texts.collect() })
    }

    pub fn trial(&mut self) -> io::Result<Trial> {
        let mut trial = Trial::default();
        loop {
            match self.bytes.read_u8()? {
                END_OF_TRIAL => return Ok(trial),
                OUT_OF_MEMORY => {
                    trial.halted = Some(Halted { step: trial.steps.len(), reason: Halt::OutOfMemory });
                    trial.steps.clear();
                }
                ending => trial.steps.push(self.step_result(ending)?),
            }
        }
    }

    fn step_result(&mut self, ending: u8) -> io::Result<StepResult> {
        let class = self.optional_text()?.map(|name| self.types.id(&name));
        let value = self.optional_text()?;
        let cause = self.optional_text()?;
        let stack = self.optional_text()?;
        let commands = self.optional_text()?;
        let shape = Some(self.bytes.read_u64::<BE>()?).filter(|&shape| shape != 0);
        let mut facts = Vec::new();
        for _ in 0..self.count()? {
            let hit = ProbeHit { probe_site: self.count()?, bits: self.count()? };
            facts.extend(self.facts.proved_by(hit));
        }
        if ending == THREW_ERROR {
            self.types.errors.extend(class);
        }
        Ok(StepResult {
            threw: matches!(ending, THREW | THREW_ERROR),
            gives_receiver: ending == GAVE_RECEIVER,
            class,
            value,
            cause,
            stack,
            commands,
            shape,
            facts,
        })
    }
}

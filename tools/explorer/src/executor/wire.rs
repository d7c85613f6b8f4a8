//! The messages between ducat and the explorer, whose `Wire.java` is the other end.

use std::io::{self, Read};

use byteorder::{BE, ReadBytesExt};
use rustc_hash::FxHashSet;

use crate::expression::Expression;
use crate::types::{Description, Kind, Operation, OperationId, Slot, TypeId, Types};

pub const DESCRIBE: u8 = 0;
pub const RUN: u8 = 1;
pub const INSPECT: u8 = 2;

pub const END: u8 = 0;
pub const THREW: u8 = 2;
pub const OUT_OF_MEMORY: u8 = 3;
pub const THREW_ERROR: u8 = 4;

pub struct Request<'r> {
    pub bytes: Vec<u8>,
    pub types: &'r Types,
    /// Those that this JVM has been told of.
    pub known: &'r mut FxHashSet<OperationId>,
}

impl Request<'_> {
    pub fn count(&mut self, count: usize) {
        self.bytes.extend((count as u32).to_be_bytes());
    }

    pub fn text(&mut self, text: &str) {
        self.count(text.len());
        self.bytes.extend(text.as_bytes());
    }

    pub fn class(&mut self, class: TypeId) {
        self.text(self.types.name(class));
    }

    pub fn list(&mut self, expressions: &[Expression]) {
        self.count(expressions.len());
        for expression in expressions.iter() {
            self.expression(expression);
        }
    }

    fn expression(&mut self, expression: &Expression) {
        self.bytes.push(match expression {
            Expression::Null => b'0',
            Expression::Number(primitive, _) => primitive.descriptor(),
            Expression::Text(_) => b'"',
            Expression::Class(_) => b'.',
            Expression::Result(_) => b'$',
            Expression::Call(..) => b'(',
            Expression::Array(..) => b'[',
            Expression::Lambda(..) => b'>',
        });
        match *expression {
            Expression::Null => {}
            Expression::Number(_, bits) => self.bytes.extend(bits.to_be_bytes()),
            Expression::Text(ref text) => self.text(text),
            Expression::Class(class) => self.class(class),
            Expression::Result(step) => self.count(step),
            Expression::Call(operation, ref operands) => {
                self.count(operation.0 as usize);
                if self.known.insert(operation) {
                    self.class(self.types[operation].owner);
                    self.count(self.types[operation].position);
                }
                self.list(operands);
            }
            Expression::Array(class, ref elements) => {
                self.class(class);
                self.list(elements);
            }
            Expression::Lambda(class, ref value) => {
                self.class(class);
                self.expression(value);
            }
        }
    }
}

pub struct Answer<'a> {
    pub bytes: &'a [u8],
    pub types: &'a mut Types,
}

impl Answer<'_> {
    pub fn flag(&mut self) -> io::Result<bool> {
        Ok(self.bytes.read_u8()? != 0)
    }

    pub fn text(&mut self) -> io::Result<String> {
        let length = self.bytes.read_u32::<BE>()?;
        let mut text = String::new();
        (&mut self.bytes).take(length.into()).read_to_string(&mut text)?;
        Ok(text)
    }

    pub fn optional_text(&mut self) -> io::Result<Option<String>> {
        Ok(Some(self.text()?).filter(|text| !text.is_empty()))
    }

    fn class(&mut self) -> io::Result<TypeId> {
        let name = self.text()?;
        Ok(self.types.id(&name))
    }

    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> io::Result<T>) -> io::Result<Vec<T>> {
        (0..self.bytes.read_u32::<BE>()?).map(|_| item(self)).collect()
    }

    pub fn description(&mut self, owner: TypeId) -> io::Result<Description> {
        if let problem @ Some(_) = self.optional_text()? {
            return Ok(Description { problem, ..Description::default() });
        }
        let mut positions = 0..;
        Ok(Description {
            problem: None,
            canonical_name: self.text()?,
            is_accessible: self.flag()?,
            is_public: self.flag()?,
            is_jdk: self.flag()?,
            is_enum: self.flag()?,
            lacks_plain_new: self.flag()?,
            is_generic: self.flag()?,
            lineage: self.list(Self::class)?,
            function: if self.flag()? {
                Some((self.bytes.read_u32::<BE>()? as usize, self.class()?))
            } else {
                None
            },
            operations: self.list(|answer| answer.operation(owner, positions.next().unwrap_or_default()))?,
        })
    }

    fn operation(&mut self, owner: TypeId, position: usize) -> io::Result<OperationId> {
        let kinds = [Kind::Constructor, Kind::Static, Kind::Instance, Kind::Constant];
        let mut operation = Operation {
            owner,
            position,
            kind: *kinds.get(usize::from(self.bytes.read_u8()?)).ok_or(io::ErrorKind::InvalidData)?,
            name: self.text()?,
            descriptor: self.text()?,
            declarer: self.class()?,
            result: self.class()?,
            is_accessible: self.flag()?,
            is_public: self.flag()?,
            is_of_object: self.flag()?,
            is_varargs: self.flag()?,
            throws: self.optional_text()?,
            operands: self
                .list(|answer| Ok(Slot { class: answer.class()?, arguments: answer.list(Self::class)? }))?,
        };
        if operation.kind == Kind::Instance {
            operation.operands.insert(0, owner.into());
        }
        Ok(self.types.add_operation(operation))
    }
}

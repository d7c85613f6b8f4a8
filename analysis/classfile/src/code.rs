//! The `Code` attribute of a method (JVMS 4.7.3) and its debug tables.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use crate::bytes::{Put, Reader};
use crate::instruction::{decode, label_at};
use crate::{Attribute, ClassFile, Error, Instruction, Label, Member, Result};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Handler {
    pub range: Range<Label>,
    pub target: Label,
    /// The constant index of the class caught, or 0 for any.
    pub catch_type: u16,
}

/// An entry of the `LocalVariableTable`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LocalVariable<'a> {
    pub range: Range<Label>,
    pub slot: u16,
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
}

#[derive(Debug)]
pub struct Code<'a> {
    pub max_stack: u16,
    pub max_locals: u16,
    pub bytecode: &'a [u8],
    pub instructions: Vec<Instruction>,
    pub handlers: Vec<Handler>,
    pub attributes: Vec<Attribute<'a>>,
}

impl<'a> Code<'a> {
    /// Decodes the code of `method`, which has none if it is abstract or native.
    pub fn of(class: &ClassFile<'a>, method: &Member<'a>) -> Result<Option<Self>> {
        let Some(data) = method.attribute("Code") else { return Ok(None) };
        let reader = &mut Reader::new(data);
        let max_stack = reader.u16()?;
        let max_locals = reader.u16()?;
        let length = reader.u32()?;
        if !(1..=0xFFFF).contains(&length) {
            return Err(Error::Malformed("its code has an impossible length"));
        }
        let bytecode = reader.take(length as usize)?;
        let instructions = decode(bytecode)?;
        let mut code = Self {
            max_stack,
            max_locals,
            bytecode,
            instructions,
            handlers: Vec::new(),
            attributes: Vec::new(),
        };
        code.handlers = reader.list(|reader| {
            let start = reader.u16()?.into();
            let end = reader.u16()?.into();
            let target = reader.u16()?.into();
            match (code.range(start, end), label_at(&code.instructions, target)) {
                (Some(range), Some(target)) => Ok(Handler { range, target, catch_type: reader.u16()? }),
                _ => Err(Error::Malformed("an exception handler names no instruction")),
            }
        })?;
        code.attributes = Attribute::read_list(reader, &class.pool)?;
        Ok(Some(code))
    }

    /// The label of the instruction at `offset`, or of the end of the code.
    pub fn label_at(&self, offset: usize) -> Option<Label> {
        if offset == self.bytecode.len() {
            Some(self.instructions.len())
        } else {
            label_at(&self.instructions, offset)
        }
    }

    /// The label of the first instruction that starts at or after `offset`.
    pub(crate) fn label_from(&self, offset: u16) -> Label {
        self.instructions.partition_point(|instruction| instruction.offset < offset)
    }

    pub(crate) fn range(&self, start: usize, end: usize) -> Option<Range<Label>> {
        if start > end {
            return None;
        }
        Some(self.label_at(start)?..self.label_at(end)?)
    }

    pub(crate) fn has_frames(&self) -> bool {
        Attribute::find(&self.attributes, "StackMapTable").is_some()
    }

    /// The labels at which paths may meet, or at which a handler's range begins.
    pub(crate) fn join_points(&self) -> FixedBitSet {
        let mut joins = FixedBitSet::with_capacity(self.instructions.len() + 1);
        joins.extend(self.instructions.iter().flat_map(Instruction::targets));
        joins.extend(self.handlers.iter().flat_map(|handler| [handler.target, handler.range.start]));
        joins
    }

    /// The handlers that cover an instruction, in the order in which the JVM tries them.
    pub fn handlers_over(&self, label: Label) -> impl Iterator<Item = &Handler> {
        self.handlers.iter().filter(move |handler| handler.range.contains(&label))
    }

    /// The bytes of one instruction, as the file has them.
    pub fn encoded(&self, label: Label) -> &'a [u8] {
        let end = self.instructions.get(label + 1).map_or(self.bytecode.len(), |next| next.offset.into());
        &self.bytecode[self.instructions[label].offset.into()..end]
    }

    /// The line of each instruction, or 0 where the `LineNumberTable` gives none.
    pub fn lines(&self) -> Vec<u16> {
        let mut lines = vec![0; self.instructions.len()];
        for [offset, line] in self.tables("LineNumberTable") {
            if let Some(slot) = lines.get_mut(self.label_from(offset)) {
                *slot = line;
            }
        }
        for label in 1..lines.len() {
            if lines[label] == 0 {
                lines[label] = lines[label - 1];
            }
        }
        lines
    }

    /// The entries of the `LocalVariableTable` that make sense.
    pub fn local_variables(&self, class: &ClassFile<'a>) -> Vec<LocalVariable<'a>> {
        let variable = |[start, length, name, descriptor, slot]: [u16; 5]| {
            Some(LocalVariable {
                range: self.range(start.into(), usize::from(start) + usize::from(length))?,
                slot,
                name: class.pool.utf8(name).ok()?,
                descriptor: class.pool.utf8(descriptor).ok()?,
            })
        };
        self.tables("LocalVariableTable").filter_map(variable).collect()
    }

    fn tables<const N: usize>(&self, name: &'static str) -> impl Iterator<Item = [u16; N]> + '_ {
        let tables = self.attributes.iter().filter(|attribute| attribute.name == name.as_bytes());
        tables.filter_map(|table| rows(table.data)).flatten()
    }
}

/// The rows of a counted table of 16-bit columns, unless its length contradicts its count.
pub(crate) fn rows<const N: usize>(table: &[u8]) -> Option<impl Iterator<Item = [u16; N]> + '_> {
    let (count, body) = table.split_first_chunk()?;
    if body.len() != usize::from(u16::from_be_bytes(*count)) * N * 2 {
        return None;
    }
    let columns =
        |row: &[u8]| std::array::from_fn(|column| u16::from_be_bytes([row[column * 2], row[column * 2 + 1]]));
    Some(body.chunks_exact(N * 2).map(columns))
}

/// The table that [`rows`] reads, unless there are too many to count.
pub(crate) fn write_rows<const N: usize>(rows: &[[u16; N]]) -> Option<Vec<u8>> {
    let mut out = Vec::with_capacity(2 + size_of_val(rows));
    out.put_u16(rows.len().try_into().ok()?);
    for &column in rows.as_flattened() {
        out.put_u16(column);
    }
    Some(out)
}

//! The constant pool (JVMS 4.4).

use crate::bytes::Reader;
use crate::{ClassName, Error, Instruction, Result};

pub(crate) mod tag {
    pub const UTF8: u8 = 1;
    pub const INTEGER: u8 = 3;
    pub const CLASS: u8 = 7;
    pub const STRING: u8 = 8;
    pub const FIELD: u8 = 9;
    pub const METHOD: u8 = 10;
    pub const NAME_AND_TYPE: u8 = 12;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Constant<'a> {
    /// Index 0, and the second entry of a long or a double.
    Unusable,
    Utf8(&'a [u8]),
    Integer(i32),
    Float(u32),
    Long(u64),
    Double(u64),
    Class(u16),
    String(u16),
    Field {
        class: u16,
        name_and_type: u16,
    },
    Method {
        class: u16,
        name_and_type: u16,
    },
    InterfaceMethod {
        class: u16,
        name_and_type: u16,
    },
    NameAndType {
        name: u16,
        descriptor: u16,
    },
    MethodHandle {
        kind: u8,
        member: u16,
    },
    MethodType(u16),
    Dynamic {
        bootstrap: u16,
        name_and_type: u16,
    },
    InvokeDynamic {
        bootstrap: u16,
        name_and_type: u16,
    },
    Module(u16),
    Package(u16),
}

/// A field, method or dynamic call site that code refers to. A dynamic one has an empty owner.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct MemberRef<'a> {
    pub owner: &'a ClassName,
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
}

impl MemberRef<'_> {
    pub fn is_method(self) -> bool {
        self.descriptor.starts_with(b"(")
    }
}

/// The start of a slot that has no constant. It is past the end of any pool.
const UNUSABLE: u32 = u32::MAX;

#[derive(Debug)]
pub struct ConstantPool<'a> {
    /// Where each constant is in `raw`. A report holds the pools of a whole project, so they are decoded on demand.
    starts: Vec<u32>,
    /// The entries as the file has them, without their count.
    pub(crate) raw: &'a [u8],
}

impl<'a> ConstantPool<'a> {
    pub(crate) fn read(reader: &mut Reader<'a>) -> Result<Self> {
        let count = usize::from(reader.u16()?);
        let start = reader.position();
        let mut starts = Vec::with_capacity(count.min(reader.remaining()));
        starts.push(UNUSABLE);
        while starts.len() < count {
            starts.push((reader.position() - start) as u32);
            if matches!(read_constant(reader)?, Constant::Long(_) | Constant::Double(_)) {
                starts.push(UNUSABLE);
            }
        }
        if starts.len() != count {
            return Err(Error::Malformed("its constant pool does not have the stated size"));
        }
        Ok(Self { starts, raw: reader.since(start) })
    }

    /// One more than the highest index.
    pub fn count(&self) -> u16 {
        self.starts.len() as u16
    }

    pub fn iter(&self) -> impl Iterator<Item = (u16, Constant<'a>)> + '_ {
        (0..self.count()).map(|index| (index, self.get(index)))
    }

    #[inline(always)]
    pub fn get(&self, index: u16) -> Constant<'a> {
        let bytes = self.starts.get(usize::from(index)).and_then(|&start| self.raw.get(start as usize..));
        bytes.and_then(|bytes| read_constant(&mut Reader::new(bytes)).ok()).unwrap_or(Constant::Unusable)
    }

    pub fn utf8(&self, index: u16) -> Result<&'a [u8]> {
        match self.get(index) {
            Constant::Utf8(text) => Ok(text),
            _ => Err(Error::WrongConstant { index, expected: "text" }),
        }
    }

    pub fn class_name(&self, index: u16) -> Result<&'a ClassName> {
        match self.get(index) {
            Constant::Class(name) => self.utf8(name).map(ClassName::new),
            _ => Err(Error::WrongConstant { index, expected: "a class" }),
        }
    }

    /// The field or method that an instruction names.
    pub fn member_of(&self, instruction: &Instruction) -> Option<MemberRef<'a>> {
        self.member(instruction.constant_index()?).ok()
    }

    pub fn member(&self, index: u16) -> Result<MemberRef<'a>> {
        let (owner, name_and_type) = match self.get(index) {
            Constant::Field { class, name_and_type }
            | Constant::Method { class, name_and_type }
            | Constant::InterfaceMethod { class, name_and_type } => (self.class_name(class)?, name_and_type),
            Constant::Dynamic { name_and_type, .. } | Constant::InvokeDynamic { name_and_type, .. } => {
                (ClassName::NONE, name_and_type)
            }
            _ => return Err(Error::WrongConstant { index, expected: "a field or method" }),
        };
        match self.get(name_and_type) {
            Constant::NameAndType { name, descriptor } => {
                Ok(MemberRef { owner, name: self.utf8(name)?, descriptor: self.utf8(descriptor)? })
            }
            _ => Err(Error::WrongConstant { index: name_and_type, expected: "a name and type" }),
        }
    }
}

#[inline(always)]
fn read_constant<'a>(reader: &mut Reader<'a>) -> Result<Constant<'a>> {
    let wide = |reader: &mut Reader| Ok(u64::from(reader.u32()?) << 32 | u64::from(reader.u32()?));
    Ok(match reader.u8()? {
        tag::UTF8 => {
            let length = reader.u16()?;
            Constant::Utf8(reader.take(length.into())?)
        }
        tag::INTEGER => Constant::Integer(reader.i32()?),
        4 => Constant::Float(reader.u32()?),
        5 => Constant::Long(wide(reader)?),
        6 => Constant::Double(wide(reader)?),
        tag::CLASS => Constant::Class(reader.u16()?),
        tag::STRING => Constant::String(reader.u16()?),
        tag::FIELD => Constant::Field { class: reader.u16()?, name_and_type: reader.u16()? },
        tag::METHOD => Constant::Method { class: reader.u16()?, name_and_type: reader.u16()? },
        11 => Constant::InterfaceMethod { class: reader.u16()?, name_and_type: reader.u16()? },
        tag::NAME_AND_TYPE => Constant::NameAndType { name: reader.u16()?, descriptor: reader.u16()? },
        15 => Constant::MethodHandle { kind: reader.u8()?, member: reader.u16()? },
        16 => Constant::MethodType(reader.u16()?),
        17 => Constant::Dynamic { bootstrap: reader.u16()?, name_and_type: reader.u16()? },
        18 => Constant::InvokeDynamic { bootstrap: reader.u16()?, name_and_type: reader.u16()? },
        19 => Constant::Module(reader.u16()?),
        20 => Constant::Package(reader.u16()?),
        unknown => return Err(Error::Unknown { what: "constant tag", value: unknown.to_string() }),
    })
}

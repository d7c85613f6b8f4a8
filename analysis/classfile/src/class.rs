//! The outline of a class file (JVMS 4.1). Attributes stay raw until someone asks for them.

use crate::bytes::Reader;
use crate::{ClassName, ConstantPool, Error, Result, access, descriptor};

pub(crate) const MAGIC: u32 = 0xCAFE_BABE;

/// The largest class file that is read. The largest in the JDK has 0.3 MiB.
pub const MAX_CLASS_BYTES: usize = 32 << 20;

#[derive(Debug, Clone, Copy)]
pub struct Attribute<'a> {
    pub(crate) name_index: u16,
    pub name: &'a [u8],
    pub data: &'a [u8],
}

/// A field or a method.
#[derive(Debug)]
pub struct Member<'a> {
    pub access: u16,
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
    pub attributes: Vec<Attribute<'a>>,
    pub(crate) name_index: u16,
    pub(crate) descriptor_index: u16,
}

#[derive(Debug)]
pub struct ClassFile<'a> {
    pub bytes: &'a [u8],
    pub minor_version: u16,
    pub major_version: u16,
    pub pool: ConstantPool<'a>,
    pub access: u16,
    pub name: &'a ClassName,
    /// Empty for `java/lang/Object` and for a module descriptor.
    pub super_name: &'a ClassName,
    pub interfaces: Vec<&'a ClassName>,
    pub fields: Vec<Member<'a>>,
    pub methods: Vec<Member<'a>>,
    pub attributes: Vec<Attribute<'a>>,
    /// From the access flags to the last interface.
    pub(crate) raw_header: &'a [u8],
}

impl<'a> ClassFile<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        if bytes.len() > MAX_CLASS_BYTES {
            return Err(Error::ClassTooLarge);
        }
        let reader = &mut Reader::new(bytes);
        if reader.u32()? != MAGIC {
            return Err(Error::NotAClass);
        }
        let minor_version = reader.u16()?;
        let major_version = reader.u16()?;
        let pool = ConstantPool::read(reader)?;
        let header_start = reader.position();
        let access = reader.u16()?;
        let name = pool.class_name(reader.u16()?)?;
        let super_name = match reader.u16()? {
            0 => ClassName::NONE,
            index => pool.class_name(index)?,
        };
        let interfaces = reader.list(|reader| pool.class_name(reader.u16()?))?;
        let raw_header = reader.since(header_start);
        let fields = reader.list(|reader| Member::read(reader, &pool))?;
        let methods = reader.list(|reader| Member::read(reader, &pool))?;
        let attributes = Attribute::read_list(reader, &pool)?;
        if reader.remaining() > 0 {
            return Err(Error::Malformed("it has extra bytes after its end"));
        }
        Ok(Self {
            bytes,
            minor_version,
            major_version,
            pool,
            access,
            name,
            super_name,
            interfaces,
            fields,
            methods,
            attributes,
            raw_header,
        })
    }

    /// `Object` and a module descriptor have none.
    pub fn superclass(&self) -> Option<&'a ClassName> {
        (!self.super_name.is_empty()).then_some(self.super_name)
    }

    /// The direct superclass, then the direct superinterfaces.
    pub fn supertypes(&self) -> impl Iterator<Item = &'a ClassName> {
        self.superclass().into_iter().chain(self.interfaces.iter().copied())
    }

    /// A field that this class itself declares.
    pub fn field(&self, name: &[u8], descriptor: &[u8]) -> Option<&Member<'a>> {
        self.fields.iter().find(|field| field.name == name && field.descriptor == descriptor)
    }

    /// A method that this class itself declares.
    pub fn method(&self, name: &[u8], descriptor: &[u8]) -> Option<&Member<'a>> {
        self.methods.iter().find(|method| method.name == name && method.descriptor == descriptor)
    }

    /// Whether it has any of these [`access`] flags.
    pub fn is(&self, flags: u16) -> bool {
        self.access & flags != 0
    }

    pub fn attribute(&self, name: &str) -> Option<&'a [u8]> {
        Attribute::find(&self.attributes, name)
    }

    /// Compilers before Java 5 mark with an attribute, later ones with a flag.
    pub fn is_synthetic(&self) -> bool {
        self.access & access::SYNTHETIC != 0 || self.attribute("Synthetic").is_some()
    }

    /// Where a slice that was borrowed from this class starts in [`Self::bytes`].
    pub fn position_of(&self, part: &'a [u8]) -> usize {
        part.as_ptr().addr() - self.bytes.as_ptr().addr()
    }
}

impl<'a> Member<'a> {
    fn read(reader: &mut Reader<'a>, pool: &ConstantPool<'a>) -> Result<Self> {
        let access = reader.u16()?;
        let name_index = reader.u16()?;
        let descriptor_index = reader.u16()?;
        Ok(Self {
            access,
            name: pool.utf8(name_index)?,
            descriptor: pool.utf8(descriptor_index)?,
            attributes: Attribute::read_list(reader, pool)?,
            name_index,
            descriptor_index,
        })
    }

    pub fn attribute(&self, name: &str) -> Option<&'a [u8]> {
        Attribute::find(&self.attributes, name)
    }

    /// For a method: the slots of its parameters, with that of `this`.
    pub fn parameter_slots(&self) -> Result<u16> {
        let (parameters, _) = descriptor::method_slots(self.descriptor)?;
        Ok(parameters + u16::from(!self.is(access::STATIC)))
    }

    pub fn is(&self, flag: u16) -> bool {
        self.access & flag != 0
    }

    pub fn is_synthetic(&self) -> bool {
        self.is(access::SYNTHETIC) || self.attribute("Synthetic").is_some()
    }
}

impl<'a> Attribute<'a> {
    pub(crate) fn read_list(reader: &mut Reader<'a>, pool: &ConstantPool<'a>) -> Result<Vec<Self>> {
        reader.list(|reader| {
            let name_index = reader.u16()?;
            let length = reader.u32()?;
            Ok(Self { name_index, name: pool.utf8(name_index)?, data: reader.take(length as usize)? })
        })
    }

    pub(crate) fn find(attributes: &[Self], name: &str) -> Option<&'a [u8]> {
        attributes.iter().find(|attribute| attribute.name == name.as_bytes()).map(|attribute| attribute.data)
    }
}

//! A form of code and of declarations in which two builds are equal if the JVM treats them alike.
//!
//! Constants are spelled out, jumps name instructions, and debug tables are left out.

use crate::bytes::{Put, Reader};
use crate::{Attribute, Bootstrap, ClassFile, Code, Constant, Error, Member, Operand, Result, access};

/// Bounds recursion on damaged input.
const MAX_NESTING: u32 = 64;

/// What a class declares: all but the code of its methods.
pub struct Declarations<'a> {
    pub bytes: Vec<u8>,
    /// The descriptors in its annotations: their own types, and the enums and classes among their values.
    pub annotation_types: Vec<&'a [u8]>,
}

/// Writes the parts of one class.
pub struct Canonical<'c, 'a> {
    class: &'c ClassFile<'a>,
    bootstraps: Vec<Bootstrap>,
    out: Vec<u8>,
    annotation_types: Vec<&'a [u8]>,
}

impl<'c, 'a> Canonical<'c, 'a> {
    pub fn of(class: &'c ClassFile<'a>) -> Self {
        Self { class, bootstraps: class.bootstraps(), out: Vec::new(), annotation_types: Vec::new() }
    }

    /// A method's instructions and handlers.
    pub fn code(&mut self, code: &Code) -> Result<&[u8]> {
        self.out.clear();
        for instruction in &code.instructions {
            self.out.push(instruction.opcode);
            match &instruction.operand {
                Operand::None => {}
                &Operand::Int(value) => self.out.put_u32(value as u32),
                &Operand::Local(slot) => self.out.put_u16(slot),
                &Operand::Increment { slot, by } => {
                    self.out.put_u32(u32::from(slot) << 16 | u32::from(by as u16))
                }
                &Operand::Constant(index) => self.constant(index, 0)?,
                &Operand::MultiArray { class, dimensions } => {
                    self.out.push(dimensions);
                    self.constant(class, 0)?;
                }
                &Operand::Jump(target) => self.out.put_u16(target as u16),
                Operand::Switch(switch) => {
                    self.out.put_u32(switch.cases.len() as u32);
                    self.out.put_u16(switch.default as u16);
                    for &(key, target) in &switch.cases {
                        self.out.put_u32(key as u32);
                        self.out.put_u16(target as u16);
                    }
                }
            }
        }
        for handler in &code.handlers {
            // No instruction has this opcode.
            self.out.push(0xFF);
            for label in [handler.range.start, handler.range.end, handler.target] {
                self.out.put_u16(label as u16);
            }
            self.constant(handler.catch_type, 0)?;
        }
        Ok(&self.out)
    }

    pub fn constant_at(&mut self, index: u16) -> Result<&[u8]> {
        self.out.clear();
        self.constant(index, 0)?;
        Ok(&self.out)
    }

    /// The order of methods does not count, and neither do the bodies of lambdas, which only code can name.
    pub fn declarations(&mut self) -> Result<Declarations<'a>> {
        let class = self.class;
        self.out.clear();
        self.out.put_u16(class.major_version);
        self.out.put_u16(class.access);
        for name in [class.name, class.super_name].iter().chain(&class.interfaces) {
            self.text(name);
        }
        self.attributes(&class.attributes, 0)?;
        let is_lambda = |method: &Member| method.is(access::PRIVATE) && method.is_synthetic();
        let mut methods: Vec<_> = class.methods.iter().filter(|method| !is_lambda(method)).collect();
        methods.sort_by_key(|method| (method.name, method.descriptor));
        for member in class.fields.iter().chain(methods) {
            self.out.put_u16(member.access);
            self.text(member.name);
            self.text(member.descriptor);
            self.attributes(&member.attributes, 0)?;
        }
        Ok(Declarations {
            bytes: std::mem::take(&mut self.out),
            annotation_types: std::mem::take(&mut self.annotation_types),
        })
    }

    /// The value of a field, if a compiler copies it into the classes that use it.
    pub fn inlined_value(&mut self, field: &Member) -> Result<Option<&[u8]>> {
        let Some(value) = field.attribute("ConstantValue") else { return Ok(None) };
        if field.is(access::PRIVATE) {
            return Ok(None);
        }
        self.out.clear();
        self.next_constant(&mut Reader::new(value))?;
        Ok(Some(&self.out))
    }

    fn text(&mut self, text: &[u8]) {
        self.out.put_u32(text.len() as u32);
        self.out.extend_from_slice(text);
    }

    fn next_constant(&mut self, reader: &mut Reader) -> Result<()> {
        self.constant(reader.u16()?, 0)
    }

    fn constant(&mut self, index: u16, depth: u32) -> Result<()> {
        let (tag, value, parts) = match self.class.pool.get(index) {
            Constant::Unusable => (0, 0, [None, None]),
            Constant::Utf8(text) => {
                self.out.push(1);
                self.text(text);
                return Ok(());
            }
            Constant::Integer(value) => (3, value as u64, [None, None]),
            Constant::Float(bits) => (4, bits.into(), [None, None]),
            Constant::Long(bits) => (5, bits, [None, None]),
            Constant::Double(bits) => (6, bits, [None, None]),
            Constant::Class(name) | Constant::Module(name) | Constant::Package(name) => {
                (7, 0, [Some(name), None])
            }
            Constant::String(text) => (8, 0, [Some(text), None]),
            Constant::Field { class, name_and_type } => (9, 0, [Some(class), Some(name_and_type)]),
            Constant::Method { class, name_and_type } => (10, 0, [Some(class), Some(name_and_type)]),
            Constant::InterfaceMethod { class, name_and_type } => (11, 0, [Some(class), Some(name_and_type)]),
            Constant::NameAndType { name, descriptor } => (12, 0, [Some(name), Some(descriptor)]),
            Constant::MethodHandle { kind, member } => (15, kind.into(), [Some(member), None]),
            Constant::MethodType(descriptor) => (16, 0, [Some(descriptor), None]),
            Constant::Dynamic { bootstrap, name_and_type }
            | Constant::InvokeDynamic { bootstrap, name_and_type } => {
                let missing = Error::Malformed("a dynamic constant has no bootstrap method");
                let Bootstrap { method, arguments } =
                    self.bootstraps.get(usize::from(bootstrap)).ok_or(missing)?.clone();
                for &argument in &arguments {
                    self.inner_constant(argument, depth)?;
                }
                (17, arguments.len() as u64, [Some(method), Some(name_and_type)])
            }
        };
        self.out.push(tag);
        self.out.extend_from_slice(&value.to_be_bytes());
        parts.into_iter().flatten().try_for_each(|part| self.inner_constant(part, depth))
    }

    fn inner_constant(&mut self, index: u16, depth: u32) -> Result<()> {
        let depth = deeper(depth, self.out.len())?;
        self.constant(index, depth)
    }

    /// Writes the attributes that reflection or the JVM reads.
    fn attributes(&mut self, attributes: &[Attribute<'a>], depth: u32) -> Result<()> {
        for attribute in attributes {
            let start = self.out.len();
            self.attribute(attribute, depth)?;
            if self.out.len() > start {
                self.text(attribute.name);
            }
        }
        Ok(())
    }

    fn attribute(&mut self, attribute: &Attribute<'a>, depth: u32) -> Result<()> {
        let reader = &mut Reader::new(attribute.data);
        match attribute.name {
            b"ConstantValue" | b"Signature" | b"NestHost" => self.next_constant(reader)?,
            b"EnclosingMethod" => {
                self.next_constant(reader)?;
                self.next_constant(reader)?;
            }
            b"Exceptions" | b"PermittedSubclasses" => {
                for _ in 0..reader.u16()? {
                    self.next_constant(reader)?;
                }
            }
            b"InnerClasses" => {
                for _ in 0..reader.u16()? {
                    self.inner_class(reader)?;
                }
            }
            b"MethodParameters" => {
                for _ in 0..reader.u8()? {
                    self.next_constant(reader)?;
                    self.out.put_u16(reader.u16()?);
                }
            }
            b"Record" => {
                for _ in 0..reader.u16()? {
                    self.next_constant(reader)?;
                    self.next_constant(reader)?;
                    self.attributes(&Attribute::read_list(reader, &self.class.pool)?, deeper(depth, 0)?)?;
                }
            }
            b"AnnotationDefault" => self.value(reader, 0)?,
            b"RuntimeVisibleAnnotations" => self.annotations(reader)?,
            b"RuntimeVisibleParameterAnnotations" => {
                for _ in 0..reader.u8()? {
                    self.annotations(reader)?;
                }
            }
            b"RuntimeVisibleTypeAnnotations" => {
                for _ in 0..reader.u16()? {
                    self.type_annotation(reader)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// The table also lists every nested class that the code names, which declares nothing.
    fn inner_class(&mut self, reader: &mut Reader) -> Result<()> {
        let inner = reader.u16()?;
        let outer = reader.u16()?;
        let name = reader.u16()?;
        let flags = reader.u16()?;
        let is_this_class = |index| self.class.pool.class_name(index) == Ok(self.class.name);
        if name != 0 && (is_this_class(inner) || is_this_class(outer)) {
            for index in [inner, outer, name] {
                self.constant(index, 0)?;
            }
            self.out.put_u16(flags);
        }
        Ok(())
    }

    fn annotations(&mut self, reader: &mut Reader) -> Result<()> {
        let count = reader.u16()?;
        self.out.put_u16(count);
        for _ in 0..count {
            self.annotation(reader, 0)?;
        }
        Ok(())
    }

    /// Outside code, a target has a fixed size (JVMS 4.7.20.1).
    fn type_annotation(&mut self, reader: &mut Reader) -> Result<()> {
        let start = reader.position();
        let target = reader.u8()?;
        reader.take(match target {
            0x13..=0x15 => 0,
            0x00 | 0x01 | 0x16 => 1,
            _ => 2,
        })?;
        let steps = reader.u8()?;
        reader.take(2 * usize::from(steps))?;
        self.text(reader.since(start));
        self.annotation(reader, 0)
    }

    fn annotation(&mut self, reader: &mut Reader, depth: u32) -> Result<()> {
        self.next_type(reader)?;
        let count = reader.u16()?;
        self.out.put_u16(count);
        for _ in 0..count {
            self.next_constant(reader)?;
            self.value(reader, depth)?;
        }
        Ok(())
    }

    fn value(&mut self, reader: &mut Reader, depth: u32) -> Result<()> {
        let tag = reader.u8()?;
        let depth = deeper(depth, 0)?;
        self.out.push(tag);
        match tag {
            b'e' => {
                self.next_type(reader)?;
                self.next_constant(reader)
            }
            b'c' => self.next_type(reader),
            b'@' => self.annotation(reader, depth),
            b'[' => {
                let count = reader.u16()?;
                for _ in 0..count {
                    self.value(reader, depth)?;
                }
                self.out.put_u16(count);
                Ok(())
            }
            _ => self.next_constant(reader),
        }
    }

    fn next_type(&mut self, reader: &mut Reader) -> Result<()> {
        let descriptor = self.class.pool.utf8(reader.u16()?)?;
        self.annotation_types.push(descriptor);
        self.text(descriptor);
        Ok(())
    }
}

/// Constants that name each other twice over would also fill the memory.
fn deeper(depth: u32, written: usize) -> Result<u32> {
    let fits = depth < MAX_NESTING && written < crate::MAX_CLASS_BYTES;
    if fits {
        Ok(depth + 1)
    } else {
        Err(Error::Malformed("its constants or annotations are nested too deeply"))
    }
}

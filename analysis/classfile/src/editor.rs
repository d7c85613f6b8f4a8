//! Collects changes to a class and writes the result.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::bytes::Put;
use crate::class::MAGIC;
use crate::pool::tag;
use crate::{ClassFile, ClassName, Code, Constant, Error, Member, Patch, Reduction, Result, access, rewrite};

/// Changes method bodies, adds fields and class attributes, and removes members. It cannot add a method or an interface.
pub struct ClassEditor<'c, 'a> {
    pub(crate) class: &'c ClassFile<'a>,
    added_constants: Vec<u8>,
    /// The index of each added constant, by its encoding.
    added_indexes: FxHashMap<Vec<u8>, u16>,
    /// Class constants by name, indexed on first need.
    classes: FxHashMap<&'a ClassName, u16>,
    new_code: Vec<Option<Vec<u8>>>,
    attributes: Vec<(u16, Vec<u8>)>,
    /// The added fields, encoded.
    fields: Vec<Vec<u8>>,
    /// These hold positions in the class's own lists.
    removed_interfaces: FixedBitSet,
    removed_fields: FixedBitSet,
    removed_methods: FixedBitSet,
}

impl<'c, 'a> ClassEditor<'c, 'a> {
    pub fn new(class: &'c ClassFile<'a>) -> Self {
        Self {
            class,
            added_constants: Vec::new(),
            added_indexes: FxHashMap::default(),
            classes: FxHashMap::default(),
            new_code: vec![None; class.methods.len()],
            attributes: Vec::new(),
            fields: Vec::new(),
            removed_interfaces: FixedBitSet::new(),
            removed_fields: FixedBitSet::new(),
            removed_methods: FixedBitSet::new(),
        }
    }

    /// Inserts `patch` into the `code` of the method at this position, and returns the new code's size.
    /// After an error the method is as it was.
    pub fn rewrite(&mut self, method: usize, code: &Code<'a>, patch: &Patch) -> Result<usize> {
        let class = self.class;
        let (attribute, size) = rewrite::rewrite(self, &class.methods[method], code, patch)?;
        self.new_code[method] = Some(attribute);
        Ok(size)
    }

    /// Applies `reduction` to the `code` of the method at this position.
    pub fn reduce(&mut self, method: usize, code: &Code, reduction: &Reduction) -> Result<()> {
        self.new_code[method] = Some(reduction.apply(code)?);
        Ok(())
    }

    pub fn remove_interfaces(&mut self, is_removed: impl Fn(&ClassName) -> bool) {
        self.removed_interfaces.extend(positions_where(&self.class.interfaces, |name| is_removed(name)));
    }

    pub fn remove_fields(&mut self, is_removed: impl Fn(&Member) -> bool) {
        self.removed_fields.extend(positions_where(&self.class.fields, |field| is_removed(field)));
    }

    pub fn remove_methods(&mut self, is_removed: impl Fn(&Member) -> bool) {
        self.removed_methods.extend(positions_where(&self.class.methods, |method| is_removed(method)));
    }

    pub fn add_attribute(&mut self, name: &str, data: Vec<u8>) -> Result<()> {
        let name = self.utf8(name.as_bytes())?;
        self.attributes.push((name, data));
        Ok(())
    }

    /// Adds a `byte` field, and returns the index of a constant that names it. A static one starts at `value`.
    pub fn add_byte_field(&mut self, flags: u16, name: &[u8], value: i8) -> Result<u16> {
        let is_static = flags & access::STATIC != 0;
        self.add_field(flags, name, b"B", is_static.then_some(value.into()))
    }

    /// Adds an `int` field that starts at 0, and returns the index of a constant that names it.
    pub fn add_int_field(&mut self, flags: u16, name: &[u8]) -> Result<u16> {
        self.add_field(flags, name, b"I", None)
    }

    fn add_field(&mut self, flags: u16, name: &[u8], descriptor: &[u8], value: Option<i32>) -> Result<u16> {
        if self.class.fields.len() + self.fields.len() == usize::from(u16::MAX) {
            return Err(Error::PoolFull);
        }
        let name = self.utf8(name)?;
        let descriptor = self.utf8(descriptor)?;
        let mut field = Vec::new();
        for word in [flags, name, descriptor, value.is_some().into()] {
            field.put_u16(word);
        }
        if let Some(value) = value {
            let constant = self.integer(value)?;
            field.put_attribute(self.utf8(b"ConstantValue")?, &constant.to_be_bytes());
        }
        let name_and_type = self.append_referring(tag::NAME_AND_TYPE, &[name, descriptor])?;
        let class = self.class_ref(self.class.name)?;
        let constant = self.append_referring(tag::FIELD, &[class, name_and_type])?;
        self.fields.push(field);
        Ok(constant)
    }

    /// The index of a constant that names a method of a class (not of an interface).
    pub fn method_ref(&mut self, owner: &str, name: &str, descriptor: &str) -> Result<u16> {
        self.member_ref(tag::METHOD, owner, name, descriptor)
    }

    pub fn field_ref(&mut self, owner: &str, name: &str, descriptor: &str) -> Result<u16> {
        self.member_ref(tag::FIELD, owner, name, descriptor)
    }

    fn member_ref(&mut self, tag: u8, owner: &str, name: &str, descriptor: &str) -> Result<u16> {
        let name = self.utf8(name.as_bytes())?;
        let descriptor = self.utf8(descriptor.as_bytes())?;
        let name_and_type = self.append_referring(tag::NAME_AND_TYPE, &[name, descriptor])?;
        let class = self.class_ref(owner.as_bytes())?;
        self.append_referring(tag, &[class, name_and_type])
    }

    pub fn integer(&mut self, value: i32) -> Result<u16> {
        self.append([&[tag::INTEGER][..], &value.to_be_bytes()].concat())
    }

    pub fn string(&mut self, text: &str) -> Result<u16> {
        let text = self.utf8(&simd_cesu8::mutf8::encode(text))?;
        self.append_referring(tag::STRING, &[text])
    }

    pub fn class_ref(&mut self, name: &[u8]) -> Result<u16> {
        let pool = &self.class.pool;
        if self.classes.is_empty() {
            let classes = pool.iter().filter(|(_, constant)| matches!(constant, Constant::Class(_)));
            self.classes.extend(classes.filter_map(|(index, _)| Some((pool.class_name(index).ok()?, index))));
        }
        if let Some(&index) = self.classes.get(ClassName::new(name)) {
            return Ok(index);
        }
        let name = self.utf8(name)?;
        self.append_referring(tag::CLASS, &[name])
    }

    pub(crate) fn utf8(&mut self, text: &[u8]) -> Result<u16> {
        let mut encoded = vec![tag::UTF8];
        encoded.put_u16(u16::try_from(text.len()).map_err(|_| Error::PoolFull)?);
        encoded.extend_from_slice(text);
        if let Some(&index) = self.added_indexes.get(&encoded) {
            return Ok(index);
        }
        match self.class.pool.iter().find(|&(_, constant)| constant == Constant::Utf8(text)) {
            Some((index, _)) => Ok(index),
            None => self.append(encoded),
        }
    }

    fn append_referring(&mut self, tag: u8, indexes: &[u16]) -> Result<u16> {
        let mut encoded = vec![tag];
        for &index in indexes {
            encoded.put_u16(index);
        }
        self.append(encoded)
    }

    fn append(&mut self, encoded: Vec<u8>) -> Result<u16> {
        if let Some(&index) = self.added_indexes.get(&encoded) {
            return Ok(index);
        }
        let index = self.pool_count();
        if index == u16::MAX {
            return Err(Error::PoolFull);
        }
        self.added_constants.extend_from_slice(&encoded);
        self.added_indexes.insert(encoded, index);
        Ok(index)
    }

    fn pool_count(&self) -> u16 {
        self.class.pool.count() + self.added_indexes.len() as u16
    }

    pub fn finish(self) -> Vec<u8> {
        let class = self.class;
        let mut out = Vec::with_capacity(class.bytes.len() * 3 / 2);
        out.put_u32(MAGIC);
        out.put_u16(class.minor_version);
        out.put_u16(class.major_version);
        out.put_u16(self.pool_count());
        out.extend_from_slice(class.pool.raw);
        out.extend_from_slice(&self.added_constants);
        // The flags, the class and its superclass, then a count and the interfaces.
        let (names, interfaces) = (&class.raw_header[..6], &class.raw_header[8..]);
        out.extend_from_slice(names);
        let interfaces = without(interfaces.chunks(2), &self.removed_interfaces);
        out.put_u16(interfaces.len() as u16);
        out.extend(interfaces.concat());
        let fields = without(class.fields.iter(), &self.removed_fields);
        out.put_u16((fields.len() + self.fields.len()) as u16);
        for field in fields {
            write_member(&mut out, field, None);
        }
        out.extend(self.fields.concat());
        let methods = without(class.methods.iter().zip(&self.new_code), &self.removed_methods);
        out.put_u16(methods.len() as u16);
        for (method, code) in methods {
            write_member(&mut out, method, code.as_deref());
        }
        out.put_u16((class.attributes.len() + self.attributes.len()) as u16);
        for attribute in &class.attributes {
            out.put_attribute(attribute.name_index, attribute.data);
        }
        for (name, data) in &self.attributes {
            out.put_attribute(*name, data);
        }
        out
    }
}

fn positions_where<T>(items: &[T], test: impl Fn(&T) -> bool) -> impl Iterator<Item = usize> {
    (0..items.len()).filter(move |&position| test(&items[position]))
}

fn without<T>(items: impl Iterator<Item = T>, removed: &FixedBitSet) -> Vec<T> {
    items.enumerate().filter(|&(position, _)| !removed.contains(position)).map(|(_, item)| item).collect()
}

fn write_member(out: &mut Vec<u8>, member: &Member, new_code: Option<&[u8]>) {
    out.put_u16(member.access);
    out.put_u16(member.name_index);
    out.put_u16(member.descriptor_index);
    out.put_u16(member.attributes.len() as u16);
    for attribute in &member.attributes {
        let data = match new_code {
            Some(code) if attribute.name == b"Code" => code,
            _ => attribute.data,
        };
        out.put_attribute(attribute.name_index, data);
    }
}

//! Optional attributes of classes and members. One that is malformed reads as absent.

use crate::annotation::{Annotation, Element, read_annotation, skip_annotation};
use crate::bytes::Reader;
use crate::{Attribute, ClassFile, Constant, Member, MemberRef, Result, access};

impl<'a> ClassFile<'a> {
    pub fn source_file(&self) -> Option<&'a [u8]> {
        let index = Reader::new(self.attribute("SourceFile")?).u16().ok()?;
        self.pool.utf8(index).ok()
    }

    /// The name that the source gives this class. An anonymous one has its binary name, less the package.
    pub fn simple_name(&self) -> &'a [u8] {
        self.as_inner_class().and_then(|(name, _)| self.pool.utf8(name).ok()).unwrap_or_else(|| {
            &self.name[self.name.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1)..]
        })
    }

    /// Whether the source declares this class public. To the JVM, a protected one is public too.
    pub fn is_declared_public(&self) -> bool {
        self.as_inner_class().map_or(self.is(access::PUBLIC), |(_, flags)| flags & access::PUBLIC != 0)
    }

    /// The constant with its simple name, and its access flags.
    fn as_inner_class(&self) -> Option<(u16, u16)> {
        let entries = self.read_list(self.attribute("InnerClasses"), |reader| {
            let inner = reader.u16()?;
            let _outer = reader.u16()?;
            let name = reader.u16()?;
            Ok((inner, (name, reader.u16()?)))
        });
        entries
            .into_iter()
            .find(|&(inner, _)| self.pool.class_name(inner) == Ok(self.name))
            .map(|(_, entry)| entry)
    }

    /// The descriptors of the annotations among a class's or member's attributes, of either retention.
    pub fn annotations(&self, attributes: &[Attribute<'a>]) -> Vec<&'a [u8]> {
        ["RuntimeVisibleAnnotations", "RuntimeInvisibleAnnotations"]
            .into_iter()
            .flat_map(|name| {
                self.read_list(Attribute::find(attributes, name), |reader| {
                    self.pool.utf8(skip_annotation(reader)?)
                })
            })
            .collect()
    }

    /// The names and values in the class's run-time annotation that has this descriptor.
    pub fn annotation_elements(&self, descriptor: &[u8]) -> Vec<(&'a [u8], Element<'a>)> {
        let annotations = self.read_list(self.attribute("RuntimeVisibleAnnotations"), |reader| {
            read_annotation(reader, &self.pool)
        });
        annotations
            .into_iter()
            .find(|found| found.descriptor == descriptor)
            .map_or(Vec::new(), |found| found.elements)
    }

    /// The run-time annotations of each of a method's parameters. Empty if none has any.
    pub fn parameter_annotations(&self, method: &Member<'a>) -> Vec<Vec<Annotation<'a>>> {
        let mut reader =
            Reader::new(method.attribute("RuntimeVisibleParameterAnnotations").unwrap_or_default());
        let count = reader.u8().unwrap_or(0);
        let lists = (0..count).map(|_| reader.list(|reader| read_annotation(reader, &self.pool)));
        lists.collect::<Result<_>>().unwrap_or_default()
    }

    /// Each parameter's name, if it has one, and access flags, from `javac -parameters`.
    pub fn parameters(&self, method: &Member<'a>) -> Vec<(Option<&'a [u8]>, u16)> {
        let entries = method.attribute("MethodParameters").and_then(|data| data.get(1..)).unwrap_or_default();
        let (entries, _) = entries.as_chunks::<4>();
        entries
            .iter()
            .map(|&[name_high, name_low, flags_high, flags_low]| {
                let name = self.pool.utf8(u16::from_be_bytes([name_high, name_low])).ok();
                (name, u16::from_be_bytes([flags_high, flags_low]))
            })
            .collect()
    }

    /// The method in which a local or anonymous class is declared.
    pub fn enclosing_method(&self) -> Option<MemberRef<'a>> {
        let mut reader = Reader::new(self.attribute("EnclosingMethod")?);
        let owner = self.pool.class_name(reader.u16().ok()?).ok()?;
        let Constant::NameAndType { name, descriptor } = self.pool.get(reader.u16().ok()?) else {
            return None;
        };
        Some(MemberRef {
            owner,
            name: self.pool.utf8(name).ok()?,
            descriptor: self.pool.utf8(descriptor).ok()?,
        })
    }

    /// The generic signature among a class's or member's attributes.
    pub fn signature(&self, attributes: &[Attribute<'a>]) -> Option<&'a [u8]> {
        self.pool.utf8(Reader::new(Attribute::find(attributes, "Signature")?).u16().ok()?).ok()
    }

    pub(crate) fn read_list<T>(
        &self,
        data: Option<&'a [u8]>,
        item: impl FnMut(&mut Reader<'a>) -> Result<T>,
    ) -> Vec<T> {
        data.and_then(|data| Reader::new(data).list(item).ok()).unwrap_or_default()
    }
}

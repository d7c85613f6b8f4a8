//! A class, with the traits that decide how its methods are read.

use ducat_classfile::{ClassFile, Constant, Member};

use crate::idioms;

pub struct Class<'a> {
    pub file: ClassFile<'a>,
    /// Whether it was compiled with the names of local variables.
    pub keeps_names: bool,
}

impl<'a> Class<'a> {
    pub fn parse(bytes: &'a [u8]) -> ducat_classfile::Result<Self> {
        let file = ClassFile::parse(bytes)?;
        let keeps_names = file.pool.iter().any(|(_, it)| it == Constant::Utf8(b"LocalVariableTable"));
        Ok(Self { file, keeps_names })
    }

    /// The methods that have code and that a person wrote, with their positions in the class.
    pub fn written_methods(&self) -> impl Iterator<Item = (usize, &Member<'a>)> {
        let generated = idioms::is_generated_class(self);
        self.file.methods.iter().enumerate().filter(move |(_, member)| {
            !generated && member.attribute("Code").is_some() && !idioms::is_generated_method(self, member)
        })
    }

    pub(crate) fn declared_field(&self, name: &[u8], descriptor: &[u8]) -> Option<&Member<'a>> {
        self.file.fields.iter().find(|field| field.name == name && field.descriptor == descriptor)
    }
}

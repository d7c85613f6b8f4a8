//! What is kept of a class while a whole program is linked. It borrows nothing from the class file.

use ducat_classfile::{ClassFile, Member, access};
use fixedbitset::FixedBitSet;

use super::model::{Ends, Values, name_hash, signature_hash};
use crate::{Class, Flow};

/// Classes go by their [`name_hash`].
#[derive(Debug)]
pub struct ClassOutline {
    pub name: u64,
    pub superclass: Option<u64>,
    pub interfaces: Vec<u64>,
    pub is_interface: bool,
    /// In the order of the class file.
    pub methods: Vec<MethodOutline>,
    /// By position in the class file.
    pub private_fields: FixedBitSet,
}

#[derive(Debug)]
pub struct MethodOutline {
    /// A [`signature_hash`].
    pub signature: u64,
    pub access: u16,
    pub is_constructor: bool,
    /// False for one that nobody wrote. Values pass through it, but it has no uses.
    pub is_written: bool,
    /// `None` for a method that has no code, or that cannot be analysed.
    pub ends: Option<Ends>,
}

impl ClassOutline {
    /// `None` for a file that is no class.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let class = Class::parse(bytes).ok()?;
        let bootstraps = class.file.bootstraps();
        let written: FixedBitSet = class.written_methods().map(|(position, _)| position).collect();
        Some(Self::with_methods(&class.file, |position, member| {
            let values = Flow::of(&class, member).ok().and_then(|flow| Values::of(&flow, &bootstraps));
            MethodOutline::of(member, written.contains(position), values.map(|values| values.ends.shrunk()))
        }))
    }

    /// Its methods can be the targets of calls, but no value comes out of them. This takes no analysis.
    pub fn without_code(bytes: &[u8]) -> Option<Self> {
        let file = ClassFile::parse(bytes).ok()?;
        Some(Self::with_methods(&file, |_, member| {
            MethodOutline::of(member, true, member.attribute("Code").map(|_| Ends::default()))
        }))
    }

    fn with_methods<'a>(file: &ClassFile<'a>, outline: impl Fn(usize, &Member<'a>) -> MethodOutline) -> Self {
        Self {
            name: name_hash(file.name),
            superclass: file.superclass().map(|name| name_hash(name)),
            interfaces: file.interfaces.iter().map(|name| name_hash(name)).collect(),
            is_interface: file.is(access::INTERFACE),
            methods: file
                .methods
                .iter()
                .enumerate()
                .map(|(position, member)| outline(position, member))
                .collect(),
            private_fields: (0..file.fields.len())
                .filter(|&at| file.fields[at].is(access::PRIVATE))
                .collect(),
        }
    }
}

impl MethodOutline {
    fn of(member: &Member, is_written: bool, ends: Option<Ends>) -> Self {
        Self {
            signature: signature_hash(member.name, member.descriptor),
            access: member.access,
            is_constructor: member.name == b"<init>",
            is_written,
            ends,
        }
    }
}

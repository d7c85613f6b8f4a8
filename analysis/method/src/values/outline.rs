//! What is kept of a class while a whole program is linked. It borrows nothing from the class file.

use ducat_classfile::access;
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
        let file = &class.file;
        let bootstraps = file.bootstraps();
        let written: FixedBitSet = class.written_methods().map(|(position, _)| position).collect();
        let methods = file.methods.iter().enumerate().map(|(position, member)| {
            let flow = Flow::of(&class, member).ok();
            MethodOutline {
                signature: signature_hash(member.name, member.descriptor),
                access: member.access,
                is_constructor: member.name == b"<init>",
                is_written: written.contains(position),
                ends: flow.and_then(|flow| Values::of(&flow, &bootstraps)).map(|values| values.ends),
            }
        });
        Some(Self {
            name: name_hash(file.name),
            superclass: file.superclass().map(|name| name_hash(name)),
            interfaces: file.interfaces.iter().map(|name| name_hash(name)).collect(),
            is_interface: file.is(access::INTERFACE),
            methods: methods.collect(),
            private_fields: (0..file.fields.len())
                .filter(|&at| file.fields[at].is(access::PRIVATE))
                .collect(),
        })
    }
}

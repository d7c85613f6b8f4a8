//! A class that another tool has rewritten. Its probes are planned on the original, and then moved into it.

use std::collections::HashMap;

use ducat_classfile::{ClassFile, Member, MemberRef, descriptor};
use ducat_method::Class;
use ducat_rewritten::{ClassMatch, FieldAccess};

use crate::Result;

pub(crate) struct RewrittenClass<'a> {
    pub class: Class<'a>,
    pub methods: ClassMatch<'a>,
    /// The original's accesses that have become calls, by the method that is called.
    accesses: HashMap<MemberRef<'a>, FieldAccess<'a>>,
}

impl<'a> RewrittenClass<'a> {
    pub fn of(original: &ClassFile<'a>, bytes: &'a [u8]) -> Result<Self> {
        let class = Class::parse(bytes)?;
        let methods = ClassMatch::of(original, &class.file);
        let calls = methods.matched().flat_map(|(_, method)| method.accessor_calls.values());
        let accesses = calls.map(|&access| (access.accessor, access)).collect();
        Ok(Self { class, methods, accesses })
    }

    /// `method` is a position in the original.
    pub fn is_unmatched(&self, method: usize) -> bool {
        self.methods.unmatched.contains(&method)
    }

    /// The access of the original that a call of this method stands for.
    pub fn access_behind(&self, called: MemberRef<'a>) -> Option<FieldAccess<'a>> {
        self.accesses.get(&called).copied()
    }

    /// Whether a method was added to read a field. An entity's reader writes back the value that it is about to return,
    /// which is no reason to forget who wrote that value.
    pub fn is_added_reader(&self, method: &Member, original: &ClassFile) -> bool {
        let reads = |field: &Member| {
            method.name.ends_with(field.name) && descriptor::result(method.descriptor) == Ok(field.descriptor)
        };
        method.descriptor.starts_with(b"()")
            && original.method(method.name, method.descriptor).is_none()
            && original.fields.iter().any(reads)
    }
}

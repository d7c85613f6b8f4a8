//! Field accesses that ajc or the weaver has turned into calls.

use ducat_classfile::opcode::*;
use ducat_classfile::{ClassName, Label, MemberRef, access, descriptor, display};

use super::declarations::{declared_role, role};
use super::roles::Role;
use super::signature::simple_name;
use crate::{Class, Method};

/// How the names of the methods that read and write a field start. They end in `$` and the field's name.
const ACCESSORS: [[&str; 2]; 4] = [
    ["ajc$get$", "ajc$set$"],
    ["ajc$inlineAccessFieldGet$", "ajc$inlineAccessFieldSet$"],
    ["ajc$interFieldGetDispatch$", "ajc$interFieldSetDispatch$"],
    ["ajc$interFieldGet$", "ajc$interFieldSet$"],
];

/// A field access as the source has it.
#[derive(Debug, Clone, Copy)]
pub struct FieldAccess<'a> {
    /// One of `GETSTATIC`, `PUTSTATIC`, `GETFIELD` and `PUTFIELD`.
    pub opcode: u8,
    /// Behind an accessor, its owner is the class that has the accessor.
    pub field: MemberRef<'a>,
    /// The name of the accessor, if there is one.
    accessor: &'a [u8],
}

impl<'a> Method<'a> {
    /// The field access that the source has here, also if AspectJ has made a call of it.
    pub fn field_access(&self, label: Label) -> Option<FieldAccess<'a>> {
        let instruction = self.source_instruction(label)?;
        let member = || self.class.file.pool.member(instruction.constant_index()?).ok();
        match instruction.opcode {
            opcode @ GETSTATIC..=PUTFIELD => {
                let field = member()?;
                let name = if field.name.starts_with(b"ajc$interField$") {
                    last_part(field.name)
                } else {
                    field.name
                };
                Some(FieldAccess { opcode, field: MemberRef { name, ..field }, accessor: b"" })
            }
            INVOKEVIRTUAL..=INVOKEINTERFACE if !self.class.weaving.is_empty() => {
                through_accessor(member()?, instruction.opcode)
            }
            _ => None,
        }
    }
}

fn through_accessor(accessor: MemberRef<'_>, call_opcode: u8) -> Option<FieldAccess<'_>> {
    let is_among =
        |names: &[&str; 2]| names.iter().position(|prefix| accessor.name.starts_with(prefix.as_bytes()));
    let writes = ACCESSORS.iter().find_map(is_among)? == 1;
    let mut operands = descriptor::parameters(accessor.descriptor);
    let descriptor = if writes { operands.pop()? } else { descriptor::result(accessor.descriptor).ok()? };
    let getter = if call_opcode == INVOKESTATIC && operands.is_empty() { GETSTATIC } else { GETFIELD };
    let field = MemberRef { owner: accessor.owner, name: last_part(accessor.name), descriptor };
    Some(FieldAccess { opcode: getter + u8::from(writes), field, accessor: accessor.name })
}

fn last_part(name: &[u8]) -> &[u8] {
    name.rsplit(|&byte| byte == b'$').next().unwrap_or(name)
}

impl FieldAccess<'_> {
    /// Whether it names a field of `class`.
    fn is_of(&self, class: &ClassName) -> bool {
        if !self.accessor.starts_with(b"ajc$in") {
            return self.field.owner == class;
        }
        let mangled: Vec<_> = class.iter().map(|&byte| if byte == b'/' { b'_' } else { byte }).collect();
        self.accessor.ends_with(&[b"$", &mangled[..], b"$", self.field.name].concat())
    }

    /// Whether this static field is a variable of `method`: one of its own class that is no constant.
    pub(crate) fn is_static_variable(&self, method: &Method) -> bool {
        let class = method.class;
        let MemberRef { name, descriptor, .. } = self.field;
        if let Role::InlinedAdvice { aspect, .. } = role(class, method.index) {
            return self.is_of(aspect) && !name.starts_with(b"ajc$");
        }
        match introducing_target(class, method.index, name) {
            Some(target) => self.is_of(target),
            None => {
                let declared = class.file.field(name, descriptor);
                self.is_of(class.file.name)
                    && declared.is_some_and(|field| !field.is(access::FINAL) && !field.is_synthetic())
            }
        }
    }
}

/// The target of an inter-type member, if its aspect also gives it a static variable with this name.
fn introducing_target<'a>(class: &Class<'a>, method: usize, name: &[u8]) -> Option<&'a ClassName> {
    let Role::InterType { target, .. } = declared_role(class, method) else { return None };
    let field =
        class.weaving.introduced_fields.iter().find(|field| field.owner == target && field.name == name)?;
    (field.access & (access::STATIC | access::FINAL) == access::STATIC).then_some(target)
}

/// The source's name for a static variable of `method`, if its aspect declares that on another type.
pub(crate) fn introduced_static_name(method: &Method, name: &[u8]) -> Option<String> {
    let target = introducing_target(method.class, method.index, name)?;
    Some(format!("{}.{}", simple_name(target), display(name)))
}

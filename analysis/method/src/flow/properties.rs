//! Kotlin reaches a property through its accessors if it is `open`, has an accessor with code, belongs to a companion or
//! is named in an inline function. To the reader of the source, such a call reads or writes a variable.

use ducat_classfile::opcode::*;
use ducat_classfile::{Label, MemberRef, access, descriptor};

use super::accesses::Location;
use crate::{Language, Method};

/// A field access of Kotlin's, or a call that is named like an accessor.
#[derive(Clone, Copy)]
pub(crate) struct PropertyAccess<'a> {
    /// The property's name without a leading `is`. The case of its first letter is not certain.
    pub stem: &'a [u8],
    pub writes: bool,
    /// Whether the first operand is the object that has the property.
    pub has_object: bool,
    pub member: MemberRef<'a>,
    descriptor: &'a [u8],
}

impl<'a> PropertyAccess<'a> {
    pub fn at(method: &Method<'a>, label: Label) -> Option<Self> {
        let opcode = method.instructions()[label].opcode;
        if method.class.language != Language::Kotlin || !matches!(opcode, GETSTATIC..=INVOKEINTERFACE) {
            return None;
        }
        let member = method.member_at(label)?;
        match opcode {
            GETSTATIC..=PUTFIELD => Some(Self {
                stem: stem_of(member.name),
                writes: matches!(opcode, PUTSTATIC | PUTFIELD),
                has_object: matches!(opcode, GETFIELD | PUTFIELD),
                member,
                descriptor: member.descriptor,
            }),
            // `super.size` is another property than `size`.
            INVOKESPECIAL if member.owner != method.class.file.name => None,
            _ => Self::of_call(member, opcode),
        }
    }

    fn of_call(callee: MemberRef<'a>, opcode: u8) -> Option<Self> {
        let synthetic = callee.name.strip_prefix(b"access$");
        // An `internal` name ends in that of its module, and one with a value class in a hash.
        let name = synthetic.unwrap_or(callee.name).split(|byte| b"$-".contains(byte)).next()?;
        let stem = ["get", "set", "is"].into_iter().find_map(|prefix| after_word(name, prefix))?;
        let writes = name.starts_with(b"set");
        let mut operands = descriptor::parameters(callee.descriptor);
        let result = descriptor::result(callee.descriptor).ok()?;
        let descriptor = if writes { operands.pop()? } else { result };
        let has_object = match operands.len() {
            0 => opcode != INVOKESTATIC,
            1 if synthetic.is_some() => true,
            _ => return None,
        };
        (writes == (result == b"V")).then_some(Self { stem, writes, has_object, member: callee, descriptor })
    }

    /// For a call: the variable of the method's class that it stands for.
    pub(super) fn own_location(self, method: &Method<'a>, is_on_this: bool) -> Option<Location<'a>> {
        let class = method.class;
        let Self { member: callee, descriptor, .. } = self;
        let is_own = callee.owner == class.file.name;
        // A companion's fields are statics of the class around it.
        let is_of_outer = callee.name.ends_with(b"$cp")
            && class
                .file
                .name
                .strip_prefix(callee.owner.as_bytes())
                .is_some_and(|rest| rest.starts_with(b"$"));
        let is_synthetic = is_of_outer || (is_own && callee.name.ends_with(b"$p"));
        let property = class.metadata.stored_properties().find(|property| {
            (is_own && property.has_accessor(callee))
                || (is_synthetic && stem_of(property.name).eq_ignore_ascii_case(self.stem))
        })?;
        let name = property.field.unwrap_or(property.name);
        let of_this =
            |descriptor| is_on_this.then_some(Location::Field { name, descriptor, shadowed: false });
        match class.file.fields.iter().find(|field| field.name == name) {
            Some(field) if !field.is(access::STATIC) => of_this(field.descriptor),
            None if property.field.is_none() => of_this(descriptor),
            _ => property.is_var().then_some(Location::Static { name, descriptor }),
        }
    }
}

/// `isOpen` has the setter `setOpen`.
fn stem_of(property: &[u8]) -> &[u8] {
    after_word(property, "is").unwrap_or(property)
}

fn after_word<'n>(name: &'n [u8], word: &str) -> Option<&'n [u8]> {
    name.strip_prefix(word.as_bytes())
        .filter(|rest| rest.first().is_some_and(|next| !next.is_ascii_lowercase()))
}

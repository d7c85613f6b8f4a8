//! Which fields class scope follows, and what the source calls them.

use ducat_classfile::opcode::{GETSTATIC, PUTSTATIC};
use ducat_classfile::{Member, MemberRef, access, display};

use crate::{Class, idioms};

const INTER_TYPE: &str = "ajc$interField$";

/// A field as an instruction names it. `owner` may have inherited it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct FieldRef {
    pub owner: String,
    pub name: String,
    pub descriptor: String,
    pub is_static: bool,
}

impl FieldRef {
    /// The field of one of the four instructions that get and put one.
    pub fn accessed_by(opcode: u8, field: MemberRef) -> Self {
        let [owner, name, descriptor] =
            [field.owner.as_bytes(), field.name, field.descriptor].map(|text| display(text).into());
        Self { owner, name, descriptor, is_static: matches!(opcode, GETSTATIC | PUTSTATIC) }
    }

    /// Its position among a class's fields, if the instruction names that class and the class declares it.
    pub fn position_in(&self, class: &Class) -> Option<usize> {
        let is_this_field =
            |field: &Member| display(field.name) == self.name && display(field.descriptor) == self.descriptor;
        if class.file.name.internal() != self.owner {
            return None;
        }
        class.file.fields.iter().position(is_this_field)
    }
}

/// Whether it is a variable of the source: no constant, and not the compiler's.
pub fn is_followed(class: &Class, field: &Member) -> bool {
    // An obfuscator may give fields of different types one name.
    let is_unique = || class.file.fields.iter().filter(|other| other.name == field.name).count() == 1;
    source_name(class, field).is_some() && !idioms::is_generated_class(class) && is_unique()
}

/// What the source calls a field, without a qualifier, as in `total`.
pub(super) fn source_name(class: &Class, field: &Member) -> Option<String> {
    let name = display(field.name);
    let qualified = match name.strip_prefix(INTER_TYPE) {
        Some(rest) => return rest.rsplit('$').next().map(String::from),
        None if field.is_synthetic() || name.starts_with("ajc$") => return None,
        None if !field.is(access::STATIC) => idioms::field_name(class, field.name, field.descriptor)?,
        None if field.is(access::FINAL) => return None,
        None => idioms::static_name(class, field.name, field.descriptor)?,
    };
    // A captured variable has no qualifier, and is no field to the reader.
    qualified.rsplit_once('.').map(|(_, name)| name.into())
}

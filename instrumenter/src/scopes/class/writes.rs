//! Sets the shadow of a field at each write.

use ducat_classfile::opcode::{PUTFIELD, PUTSTATIC};
use ducat_classfile::{Patch, Place, Snippet, access};
use ducat_data::WriterId;
use ducat_method::Method;
use ducat_method::members::Access;

use super::fields::{DEFAULT_VALUE, Fields, OwnField, holder_of_static};
use crate::probes::edit::MethodEdit;
use crate::runtime::PageMethod;
use crate::{FieldLink, FieldShadow, Result};

const SET_SHADOW: PageMethod = PageMethod::new("setShadow", "(Ljava/lang/Object;I)V");
const SET_STATIC_SHADOW: PageMethod = PageMethod::new("setShadow", "(Ljava/lang/Class;I)V");

/// For a constructor: the fields of a new object have their default values.
pub(super) fn set_defaults(fields: &Fields, edit: &mut MethodEdit) {
    for own in fields.own.iter().filter(|own| !own.declaration.is(access::STATIC)) {
        edit.patch.at(Place::Entry).load_object(0).push(DEFAULT_VALUE.into()).field(PUTFIELD, own.constant);
    }
}

/// Puts the number of `writer` into the shadow of the field that is written. `None` is an unmeasured write.
pub(super) fn set_shadow(
    fields: &Fields,
    method: &Method,
    access: &Access,
    writer: Option<WriterId>,
    edit: &mut MethodEdit,
) -> Result<()> {
    if !fields.follows(access) {
        return Ok(());
    }
    let access = &Access { is_call: access.is_call || edit.has_accessor_at(access.at), ..access.clone() };
    match fields.nameable_shadow(method, access) {
        Some(own) => set_by_name(&fields.own[own], access, writer, &mut edit.patch),
        None => set_through_link(method, access, writer, edit)?,
    }
    Ok(())
}

fn set_by_name(own: &OwnField, access: &Access, writer: Option<WriterId>, patch: &mut Patch) {
    let number = match writer {
        Some(writer) => {
            own.shadow.writers.iter().position(|&known| known == writer).map_or(0, |position| position + 1)
        }
        None => FieldShadow::UNMEASURED_WRITE.into(),
    };
    let number = i16::from(number as i8);
    if access.field.is_static {
        // The write inside an accessor erases the shadow, so this must follow the call.
        let place = if access.is_call { Place::FallThrough(access.at) } else { Place::Before(access.at) };
        patch.at(place).push(number).field(PUTSTATIC, own.constant);
    } else {
        push_written_object(access, patch).push(number).field(PUTFIELD, own.constant);
    }
}

fn set_through_link(
    method: &Method,
    access: &Access,
    writer: Option<WriterId>,
    edit: &mut MethodEdit,
) -> Result<()> {
    let site = edit.sites.reserve(1)?;
    edit.field_links.push(FieldLink { site, field: access.field.clone(), writer });
    if access.field.is_static {
        let holder = holder_of_static(method, access, edit)?;
        let set = edit.page_method(SET_STATIC_SHADOW)?;
        // The write may be what initialises the class, whose initialiser would set the shadow again.
        edit.patch.at(Place::FallThrough(access.at)).push_class(holder).sipush(site as i16).call(set, 2);
    } else {
        let set = edit.page_method(SET_SHADOW)?;
        push_written_object(access, &mut edit.patch).sipush(site as i16).call(set, 2);
    }
    Ok(())
}

/// Starts code that has the written object on top of the stack. It stands before a `putfield`, but after the call of
/// an accessor, whose own write erases the shadow.
fn push_written_object<'p>(access: &Access, patch: &'p mut Patch) -> Snippet<'p> {
    if access.is_call {
        patch.at(Place::Before(access.at)).keep_object(access.above);
        let mut code = patch.at(Place::FallThrough(access.at));
        code.fetch_object(access.result);
        code
    } else {
        let mut code = patch.at(Place::Before(access.at));
        code.copy_object(access.above);
        code
    }
}

//! Which fields have shadows, and how an access gets at the shadow of its field.
//!
//! A shadow is private, and naming it for a null reference would put its name in the exception. So only accesses
//! to the class's own statics and to `this` name it. The others go through a *link*, which the agent resolves.

use ducat_classfile::{Constant, Member, access, display};
use ducat_method::members::{Access, Accesses, Base, WriterIds, is_followed};
use ducat_method::{Class, Flow, Method};

use crate::probes::edit::{ClassEdit, MethodEdit};
use crate::probes::sites::BITS_IN_SITE;
use crate::project::{FieldStatus, ProjectClasses};
use crate::{FieldShadow, Result, Role, SHADOW_SUFFIX};

/// The number of the writer that stands for a field's default value.
pub(super) const DEFAULT_VALUE: i8 = 1;
/// The sites that the 256 values of a shadow take.
const FULL_WIDTH: u16 = 256 / BITS_IN_SITE;
/// Older class files cannot push a class.
const JAVA_5: u16 = 49;

pub(super) struct Fields<'f> {
    class: &'f Class<'f>,
    project: &'f ProjectClasses<'f>,
    role: Role,
    /// In the order of the class file, as in [`FieldTable::shadows`](crate::FieldTable::shadows).
    pub own: Vec<OwnField<'f>>,
}

/// A field that the class declares and that has a shadow.
pub(super) struct OwnField<'f> {
    /// In the class file.
    pub position: usize,
    pub declaration: &'f Member<'f>,
    /// The constant that names the shadow.
    pub constant: u16,
    pub shadow: FieldShadow,
}

impl<'f> Fields<'f> {
    pub fn without_shadows(class: &'f Class<'f>, project: &'f ProjectClasses<'f>, role: Role) -> Self {
        Self { class, project, role, own: Vec::new() }
    }

    /// Gives each followed field a shadow, and numbers its writers in `methods`, which come with their positions.
    pub fn add_shadows(
        &mut self,
        methods: &[(usize, &Flow, &Accesses)],
        ids: WriterIds,
        edit: &mut ClassEdit,
    ) -> Result<()> {
        let class = self.class;
        let mut writers: Vec<_> = (0..class.file.fields.len())
            .map(|field| vec![ids.default_value(field), ids.reflection(field), ids.unmeasured_write(field)])
            .collect();
        for &(method, flow, accesses) in methods {
            for access in accesses.list.iter().filter(|access| access.writes && access.is_shown) {
                if let Some(field) = access.field.position_in(class) {
                    writers[field].push(ids.instruction(method, flow.method.offset(access.at)));
                }
            }
        }
        let has_nestmates = may_have_nestmates(class);
        for (position, (field, mut writers)) in class.file.fields.iter().zip(writers).enumerate() {
            if !is_followed(class, field) {
                continue;
            }
            let flags =
                access::PRIVATE | access::TRANSIENT | access::SYNTHETIC | (field.access & access::STATIC);
            let name = [field.name, SHADOW_SUFFIX.as_bytes()].concat();
            let constant = edit.editor.add_byte_field(flags, &name, DEFAULT_VALUE)?;
            writers.truncate(u8::MAX.into());
            let has_no_other_writers =
                field.is(access::FINAL) || (field.is(access::PRIVATE) && !has_nestmates);
            let width =
                if has_no_other_writers { writers.len() as u16 / BITS_IN_SITE + 1 } else { FULL_WIDTH };
            let shadow = FieldShadow { field_name: display(field.name).into(), writers, width };
            edit.fields.shadows.push(shadow.clone());
            self.own.push(OwnField { position, declaration: field, constant, shadow });
        }
        Ok(())
    }

    /// An index into [`Self::own`].
    fn own_index(&self, access: &Access) -> Option<usize> {
        let position = access.field.position_in(self.class)?;
        self.own.binary_search_by_key(&position, |own| own.position).ok()
    }

    fn status_of(&self, access: &Access) -> FieldStatus {
        if let Some(own) = self.own_index(access) {
            return FieldStatus::Followed { is_volatile: self.own[own].declaration.is(access::VOLATILE) };
        }
        let is_declared_here = access.field.position_in(self.class).is_some();
        let cannot_link = access.field.is_static && self.class.file.major_version < JAVA_5;
        if is_declared_here || cannot_link {
            return FieldStatus::Unfollowed;
        }
        self.project.status_of(&access.field, self.role)
    }

    /// Whether the field of an access may have a shadow.
    pub fn follows(&self, access: &Access) -> bool {
        self.status_of(access) != FieldStatus::Unfollowed
    }

    /// Whether no other thread may set the field meanwhile, and all the code for the access stands before it.
    pub fn is_steady(&self, access: &Access) -> bool {
        self.status_of(access) != FieldStatus::Followed { is_volatile: true }
            && (!access.field.is_static || self.own_index(access).is_some())
    }

    /// How many sites a read of the field takes.
    pub fn width_of(&self, access: &Access) -> u16 {
        self.own_index(access).map_or(FULL_WIDTH, |own| self.own[own].shadow.width)
    }

    /// The index in [`Self::own`] of the shadow that an access can name. A constructor's write must, since it may not
    /// be able to pass `this` on yet.
    pub fn nameable_shadow(&self, method: &Method, access: &Access) -> Option<usize> {
        let is_on_this = access.base == Base::This && !method.member.is(access::STATIC);
        let initialises = access.writes && method.member.name == b"<init>";
        if access.field.is_static || is_on_this || initialises { self.own_index(access) } else { None }
    }
}

/// The constant of a class that has a static field, or inherits it, and that the method is sure to have access to.
pub(super) fn holder_of_static(method: &Method, access: &Access, edit: &mut MethodEdit) -> Result<u16> {
    let holder = match method.member_at(access.at) {
        Some(member) if !member.name.starts_with(b"ajc$") => member.owner,
        _ => access.field.owner.as_bytes(),
    };
    Ok(edit.constants().class_ref(holder)?)
}

/// Whether other classes may write its private fields.
fn may_have_nestmates(class: &Class) -> bool {
    let file = &class.file;
    let prefix = [class.file.name.as_bytes(), b"$"].concat();
    let mut classes = file.pool.iter().filter(|(_, constant)| matches!(constant, Constant::Class(_)));
    file.name.contains(&b'$')
        || file.methods.iter().any(|method| method.name.starts_with(b"ajc$"))
        || classes.any(|(index, _)| file.pool.class_name(index).is_ok_and(|name| name.starts_with(&prefix)))
}

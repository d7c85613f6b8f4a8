//! In class scope, keeps the tag of a field's value beside the field.
//!
//! Only the class's own code on `this` stores a tag. It also notes the number that its write has put into class scope's
//! shadow. Every other write leaves another number there, which is how a read knows that the tag is out of date.

use std::collections::{BTreeMap, BTreeSet};

use ducat_classfile::opcode::{GETFIELD, GETSTATIC, PUTFIELD, PUTSTATIC};
use ducat_classfile::{ClassFile, Place, Snippet, access};
use ducat_method::values::{SinkKind, SourceKind};

use super::runtime::{CALL, Writer};
use super::tags::TagLocals;
use crate::constructors::Initialisation;
use crate::probes::edit::{ClassEdit, MethodEdit};
use crate::scopes::class::ClassScope;
use crate::{Result, SHADOW_SUFFIX};

/// By position in the class file.
pub(super) struct TaggedFields(BTreeMap<u16, Shadows>);

/// The constants that name the shadows of one field.
#[derive(Clone, Copy)]
struct Shadows {
    is_static: bool,
    tag: u16,
    writer_of_tag: u16,
    /// That of class scope.
    last_writer: u16,
}

impl Shadows {
    /// Pushes the object, if there is one.
    fn push_owner(self, code: &mut Snippet) {
        if !self.is_static {
            code.load_object(0);
        }
    }

    fn get(self, shadow: u16, code: &mut Snippet) {
        self.push_owner(code);
        code.field(if self.is_static { GETSTATIC } else { GETFIELD }, shadow);
    }

    fn put(self, shadow: u16, code: &mut Snippet) {
        code.field(if self.is_static { PUTSTATIC } else { PUTFIELD }, shadow);
    }
}

impl TaggedFields {
    /// Adds the shadows for those of the `carriers` that read a field.
    pub fn add_shadows(
        class: &ClassFile,
        carriers: impl Iterator<Item = SourceKind>,
        class_scope: Option<&ClassScope>,
        edit: &mut ClassEdit,
    ) -> Result<Self> {
        let read: BTreeSet<u16> = carriers
            .filter_map(|kind| if let SourceKind::Field(field) = kind { Some(field) } else { None })
            .collect();
        let mut fields = BTreeMap::new();
        for position in read {
            let Some(last_writer) = class_scope.and_then(|scope| scope.shadow_of(position.into())) else {
                continue;
            };
            let field = &class.fields[usize::from(position)];
            let flags =
                access::PRIVATE | access::TRANSIENT | access::SYNTHETIC | (field.access & access::STATIC);
            let name = |infix: &[u8]| [field.name, infix, SHADOW_SUFFIX.as_bytes()].concat();
            // `DucatShadows` knows the first name, and takes a last shadow that is an `int` for context scope's.
            let tag = edit.editor.add_int_field(flags, &name(b"$tag"))?;
            let writer_of_tag = edit.editor.add_byte_field(flags, &name(b"$tagWriter"), 0)?;
            fields.insert(
                position,
                Shadows { is_static: field.is(access::STATIC), tag, writer_of_tag, last_writer },
            );
        }
        Ok(Self(fields))
    }

    /// It must follow the code of class scope, which sets its shadow.
    pub fn hand_over(&self, locals: &TagLocals, edit: &mut MethodEdit) -> Result<()> {
        let method = &locals.method.flow.method;
        let initialisation = Initialisation::of(&method.class.file, method.member, &method.code);
        let keeps_this =
            !method.instructions().iter().any(|other| other.is_store() && other.slot() == Some(0));
        let shadows_at = |field: u16, at| {
            let has_this = keeps_this && !initialisation.may_be_pending_at(at);
            self.0.get(&field).copied().filter(|shadows| shadows.is_static || has_this)
        };
        for sink in locals.method.handovers() {
            let SinkKind::Field(field) = sink.kind else { continue };
            let Some(shadows) = shadows_at(field, sink.at) else { continue };
            let mut code = Writer::at(Place::FallThrough(sink.at), edit);
            shadows.push_owner(&mut code.code);
            locals.push_at(sink, &mut code)?;
            shadows.put(shadows.tag, &mut code.code);
            shadows.push_owner(&mut code.code);
            shadows.get(shadows.last_writer, &mut code.code);
            shadows.put(shadows.writer_of_tag, &mut code.code);
        }
        for (index, source) in locals.method.carriers() {
            let (SourceKind::Field(field), Some(at)) = (source.kind, source.start.label()) else { continue };
            let (Some(shadows), Some(local)) = (shadows_at(field, at), locals.of_carrier(index)) else {
                continue;
            };
            // A lazy entity loads its state as the field is read.
            let mut code = Writer::at(Place::FallThrough(at), edit);
            for shadow in [shadows.tag, shadows.writer_of_tag, shadows.last_writer] {
                shadows.get(shadow, &mut code.code);
            }
            code.call(CALL, "kept", "(III)I")?.code.store(local);
        }
        Ok(())
    }
}

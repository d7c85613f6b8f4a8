//! Names the definitions and variables of class scope.

use ducat_data::WriterId;
use ducat_method::frameworks::Filling;
use ducat_method::members::outline::Target;
use ducat_program::units::{MemberId, Writer};

use super::Predictions;
use crate::{DefinitionSite, SiteKey};

impl Predictions<'_> {
    pub(super) fn site_of(&self, writer: Writer, id: WriterId) -> DefinitionSite {
        let (Writer::Default(member) | Writer::Framework(member) | Writer::Write(member)) = writer;
        let class = member.class;
        let outline = &self.program.classes[class];
        let outlined = &self.classes[class];
        let (method, name_if_absent, field, variable) = match writer {
            Writer::Default(field) | Writer::Framework(field) => {
                let is_static = self.program.field(field).is_static;
                let name = if is_static { "<clinit>" } else { "<init>" };
                let variable = self.qualified(field, if is_static { None } else { Some("this") });
                (outline.methods.iter().position(|method| method.name == name), name, Some(field), variable)
            }
            Writer::Write(write) => {
                let write = &outline.writes[write.index];
                let field = self.program.field_of(class, &write.target);
                (Some(write.method), "", field, self.variable(class, &write.target))
            }
        };
        let (method_name, descriptor, line) =
            method.map_or((name_if_absent.into(), "()V".into(), 0), |index| {
                let body = &outline.methods[index];
                body.shown.clone().unwrap_or_else(|| (body.name.clone(), body.descriptor.clone(), 0))
            });
        DefinitionSite {
            key: SiteKey::Writer(id),
            class: outlined.file.name.clone(),
            class_id: outlined.id,
            source: outlined.source.clone(),
            method,
            method_name,
            descriptor,
            line,
            variable,
            field: field.map(|field| self.full_name(field)),
            is_default: matches!(writer, Writer::Default(_)),
            maker: None,
            framework: match writer {
                Writer::Framework(field) => self.program.field(field).filling.and_then(Filling::definer),
                _ => None,
            },
        }
    }

    /// A field with its package and class, as in `shop.Cart.total`.
    pub(super) fn full_name(&self, field: MemberId) -> String {
        self.qualified(field, Some(&self.classes[field.class].file.name))
    }

    /// What one of a class's reads or writes calls its variable.
    pub(super) fn variable(&self, class: usize, target: &Target) -> String {
        match (target, self.program.field_of(class, target)) {
            (Target::Local(name), _) => name.clone(),
            (Target::Field(_, qualifier), Some(field)) => self.qualified(field, qualifier.as_deref()),
            (&Target::Field(reference, _), None) => {
                self.program.classes[class].references[reference].name.clone()
            }
        }
    }

    fn qualified(&self, field: MemberId, qualifier: Option<&str>) -> String {
        let name = self.program.field(field).source_name.as_deref().unwrap_or_default();
        format!("{}.{name}", qualifier.unwrap_or(&self.program.classes[field.class].simple_name))
    }
}

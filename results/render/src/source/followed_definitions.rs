//! Finds the token of a definition that class or flow scope follows, which need not be in the method of its use.

use ducat_coverage::{ClassReport, DefinitionSite};
use ducat_data::ExecutionData;
use ducat_method::items::{Definition, DefinitionKind, Position};

use super::mentions::Access;
use super::{Anchors, SourceText};
use crate::witness::flow_of;

impl SourceText {
    /// `class` is that of the definition, if the report has it. A default value stands at the field's declaration.
    pub fn followed_definition(
        &self,
        data: &ExecutionData,
        class: Option<&ClassReport>,
        written: &DefinitionSite,
        at: Option<Position>,
    ) -> Option<usize> {
        if written.is_at_declaration() {
            return self
                .field(written.class.rsplit(['.', '$']).next()?, written.variable.rsplit('.').next()?);
        }
        if let (Some(maker), Some(at)) = (&written.maker, at)
            && let Some(token) = maker.text().and_then(|text| self.expression(text, at.line))
        {
            return Some(token);
        }
        let member = class.and_then(|class| {
            Some((class, class.methods.iter().find(|method| Some(method.index) == written.method)?))
        });
        let Some((class, method)) = member else {
            return self.access(&written.variable, at?.line.into(), Access::Write, 0);
        };
        let parsed = class.parse(data.bytes_of(class.id))?;
        let definition = Definition {
            variable: written.variable.clone(),
            at,
            kind: DefinitionKind::Other,
            method: method.index,
        };
        Anchors::new(self, &flow_of(&parsed, method)?, class, method).definition(&definition)
    }
}

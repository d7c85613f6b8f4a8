//! Finds the token of a definition that class scope follows, which need not be in the method of its use.

use ducat_collector::Coverage;
use ducat_coverage::{ClassReport, Origin};
use ducat_method::requirements::{Definition, DefinitionKind, Position};

use super::mentions::Access;
use super::{Anchors, Source};
use crate::paths;

impl Source {
    /// `class` is that of the definition, if the report has it. A default value stands at the field's declaration.
    pub fn origin(
        &self,
        coverage: &Coverage,
        class: Option<&ClassReport>,
        origin: &Origin,
        at: Option<Position>,
    ) -> Option<usize> {
        if origin.is_default {
            return self.field(origin.class.rsplit(['.', '$']).next()?, origin.variable.rsplit('.').next()?);
        }
        let member = class.and_then(|class| {
            Some((class, class.methods.iter().find(|it| Some(it.index) == origin.method)?))
        });
        let Some((class, method)) = member else {
            return self.access(&origin.variable, at?.line.into(), Access::Write, 0);
        };
        let parsed = class.parse(crate::bytes_of(coverage, class))?;
        let definition = Definition {
            variable: origin.variable.clone(),
            at,
            kind: DefinitionKind::Other,
            method: method.index,
        };
        Anchors::new(self, &paths::flow_of(&parsed, method)?, class, method).definition(&definition)
    }
}

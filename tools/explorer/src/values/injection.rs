//! Fills the fields that a framework such as Spring would.

use crate::expression::Expression;
use crate::types::{OperationId, OperationKind, TypeId};
use crate::{Explorer, Result};

impl Explorer {
    /// A call that makes an object, with a value for each of its injected fields that can have one.
    pub(crate) fn with_injections(&mut self, mut creation: Expression) -> Result<Expression> {
        let Some(id) = creation.operation().filter(|_| self.sample_cache.fills_fields) else {
            return Ok(creation);
        };
        if self.types()[id].kind == OperationKind::Constructor {
            for field in self.injections_of(self.types()[id].owner)? {
                if let Some(value) = self.value_to_inject(field)? {
                    creation = Expression::Call(field, vec![creation, value]);
                }
            }
        }
        Ok(creation)
    }

    /// Names the injected fields of the subject that stay null, and says how to fill the first.
    pub(crate) fn warning_of_injection(&mut self) -> Result<Option<String>> {
        let mut unfilled = Vec::new();
        for field in self.injections_of(self.class)? {
            if self.value_to_inject(field)?.is_none() {
                unfilled.push(self.types()[field].clone());
            }
        }
        let names = Vec::from_iter(unfilled.iter().map(|field| field.name.as_str()));
        Ok(ducat_text::first_of(&names).map(|names| {
            let class = self.types().name(unfilled[0].operands[1].class).replace('$', ".");
            format!(
                "the injected field {names} stays null. Add Mockito to the tests' libraries, or supply a value: --values '{class}=...'"
            )
        }))
    }

    fn injections_of(&mut self, class: TypeId) -> Result<Vec<OperationId>> {
        let mut operations = self.describe(class)?.operations.clone();
        operations.retain(|&id| self.types()[id].kind == OperationKind::Injection);
        Ok(operations)
    }

    /// A mock if there can be one. A library's class is never made in earnest, since it may be a client of a server.
    fn value_to_inject(&mut self, field: OperationId) -> Result<Option<Expression>> {
        let wanted = self.types()[field].operands[1].clone();
        let is_given = self.given_values(wanted.class).is_some();
        if !is_given && let Some(mock) = self.answering_mock(wanted.class)? {
            return Ok(Some(mock));
        }
        if is_given || self.is_of_project(wanted.class) || self.describe(wanted.class)?.is_jdk {
            return Ok(self.samples(&wanted)?.all.first().cloned());
        }
        Ok(None)
    }
}

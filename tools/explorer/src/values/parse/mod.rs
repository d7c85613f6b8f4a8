//! Reads values that are written as Java: literals, arrays, casts, constants, `new` and calls.
//!
//! Such texts come from the user, from the table of the JDK's samples, and from the agent, which writes down the
//! arguments of tests and the results of calls.

mod classes;
mod overloads;
mod parser;
mod tokens;

pub(super) use parser::Binding;
pub use tokens::split_list;

use crate::expression::Expression;
use crate::types::{Primitive, TypeId};
use crate::{Explorer, Result};
use parser::{ClassLookup, Parsed, parse};

impl Explorer {
    /// Reads a value that ducat itself has written down.
    pub(crate) fn parse(&mut self, text: &str, wanted: TypeId) -> Result<Parsed> {
        self.parse_with(text, wanted, &[])
    }

    /// Reads a value that ducat itself has written down, and that may use these names.
    pub(super) fn parse_with(&mut self, text: &str, wanted: TypeId, bindings: &[Binding]) -> Result<Parsed> {
        parse(self, text, wanted, bindings, ClassLookup::QualifiedOrJdk)
    }

    /// Reads a value as a user types it: text needs no quotes, a constant of the type no class, and an array no `new`.
    pub(super) fn parse_given(&mut self, text: &str, wanted: TypeId) -> Result<Parsed> {
        if wanted == TypeId::STRING && !text.starts_with('"') && text != "null" {
            return Ok(Ok(Expression::Text(text.into())));
        }
        if let [letter] = Vec::from_iter(text.encode_utf16())[..]
            && wanted.unboxed() == Some(Primitive::Char)
        {
            return Ok(Ok(Expression::whole(Primitive::Char, letter.into())));
        }
        let name = self.types().name(wanted.boxed()).to_owned();
        let java = if text.starts_with('{') {
            format!("new {} {text}", self.types().name(wanted))
        } else {
            text.into()
        };
        let as_written = parse(self, &java, wanted, &[], ClassLookup::ProjectFirst)?;
        if as_written.is_ok() || text.contains(['(', '"']) {
            return Ok(as_written);
        }
        self.describe(TypeId::STRING)?;
        if let Ok(constant) = parse(self, &format!("{name}.{text}"), wanted, &[], ClassLookup::ProjectFirst)?
        {
            return Ok(Ok(constant));
        }
        if self.types().fits(TypeId::STRING, wanted) {
            return Ok(Ok(Expression::Text(text.into())));
        }
        Ok(as_written)
    }
}

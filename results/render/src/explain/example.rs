//! Shows the calls with which `ducat generate` has covered a missed pair.

use std::io::{self, Write};

use ducat_coverage::RequirementId;
use ducat_text::printable;
use serde::Serialize;

use super::{Explanation, Layout};

#[derive(Clone, Serialize)]
pub struct Example {
    /// In Java.
    pub statements: Vec<String>,
    /// The `Error` or the accidental exception in which the last of them ends, if it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
}

impl Explanation<'_> {
    pub fn add_examples(&mut self, example_of: impl Fn(RequirementId) -> Option<Example>) {
        let Layout::Methods(explained) = &mut self.0 else { return };
        for explained in explained.methods.iter_mut().flat_map(|method| &mut method.requirements) {
            if explained.requirement.is_missed() {
                explained.example = example_of(explained.requirement.id);
            }
        }
    }
}

pub(super) fn write_text(example: Option<&Example>, out: &mut impl Write) -> io::Result<()> {
    let Some(example) = example else { return Ok(()) };
    let ending =
        example.failure.as_ref().map_or(String::new(), |class| format!(", which throw {}", printable(class)));
    writeln!(out, "It is known to be possible. `ducat generate` has covered it with these calls{ending}:")?;
    example.statements.iter().try_for_each(|statement| writeln!(out, "    {}", printable(statement)))
}

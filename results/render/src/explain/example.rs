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
    /// Whether the last of them throws a `NullPointerException` or an index error.
    pub ends_in_suspected_fault: bool,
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
    let ending = if example.ends_in_suspected_fault { ", which end in a suspected fault" } else { "" };
    writeln!(out, "It is known to be possible. `ducat generate` has covered it with these calls{ending}:")?;
    example.statements.iter().try_for_each(|statement| writeln!(out, "    {}", printable(statement)))
}

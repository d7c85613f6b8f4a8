//! The list of gaps for an issue or a prompt. The user's text stands only in code spans and blocks.

use std::io::{self, Write};

use ducat_coverage::wording::place;

use super::{GapList, numbered};
use crate::exports::markdown::code;

impl GapList<'_> {
    pub fn write_markdown(&self, out: &mut impl Write) -> io::Result<()> {
        match &self.report.diff {
            Some(diff) => writeln!(out, "### Gaps in the code changed since {}", code(&diff.revision))?,
            None if let Some(comparison) = &self.report.comparison => {
                writeln!(out, "### Gaps that the baseline {} lacks", code(&comparison.name))?
            }
            None => writeln!(out, "### Gaps most worth a test")?,
        }
        for (number, (gap, advice)) in (1..).zip(self.entries()) {
            writeln!(out, "\n#### {number}. {}\n", advice.message.quoted(code))?;
            let place = code(&place(gap.class, gap.method, gap.line()));
            writeln!(out, "{} in {place}, id `{}`", code(&gap.signature()), gap.lead.id)?;
            for (file, lines) in &advice.source {
                if file != gap.class.path() {
                    writeln!(out, "\nIn {}:", code(file))?;
                }
                // Each row starts with its number, so none can close the block.
                writeln!(out, "\n```text\n{}\n```", numbered(lines).join("\n"))?;
            }
            writeln!(out, "\n- Why: {}", gap.reason())?;
            if let Some(calls) = &advice.calls {
                writeln!(out, "- Calls: {}", code(calls))?;
            }
            if !advice.nearest_tests.is_empty() {
                let names = Vec::from_iter(advice.nearest_tests.iter().map(|test| code(&test.name)));
                writeln!(out, "- Nearest tests: {}", names.join(", "))?;
            }
            if !advice.steps.is_empty() {
                writeln!(out, "- Steps:")?;
            }
            for step in &advice.steps {
                writeln!(out, "  1. {}", code(&step.sentence))?;
            }
        }
        self.closing().iter().try_for_each(|sentence| writeln!(out, "\n{sentence}"))
    }
}

//! The list of gaps for a terminal.

use std::io::{self, Write};

use ducat_coverage::wording::place;
use ducat_text::{Palette, printable};

use super::{GapList, numbered};

const INDENT: &str = "    ";

impl GapList<'_> {
    pub fn write_text(&self, palette: Palette, out: &mut impl Write) -> io::Result<()> {
        if let Some(diff) = &self.report.diff {
            writeln!(out, "{}\n", printable(&diff.to_string()))?;
        }
        if let Some(comparison) = &self.report.comparison {
            writeln!(out, "Only what the baseline {} lacks\n", printable(&comparison.name))?;
        }
        for (number, (gap, advice)) in (1..).zip(self.entries()) {
            let title = format!("{:<4}{}", format!("{number}. "), printable(advice.message.as_str()));
            writeln!(out, "{}", palette.strong(&title))?;
            let heading = format!("{}  {}", place(gap.class, gap.method, gap.line()), gap.signature());
            writeln!(out, "{INDENT}{}  [{}]", printable(&heading), gap.lead.id)?;
            for (file, lines) in &advice.source {
                if file != gap.class.path() {
                    writeln!(out, "{INDENT}{}", printable(file))?;
                }
                for row in numbered(lines) {
                    writeln!(out, "{INDENT}  {row}")?;
                }
            }
            let mut field = |name: &str, text: &str| writeln!(out, "{INDENT}{name}: {}", printable(text));
            field("Why", &gap.reason())?;
            if let Some(calls) = &advice.calls {
                field("Calls", calls)?;
            }
            if !advice.steps.is_empty() {
                field("Steps", &Vec::from_iter(advice.steps.iter().map(|step| &*step.sentence)).join("; "))?;
            }
            if !advice.nearest_tests.is_empty() {
                field(
                    "Nearest tests",
                    &Vec::from_iter(advice.nearest_tests.iter().map(|test| &*test.name)).join(", "),
                )?;
            }
            writeln!(out)?;
        }
        self.closing().iter().try_for_each(|sentence| writeln!(out, "{sentence}"))
    }
}

//! `ducat suspects`: ranks pairs by how they go with the failing tests.

use anyhow::{Result, ensure};
use ducat_coverage::Suspects;

use super::build_report;
use crate::arguments::Format;
use crate::settings::Settings;
use crate::{stored, terminal};

const SHOWN: usize = 20;

pub fn suspects(settings: &Settings) -> Result<()> {
    let coverage = stored::load(settings)?;
    ensure!(
        !coverage.tests.list.is_empty(),
        "the data does not tell tests apart. Measure again, as in: ducat run --per-test -- mvn test"
    );
    let selection = settings.selection();
    let report = build_report(settings, &coverage, &|class| selection.has(class));
    let suspects = Suspects::of(&report);
    terminal::write_result(settings.output.as_deref(), |out| match settings.format {
        Format::Json => suspects.write_json(&report, out),
        _ => suspects.write_text(if settings.all { usize::MAX } else { SHOWN }, out),
    })
}

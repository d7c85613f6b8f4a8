//! `ducat suspects`: ranks requirements by how they go with the failing tests.

use anyhow::{Result, ensure};
use ducat_coverage::Suspects;
use ducat_render::{json, text};

use crate::arguments::Format;
use crate::reporter::{Purpose, Reporter};
use crate::settings::Destination;

pub fn suspects(reporter: Reporter, to: &Destination) -> Result<()> {
    let run = reporter.load(&[])?;
    ensure!(
        !run.tests.list.is_empty(),
        "the data does not tell tests apart. Measure again, as in: ducat run --per-test -- mvn test"
    );
    let report = reporter.of_selected(&run, Purpose::Suspects)?;
    let suspects = Suspects::of(&report);
    to.write(|out| match to.format {
        Format::Json => json::write_suspects(&report, &suspects, out),
        _ => text::write_suspects(&report, &suspects, reporter.settings.layout(), out),
    })
}

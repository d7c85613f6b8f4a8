//! `ducat pairs`: the requirements alone.

use std::path::PathBuf;

use anyhow::Result;
use ducat_render::{json, text};
use ducat_run::stored;

use crate::arguments::Format;
use crate::reporter::{Purpose, Reporter};
use crate::settings::Destination;

pub fn pairs(reporter: Reporter, paths: &[PathBuf], to: &Destination) -> Result<()> {
    let data = stored::without_run(reporter.workspace(), paths, reporter.settings.scope)?;
    let mut report = reporter.of_selected(&data, Purpose::WithoutRun)?;
    report.group_gaps(&data, |_, _| to.format == Format::Json);
    to.write(|out| match to.format {
        Format::Json => json::write_report(&report, json::Form::Full, out),
        _ => text::write_requirements(&report, out),
    })
}

//! `ducat explain`, `ducat graph` and the HTML report.

use anyhow::{Result, bail};
use ducat_collector::Coverage;
use ducat_report::Report;

use crate::settings::Settings;

pub fn explain(_: &Settings, _place: &str) -> Result<()> {
    bail!("explain is not built yet")
}

pub fn graph(_: &Settings, _method: &str) -> Result<()> {
    bail!("graph is not built yet")
}

pub fn write_site(settings: &Settings, _: &Coverage, _: &Report) -> Result<()> {
    bail!("{} is not built yet", if settings.open { "--open" } else { "the HTML report" })
}

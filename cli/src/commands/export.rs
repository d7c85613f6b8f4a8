//! `ducat report` in the formats that CI tools read.

use anyhow::{Result, bail};
use ducat_collector::Coverage;
use ducat_report::Report;

use crate::settings::Settings;

pub fn write(_: &Settings, _: &Coverage, _: &Report) -> Result<()> {
    bail!("this format is not built yet")
}

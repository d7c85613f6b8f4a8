//! `ducat agent`: prints the option for a JVM that ducat does not start.

use std::io::Write;

use anyhow::Result;
use ducat_coverage::SCHEMA;
use ducat_run::record::{Recording, start_agent};
use ducat_run::{Embedded, Workspace};
use serde_json::json;

use crate::arguments::Format;
use crate::settings::Destination;
use crate::terminal;

pub fn agent(
    workspace: &Workspace,
    recording: &Recording,
    to: &Destination,
    embedded: Embedded,
) -> Result<()> {
    let option = terminal::relay(|messages| start_agent(workspace, recording, embedded, messages))?;
    to.write(|out| match to.format {
        Format::Json => writeln!(out, "{}", json!({"schema": SCHEMA, "option": option})),
        _ => writeln!(out, "{option}"),
    })
}

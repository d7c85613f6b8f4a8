//! `ducat instrument`: adds probes ahead of time.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use ducat_coverage::SCHEMA;
use ducat_data::ScopeSet;
use ducat_run::Workspace;
use ducat_run::instrument::{self, Request, Summary};
use serde_json::json;

use crate::arguments::Format;
use crate::progress::Progress;
use crate::settings::Destination;
use crate::terminal;

pub fn instrument(
    workspace: &Workspace,
    paths: &[PathBuf],
    scopes: ScopeSet,
    to: &Destination,
) -> Result<()> {
    let output = to.output.as_ref().context("name a folder for the result with --output DIR")?;
    let Summary { classes_read, classes_changed, warnings } = terminal::relay(|messages| {
        let progress = Progress::new("Instrumenting classes", None);
        instrument::instrument(
            workspace,
            &Request { paths, output, scopes, on_class: &|| progress.step() },
            messages,
        )
    })?;
    terminal::warn_of_all(&warnings);
    terminal::write_result(None, |out| match to.format {
        Format::Json => {
            let summary = json!({
                "schema": SCHEMA, "classes": classes_read, "instrumented": classes_changed, "warnings": warnings,
            });
            writeln!(out, "{summary}")
        }
        _ => writeln!(out, "Instrumented {classes_changed} of {classes_read} classes."),
    })
}

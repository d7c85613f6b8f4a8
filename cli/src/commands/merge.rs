//! `ducat merge`: adds the data of other runs to the data here.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use ducat_coverage::{SCHEMA, wording};
use ducat_data::{Note, Scope};
use ducat_run::merge::{self, Merged};
use ducat_text::{plural, printable};
use serde_json::json;

use crate::arguments::Format;
use crate::progress::Progress;
use crate::reporter::{Purpose, Reporter, Request};
use crate::settings::Destination;

pub fn merge(reporter: Reporter, shards: &[PathBuf], to: &Destination) -> Result<()> {
    let workspace = reporter.workspace();
    let progress = Progress::new("Merging runs", Some(shards.len()));
    let Merged { data, had_data } = merge::merge(workspace, shards, || progress.step())?;
    drop(progress);

    let report = reporter
        .build(&data, Request { scope: Scope::Method, shows: &|_| true, purpose: Purpose::StoredRun })?;
    to.write(|out| match to.format {
        Format::Json => {
            let differing = data.notes.iter().filter_map(|note| match note {
                Note::Differs { class } => Some(class),
                _ => None,
            });
            let summary = json!({
                "schema": SCHEMA, "runs": shards.len(), "complete": report.complete, "totals": report.totals,
                "differing": differing.collect::<Vec<_>>(), "warnings": report.warnings,
            });
            writeln!(out, "{summary}")
        }
        _ => {
            let with = if had_data { "with the data in" } else { "into" };
            let folder = printable(&data.project.describe(&workspace.data));
            let [figures, _] = wording::summary(&report);
            writeln!(out, "Merged {} {with} {folder}: {figures}", plural(shards.len(), "run"))
        }
    })
}

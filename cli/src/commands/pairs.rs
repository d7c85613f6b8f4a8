//! `ducat pairs`: the requirements alone.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use ducat_collector::{Coverage, Record, Scopes};
use ducat_instrumenter::Stage;
use ducat_report::{Scope, json, text};

use crate::arguments::Format;
use crate::reporting::fresh_report;
use crate::settings::Settings;
use crate::{effects, snapshot, terminal};

pub fn pairs(settings: &Settings, paths: &[PathBuf]) -> Result<()> {
    let project = settings.project_at(paths)?;
    let files = snapshot::read(&project)?;
    ensure!(
        !files.is_empty(),
        "found no class to analyse. Compile first, and name a folder of classes or a jar."
    );
    let mut coverage = Coverage::default();
    for file in files {
        if let Err(error) = ducat_classfile::ClassFile::parse(&file.bytes) {
            bail!("{} is not a readable class: {error}. Compile it again.", file.origin);
        }
        ensure!(
            Stage::of(&file.bytes) == Stage::Original,
            "{} has ducat's probes. Name its original.",
            file.origin
        );
        coverage.add(Record::Class(file));
    }
    coverage.add(Record::Scopes(Scopes {
        state: settings.scope == Scope::State,
        path: settings.scope == Scope::Path,
    }));
    if settings.scope == Scope::State {
        effects::add_changes(settings, &mut coverage, |_| effects::last_libraries(settings));
    }
    let (mut report, _) = fresh_report(settings, &coverage);
    report.group_gaps(&coverage, |_, _| settings.format == Format::Json);
    terminal::write_result(settings.output.as_deref(), |out| {
        if settings.format == Format::Json {
            json::write(&report, out)
        } else {
            text::write_pairs(&report, out)
        }
    })
}

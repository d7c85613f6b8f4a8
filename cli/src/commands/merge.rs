//! `ducat merge`: adds the data of other runs to the data here. It stores nothing unless all of them open.

use std::cell::LazyCell;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use ducat_collector::{Coverage, Note, Store};
use ducat_coverage::json::SCHEMA;
use ducat_coverage::text::{self};
use ducat_project::{Project, find_modules};
use ducat_text::{plural, printable};
use serde_json::json;

use super::build_report;
use crate::arguments::Format;
use crate::progress::Progress;
use crate::settings::{DEFAULT_DATA, Settings};
use crate::{stored, terminal};

pub fn merge(settings: &Settings, shards: &[PathBuf]) -> Result<()> {
    let mut merged = Coverage::default();
    merged.project = Project { folder: settings.folder.clone(), ..Project::default() };
    let modules = LazyCell::new(|| find_modules(&settings.folder));
    let progress = Progress::new("Merging runs", Some(shards.len()));
    for folder in shards {
        let mut shard = read_shard(folder)?;
        if let Some(module) = module_of(&shard, &merged.project, || &modules) {
            shard.move_into_module(&module);
        }
        merged.merge(&shard);
        progress.step();
    }
    drop(progress);

    let store = settings.store();
    let lock = store.lock()?;
    let own = stored::completed(store.load_locked(&lock)?)?;
    for own in own.iter() {
        merged.merge(own);
    }
    merged.drop_idle_builds();
    store.save(store.draft(&lock, &merged)?, &merged, Vec::new())?;

    let report = build_report(settings, &merged, &|_| true);
    let differing = merged.notes.iter().filter_map(|note| match note {
        Note::Differs { class } => Some(class),
        _ => None,
    });
    terminal::write_result(None, |out| {
        if settings.format == Format::Json {
            let summary = json!({
                "schema": SCHEMA, "runs": shards.len(), "complete": report.complete, "totals": report.totals,
                "differing": differing.collect::<Vec<_>>(), "warnings": report.warnings,
            });
            writeln!(out, "{summary}")
        } else {
            let with = if own.is_some() { "with the data in" } else { "into" };
            let data = printable(&merged.project.describe(&settings.data));
            let [figures, _] = text::summary(&report);
            writeln!(out, "Merged {} {with} {data}: {figures}", plural(shards.len(), "run"))
        }
    })
}

fn read_shard(folder: &Path) -> Result<Coverage> {
    let shown = folder.display();
    ensure!(folder.exists(), "{shown} does not exist. Name the data folder of a run.");
    ensure!(folder.is_dir(), "{shown} is a file. Name the data folder of a run, unpacked.");
    for data in [folder.into(), folder.join(DEFAULT_DATA)] {
        if let Some(shard) = stored::completed(Store::at(data).load()?)? {
            ensure!(
                !shard.classes.is_empty(),
                "the data in {shown} is damaged. Copy it or measure it again."
            );
            return Ok(shard);
        }
    }
    bail!(
        "there is no coverage data in {shown}. Name the data folder of a run. An upload may have left out the hidden {DEFAULT_DATA}."
    )
}

/// The module of this build in whose folder a shard was recorded, on any machine, if it was not at the top.
fn module_of<'m>(
    shard: &Coverage,
    project: &Project,
    modules: impl FnOnce() -> &'m Vec<PathBuf>,
) -> Option<String> {
    const BUILD_FILES: [&str; 4] = ["pom.xml", "settings.gradle", "settings.gradle.kts", "build.sbt"];
    let has = |path: &str| project.folder.join(path).exists();
    let mut origins = shard.classes.values().filter_map(|class| Some(class.file.as_ref()?.origin.as_str()));
    // A checkout of the whole build may have a module's name, or lie inside this one.
    let is_whole = |origin| {
        let module = shard.project.module_of(origin);
        !ducat_project::is_outside(origin) && (has(origin) || (!module.is_empty() && has(module)))
    };
    if !BUILD_FILES.into_iter().any(has) || shard.project.folder == project.folder || origins.any(is_whole) {
        return None;
    }
    let recorded = shard.project.folder.to_string_lossy().replace('\\', "/");
    let names = modules().iter().map(|module| project.describe(module));
    names.filter(|name| !name.is_empty() && recorded.ends_with(&format!("/{name}"))).max_by_key(String::len)
}

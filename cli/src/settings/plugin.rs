//! The settings of a build's plugin, which are those of `run`, `report` and `check` together.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use ducat_project::build_tools::Route;
use ducat_run::Workspace;

use super::destination::Destination;
use super::file::SettingsFile;
use super::recording::RunSettings;
use super::results::{GateSettings, ResultSettings, usual_scopes};
use crate::arguments::{Format, PluginCall, Step};

/// All are resolved at each step, so that a mistake in them shows before the tests run.
pub struct PluginSettings {
    pub run: RunSettings,
    /// One for each format.
    pub reports: Vec<(ResultSettings, Destination)>,
    pub check: ResultSettings,
    pub gates: GateSettings,
}

impl PluginSettings {
    pub fn resolve(call: &PluginCall, file: &SettingsFile, workspace: &Workspace) -> Result<Self> {
        let check_flags = call.as_check();
        let gates = GateSettings::resolve(&check_flags, file);
        let mut check = ResultSettings::of_check(&check_flags, &gates, file)?;
        check.shared_baselines = Some(Arc::default());
        ensure!(
            check.baseline.is_some() || !(call.update_baseline || call.step == Step::Baseline),
            "there is no baseline to write. Set `baseline` to a file, such as ducat-baseline.txt."
        );
        let mut run = RunSettings::resolve(&call.as_run(), file, workspace);
        run.route = if call.child_jvms { Route::Environment } else { Route::Arguments };
        run.summary.ignore.clone_from(&check.ignore);
        run.summary.ignore_assert_failures = check.ignore_assert_failures;
        let mut reports = Vec::new();
        for &format in &call.formats {
            let usual = usual_scopes(format, check.baseline.is_some());
            let mut settings = ResultSettings::of_report(&call.as_report(usual), format, file)?;
            settings.shared_baselines.clone_from(&check.shared_baselines);
            let output = Some(Path::new(&call.reports).join(file_of(format)));
            reports.push((settings, Destination { format, output, ..Destination::default() }));
        }
        Ok(Self { run, reports, check, gates })
    }
}

fn file_of(format: Format) -> &'static str {
    match format {
        Format::Html => "html",
        Format::Json => "ducat.json",
        Format::Jacoco => "jacoco.xml",
        Format::Cobertura => "cobertura.xml",
        Format::Lcov => "lcov.info",
        Format::Sarif => "ducat.sarif",
        Format::Markdown => "ducat.md",
        _ => "ducat.txt",
    }
}

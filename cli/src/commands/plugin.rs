//! `ducat plugin`: one step of a run, for a build that starts the JVMs itself.

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result};
use ducat_run::Embedded;
use ducat_run::record::{BuildOutcome, BuildSteps, NothingMeasured};

use super::baseline::baseline;
use super::check::check;
use super::report::report;
use crate::arguments::{Format, PluginCall, Step};
use crate::reporter::Reporter;
use crate::settings::{Destination, PluginSettings, ProjectSettings};
use crate::summary::Summary;
use crate::terminal;

pub fn plugin(
    call: &PluginCall,
    project: &ProjectSettings,
    settings: &PluginSettings,
    embedded: Embedded,
) -> Result<ExitCode> {
    let is_gated = !settings.gates.min.is_empty() || settings.check.baseline.is_some();
    let has_gates = call.step == Step::Check || (call.step == Step::Finish && is_gated);
    match take_step(call, project, settings, embedded) {
        Err(error) if error.is::<NothingMeasured>() && call.tests_skipped => {
            terminal::say("no tests ran in this build, so there is no report and no gate is checked.");
        }
        Err(error) if error.is::<NothingMeasured>() && !has_gates && call.step != Step::Baseline => {
            terminal::warn(&error.to_string())
        }
        Ok(()) if has_gates => {
            return check(
                Reporter { project, settings: &settings.check },
                &settings.gates,
                &Destination::default(),
            );
        }
        result => result?,
    }
    Ok(ExitCode::SUCCESS)
}

fn take_step(
    call: &PluginCall,
    project: &ProjectSettings,
    settings: &PluginSettings,
    embedded: Embedded,
) -> Result<()> {
    let description =
        std::io::read_to_string(std::io::stdin()).context("cannot read the build's description")?;
    let steps = BuildSteps {
        workspace: &project.workspace,
        recording: &settings.run.recording,
        description: &description,
    };
    let conclusion = match call.step {
        Step::Start => {
            let options = steps.start(embedded)?;
            return terminal::write_result(None, |out| writeln!(out, "{}", options.join(" ")));
        }
        Step::Seal => return steps.seal(),
        // A build that fails never gets to finish.
        Step::Store => terminal::relay(|messages| steps.conclude(BuildOutcome::Failed, messages))?,
        Step::Finish => terminal::relay(|messages| steps.conclude(BuildOutcome::Finished, messages))?,
        Step::Report | Step::Check | Step::Baseline => {
            terminal::relay(|messages| steps.join(&call.part, messages))?
        }
    };
    let summary = Summary::save(conclusion, project, &settings.run)?;
    if call.step != Step::Check {
        summary.say_figures()?;
    }
    drop(summary);
    if call.step == Step::Baseline || (call.step == Step::Finish && call.update_baseline) {
        let reporter = Reporter { project, settings: &settings.check.of_whole_project() };
        baseline(reporter, settings.gates.allow_incomplete, settings.check.baseline.as_deref())?;
    }
    if matches!(call.step, Step::Finish | Step::Report) {
        write_reports(project, settings)?;
    }
    Ok(())
}

fn write_reports(project: &ProjectSettings, settings: &PluginSettings) -> Result<()> {
    if let Some(revision) = &settings.check.diff {
        terminal::say(&format!(
            "those figures are of the whole project. Reports and gates count the changes since {revision}."
        ));
    }
    for (settings, to) in &settings.reports {
        report(Reporter { project, settings }, &[], to)?;
        // The HTML report names its front page itself.
        if let Some(file) = &to.output
            && to.format != Format::Html
        {
            terminal::say(&format!("wrote {}", file.display()));
        }
    }
    Ok(())
}

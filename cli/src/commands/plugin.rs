//! `ducat plugin`: one step of a run, for a build that starts the JVMs itself.

use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use ducat_run::Embedded;
use ducat_run::record::{BuildOutcome, BuildSteps, NothingMeasured, Parts};
use ducat_text::printable;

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
    let description =
        std::io::read_to_string(std::io::stdin()).context("cannot read the build's description")?;
    let steps = BuildSteps {
        workspace: &project.workspace,
        recording: &settings.run.recording,
        description: &description,
    };
    let outcome = if call.failed { BuildOutcome::Failed } else { BuildOutcome::Passed };
    let store = |conclusion| Summary::save(conclusion, project, &settings.run)?.say_figures();
    match call.step {
        Step::HasSelection => answer(project.workspace.store().selection().is_some())?,
        Step::Start => answer(steps.start(settings.run.route, embedded)?.join(" "))?,
        Step::Seal => steps.seal()?,
        Step::Join => {
            let started = SystemTime::UNIX_EPOCH + Duration::from_millis(call.started);
            let parts = Parts { ran: &call.part, reused: &call.reused_part, started };
            match terminal::relay(|messages| steps.join(&parts, outcome, messages)) {
                Err(error) if error.is::<NothingMeasured>() => answer(printable(&error.to_string()))?,
                conclusion => store(conclusion?)?,
            }
        }
        Step::Report => write_reports(project, settings)?,
        Step::Baseline => write_baseline(project, settings)?,
        Step::Check => return check_gates(project, settings),
        Step::Store | Step::Finish => {
            let stored = terminal::relay(|messages| steps.conclude(outcome, messages)).and_then(store);
            return end_maven_build(stored, call, project, settings);
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// `stored` is what became of the build's run.
fn end_maven_build(
    stored: Result<()>,
    call: &PluginCall,
    project: &ProjectSettings,
    settings: &PluginSettings,
) -> Result<ExitCode> {
    let is_gated = !settings.gates.min.is_empty() || settings.check.baseline.is_some();
    let has_gates = call.step == Step::Finish && is_gated;
    match stored {
        Err(error) if error.is::<NothingMeasured>() && call.tests_skipped => {
            terminal::say("no tests ran in this build, so there is no report and no gate is checked.");
        }
        Err(error) if error.is::<NothingMeasured>() && !has_gates => terminal::warn(&error.to_string()),
        Ok(()) if call.step == Step::Finish => {
            if call.update_baseline {
                write_baseline(project, settings)?;
            }
            write_reports(project, settings)?;
            if has_gates {
                return check_gates(project, settings);
            }
        }
        stored => stored?,
    }
    Ok(ExitCode::SUCCESS)
}

/// The plugin reads this line, and shows all others.
fn answer(text: impl Display) -> Result<()> {
    terminal::write_result(None, |out| writeln!(out, "ducat-answer: {text}"))
}

fn check_gates(project: &ProjectSettings, settings: &PluginSettings) -> Result<ExitCode> {
    check(Reporter { project, settings: &settings.check }, &settings.gates, &Destination::default())
}

fn write_baseline(project: &ProjectSettings, settings: &PluginSettings) -> Result<()> {
    let reporter = Reporter { project, settings: &settings.check.of_whole_project() };
    baseline(reporter, settings.gates.allow_incomplete, settings.check.baseline.as_deref())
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

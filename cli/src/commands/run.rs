//! `ducat run`: runs a command with the agent in its JVMs, and stores what they covered.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use ducat_run::Embedded;
use ducat_run::record::{EndedRun, NothingMeasured, run_command};

use crate::settings::{ProjectSettings, RunSettings};
use crate::summary::Summary;
use crate::terminal;

pub fn run(
    project: &ProjectSettings,
    settings: &RunSettings,
    words: &[OsString],
    embedded: Embedded,
) -> Result<ExitCode> {
    let ended = run_command(&project.workspace, &settings.recording, words, settings.route, embedded)?;
    let code = ended.exit_code();
    match store(ended, project, settings) {
        Err(error) if code == 0 => return Err(error),
        // The command's own failure is the likely cause, and its code says more.
        Err(error) if error.is::<NothingMeasured>() => {
            terminal::say(&format!("the command failed with code {code} before anything was measured."));
        }
        Err(error) => terminal::error(&error),
        Ok(()) => {}
    }
    Ok(code.into())
}

fn store(ended: EndedRun, project: &ProjectSettings, settings: &RunSettings) -> Result<()> {
    let conclusion = terminal::relay(|messages| ended.conclude(messages))?;
    Summary::save(conclusion, project, settings)?.say_figures_and_next_steps()
}

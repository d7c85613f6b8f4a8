//! `ducat run`: runs a command with the agent in its JVMs, and stores what they covered.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use ducat_collector::{Coverage, Note, Orders, Record, RunLock, Session, Sighting, Store, Trouble};

use crate::build_tools::Launch;
use crate::footprints::Earlier;
use crate::platform::{self, Ending};
use crate::settings::Settings;
use crate::{NothingMeasured, conclusion, summary, terminal};

pub fn run(settings: &Settings, words: &[OsString]) -> Result<ExitCode> {
    let project = settings.project_to_measure()?;
    let store = settings.store();
    let lock = store.lock()?;
    let earlier = Earlier::load(settings, &store, &lock)?;
    let session = store.start_run(&lock, &project)?;
    let orders = settings.orders(project.clone());
    if orders != (Orders { project, ..Orders::default() }) {
        session.order(orders)?;
    }
    let (launch, ending) = execute(settings, words, &session).inspect_err(|_| store.abandon(&session))?;
    match conclude(settings, &store, &lock, &session, &launch, &ending, earlier) {
        Err(error) if ending.code == 0 => return Err(error),
        // The command's own failure is the likely cause, and its code says more.
        Err(error) if error.is::<NothingMeasured>() => {
            terminal::say(&format!(
                "the command failed with code {} before anything was measured.",
                ending.code
            ));
        }
        Err(error) => terminal::error(&error),
        Ok(()) => {}
    }
    Ok(ending.code.into())
}

fn execute(settings: &Settings, words: &[OsString], session: &Session) -> Result<(Launch, Ending)> {
    let launch = Launch::prepare(words, settings.route, session)?;
    let ending = platform::run_to_end(&mut launch.command()).map_err(|error| {
        let program = words[0].to_string_lossy();
        match error.kind() {
            ErrorKind::NotFound if program.contains(' ') => {
                anyhow!(
                    "cannot start `{program}`: no such program. Give the command without quotes around it."
                )
            }
            ErrorKind::NotFound => {
                anyhow!("cannot start `{program}`: no such program. Check its name and your PATH.")
            }
            _ => anyhow!("cannot start `{program}`: {error}. Check that it is an executable file."),
        }
    })?;
    Ok((launch, ending))
}

/// If storing fails, the session stays on disk, and `report` reads it from there.
fn conclude(
    settings: &Settings,
    store: &Store,
    lock: &RunLock,
    session: &Session,
    launch: &Launch,
    ending: &Ending,
    mut earlier: Earlier,
) -> Result<()> {
    store.recover(lock)?;
    let mut coverage = Coverage::default();
    session.collect(&mut coverage)?;
    launch.notice(session, &coverage).into_iter().for_each(terminal::say);
    conclusion::complete(settings, &mut coverage)?;
    if ending.code != 0 && session.has_seen(Sighting::Signal) {
        coverage.notes.insert(Trouble::Signal.note());
    }
    if let Some(reason) = ending.cut_short() {
        // That is then only a consequence.
        coverage.notes.remove(&Trouble::Signal.note());
        coverage.add(Record::Note(Note::Incomplete(reason)));
    }
    let is_selection = earlier.take_footprints(settings, &mut coverage, ending.code != 0);
    if !is_selection {
        conclusion::ensure_measured(&coverage, launch.advice()).inspect_err(|_| store.abandon(session))?;
    }
    let report = conclusion::save(settings, store, lock, &mut coverage, earlier.data)?;
    summary::say(settings, &coverage, report)
}

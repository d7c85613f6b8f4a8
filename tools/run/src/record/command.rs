//! Runs the user's command with the agent in its JVMs.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::time::SystemTime;

use anyhow::{Result, anyhow};
use ducat_collector::{Marker, Session};
use ducat_data::{JvmProblem, Note, RunTimes};
use ducat_project::build_tools::{self, Launch, Route, Setup};

use super::conclusion::Conclusion;
use super::recording::Recording;
use crate::agent::Agent;
use crate::process::{self, Ending};
use crate::{Embedded, Messages, Workspace, stored, unpack};

/// A command that has ended, and whose session has not been read yet.
pub struct EndedRun<'r> {
    conclusion: Conclusion<'r>,
    session: Session,
    launch: Launch,
    ending: Ending,
    started: SystemTime,
}

/// The command shares ducat's streams. `words` is not empty.
pub fn run_command<'r>(
    workspace: &'r Workspace,
    recording: &'r Recording,
    words: &[OsString],
    route: Route,
    embedded: Embedded,
) -> Result<EndedRun<'r>> {
    let project = workspace.project_to_run()?;
    let store = workspace.store();
    let mut conclusion = Conclusion::lock(workspace, recording)?;
    if recording.append {
        conclusion.earlier = stored::completed(store.latest_locked(&conclusion.lock)?)?;
    }
    let started = SystemTime::now();
    let session = recording.start_run(workspace, &conclusion.lock, project)?;
    let (launch, ending) =
        execute(words, route, workspace, &session, embedded).inspect_err(|_| store.abandon(&session))?;
    Ok(EndedRun { conclusion, session, launch, ending, started })
}

fn execute(
    words: &[OsString],
    route: Route,
    workspace: &Workspace,
    session: &Session,
    embedded: Embedded,
) -> Result<(Launch, Ending)> {
    let agent = Agent::for_session(session, embedded)?;
    let setup = Setup {
        route,
        agent_option: &agent.option,
        agent_options: &agent.guarded_options(),
        description_folder: session.folder(),
        model_jar: embedded.model_jar,
        unpack: &unpack::for_build_tool,
        current_folder: &workspace.folder,
        inherited: &|variable| std::env::var_os(variable),
    };
    let launch = build_tools::with_agent(words, &setup)?;
    let ending =
        process::run_to_end(&mut launch.command()).map_err(|error| cannot_start(launch.program(), &error))?;
    Ok((launch, ending))
}

fn cannot_start(program: &OsStr, error: &io::Error) -> anyhow::Error {
    let program = program.to_string_lossy();
    match error.kind() {
        ErrorKind::NotFound if program.contains(' ') => {
            anyhow!("cannot start `{program}`: no such program. Give the command without quotes around it.")
        }
        ErrorKind::NotFound => {
            anyhow!("cannot start `{program}`: no such program. Check its name and your PATH.")
        }
        _ => anyhow!("cannot start `{program}`: {error}. Check that it is an executable file."),
    }
}

impl<'r> EndedRun<'r> {
    /// As a shell would report it.
    pub fn exit_code(&self) -> u8 {
        self.ending.code
    }

    /// Fails with [`NothingMeasured`](super::NothingMeasured) if there is nothing to store.
    pub fn conclude(self, messages: &mut Messages) -> Result<Conclusion<'r>> {
        let Self { mut conclusion, session, launch, ending, started } = self;
        conclusion.workspace.store().recover(&conclusion.lock)?;
        session.collect(&mut conclusion.run)?;
        conclusion.add_what_did_not_run(messages)?;
        let has_failed = ending.code != 0;
        let notes = &mut conclusion.run.notes;
        if let Some(reason) = ending.cut_short() {
            // That a signal ended a JVM is then only a consequence.
            notes.remove(&JvmProblem::Signal.note());
            notes.insert(Note::Incomplete(reason));
        } else if has_failed && session.has_marker(Marker::Signal) {
            notes.insert(JvmProblem::Signal.note());
        }
        let times = RunTimes { started, ended: SystemTime::now(), has_failed };
        conclusion.end_session(&session, times, launch.advice(), messages)?;
        Ok(conclusion)
    }
}

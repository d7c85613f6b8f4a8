//! `ducat states`: draws the state machine of a class.

use std::io::Write;
use std::time::Instant;

use anyhow::{Result, bail};
use ducat_coverage::machine::Machine;
use ducat_data::ExecutionData;
use ducat_explorer::Purpose;
use ducat_explorer::machine::Request;
use ducat_render::machine::{page, svg, write_dot};
use ducat_render::text;
use ducat_run::explore::{ClassUnderTest, RunningExplorer, machines};
use ducat_run::{Embedded, Workspace, stored};

use crate::arguments::Format;
use crate::progress::Progress;
use crate::settings::{Destination, ExploringSettings, StatesSettings};
use crate::terminal;

pub fn states(
    workspace: &Workspace,
    settings: &StatesSettings,
    to: &Destination,
    embedded: Embedded,
) -> Result<()> {
    let run = stored::latest(workspace)?.unwrap_or_default();
    let machine = draw(workspace, &run, settings, embedded)?;
    to.write(|out| match to.format {
        Format::Json => {
            serde_json::to_writer(&mut *out, &machine)?;
            writeln!(out)
        }
        Format::Dot => write_dot(&machine, out),
        Format::Svg => out.write_all(svg(&machine).as_bytes()),
        Format::Html => out.write_all(page(&machine).as_bytes()),
        _ => text::machine::write_text(&machine, settings.all, to.palette(), out),
    })
}

fn draw(
    workspace: &Workspace,
    run: &ExecutionData,
    settings: &StatesSettings,
    embedded: Embedded,
) -> Result<Machine> {
    let exploring = &settings.exploring;
    let class = ClassUnderTest::find(workspace, run, &settings.class)?;
    if settings.depth.is_none() {
        ensure_calls_recorded(run, class.name(), &settings.class)?;
    }
    let started = Instant::now();
    let explorer =
        &mut start_explorer(class, workspace, run, exploring, Purpose::Machine, embedded)?.explorer;
    let request = Request {
        depth: settings.depth,
        time: exploring.time_left(started),
        max_states: settings.max_states,
        abstraction: &settings.abstraction,
        recordings: &run.calls,
    };
    let progress = Progress::new("Exploring states", None);
    let machine = explorer.machine(&request, &|| progress.step())?;
    drop(progress);
    terminal::warn_of_all(&machine.warnings);
    terminal::relay(|messages| machines::keep(machine, explorer, run, workspace, messages))
}

fn ensure_calls_recorded(run: &ExecutionData, class: &str, asked: &str) -> Result<()> {
    match run.calls.get(class) {
        None => bail!(
            "no run has recorded the calls on {asked}. Add --explore, or measure as in: ducat run --states {} -- mvn test",
            terminal::quoted(asked)
        ),
        Some(calls) if calls.is_empty() => {
            bail!("no test of the last run used an object whose class is exactly {class}. Add --explore.")
        }
        Some(_) => Ok(()),
    }
}

/// Starts the explorer. Where neither the user nor a run has named libraries, it asks the build for them.
pub(super) fn start_explorer(
    class: ClassUnderTest,
    workspace: &Workspace,
    run: &ExecutionData,
    settings: &ExploringSettings,
    purpose: Purpose,
    embedded: Embedded,
) -> Result<RunningExplorer> {
    let mut libraries = workspace.libraries_of(run);
    if libraries.class_path.is_empty() {
        let announce = |tool: &str| {
            terminal::say(&format!("asking {tool} for the class path, since no run has recorded it."))
        };
        match class.ask_build_for_class_path(announce) {
            Ok(class_path) => libraries.class_path = class_path,
            // The class may need no library.
            Err(error) => terminal::warn(&format!(
                "{error}. Name the libraries with --class-path, or measure once with `ducat run`."
            )),
        }
    }
    class.start_explorer(libraries, &settings.values, purpose, embedded)
}

//! The `ducat` command: arguments, settings, build tools and the terminal. It holds no analysis, and no crate depends on it.

mod agent_library;
mod arguments;
mod build_tools;
mod changes;
mod commands;
mod conclusion;
mod contexts;
mod diagram;
mod effects;
mod footprints;
mod json_file;
mod lab;
mod platform;
mod progress;
mod reporting;
mod settings;
mod snapshot;
mod sources;
mod stored;
mod summary;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

use arguments::{Arguments, Command};
use settings::Settings;

const UNUSABLE_INPUT: u8 = 2;

/// A failure whose exit code is not [`UNUSABLE_INPUT`].
#[derive(Debug)]
struct NothingMeasured(String);

impl NothingMeasured {
    const EXIT_CODE: u8 = 4;
}

impl std::fmt::Display for NothingMeasured {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "nothing was measured: {}", self.0)
    }
}

impl std::error::Error for NothingMeasured {}

fn main() -> ExitCode {
    execute(Arguments::parse()).unwrap_or_else(|error| {
        terminal::error(&error);
        ExitCode::from(if error.is::<NothingMeasured>() {
            NothingMeasured::EXIT_CODE
        } else {
            UNUSABLE_INPUT
        })
    })
}

fn execute(arguments: Arguments) -> anyhow::Result<ExitCode> {
    match &arguments.command {
        // A shell asks at its start, in any folder, so a mistake in some ducat.toml must not matter.
        Command::Completions { shell } => return commands::completions(*shell).map(|()| ExitCode::SUCCESS),
        Command::Man { folder } => return commands::manual(folder).map(|()| ExitCode::SUCCESS),
        Command::Plugin(call) => return commands::plugin(&arguments.places, call),
        _ => {}
    }
    let settings = Settings::resolve(&arguments)?;
    let _own_files = footprints::own_files::Watch::start(&settings);
    match &arguments.command {
        Command::Run { command, .. } => return commands::run(&settings, command),
        Command::Report { globs, .. } => commands::report(&settings, globs)?,
        Command::Check { .. } => return commands::check(&settings),
        Command::Merge { shards, .. } => commands::merge(&settings, shards)?,
        Command::Completions { .. } | Command::Man { .. } | Command::Plugin(_) => {
            unreachable!("handled above")
        }
        Command::Explain { place, .. } => commands::explain(&settings, place)?,
        Command::Graph { method, kind, .. } => commands::graph(&settings, method, *kind)?,
        Command::Suspects { .. } => commands::suspects(&settings)?,
        Command::Select { .. } => commands::select(&settings)?,
        Command::Effects { class, .. } => commands::effects(&settings, class)?,
        Command::Relations { subject, .. } => commands::relations(&settings, &subject.paths)?,
        Command::Firewall { subject, changed, .. } => commands::firewall(&settings, &subject.paths, changed)?,
        Command::Order { subject, changed, .. } => commands::order(&settings, &subject.paths, changed)?,
        Command::States { exploring, .. } => commands::states(&settings, &exploring.class)?,
        Command::Generate { exploring, force, .. } => {
            commands::generate(&settings, &exploring.class, *force)?
        }
        Command::Pairs { paths, .. } => commands::pairs(&settings, paths)?,
        Command::Instrument { paths, .. } => commands::instrument(&settings, paths)?,
        Command::Agent { .. } => commands::agent(&settings)?,
    }
    Ok(ExitCode::SUCCESS)
}

//! The `ducat` command: arguments, settings and the terminal. No other crate depends on it.
//!
//! ```text
//! arguments ──► settings (flags, then ducat.toml, then defaults) ──► commands ──► terminal
//! ```
//!
//! A command gets the groups of settings that it needs, calls the other crates with plain values, and prints.

mod arguments;
mod commands;
mod progress;
mod reporter;
mod settings;
mod shared_baselines;
mod summary;
mod terminal;

use std::process::ExitCode;

use clap::Parser;
use ducat_run::Embedded;
use ducat_run::record::NothingMeasured;

// The exit codes, besides 0 and those of the command that `ducat run` starts.
const UNUSABLE_INPUT: u8 = 2;
const GATE_FAILED: u8 = 3;
const NOTHING_MEASURED: u8 = 4;

pub fn main(embedded: Embedded) -> ExitCode {
    commands::execute(&arguments::Arguments::parse(), embedded).unwrap_or_else(|error| {
        terminal::error(&error);
        ExitCode::from(if error.is::<NothingMeasured>() { NOTHING_MEASURED } else { UNUSABLE_INPUT })
    })
}

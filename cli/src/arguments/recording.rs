//! The flags of the commands that record data or add to it.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use ducat_data::{Scope, ScopeSet};

use super::values::{Format, Route, scope_parser};
use super::whole_program::AnalysisFlags;

#[derive(Args, Default)]
pub struct RunFlags {
    /// How the agent reaches the JVMs [default: environment]
    #[arg(long)]
    pub route: Option<Route>,
    #[command(flatten)]
    pub recording: RecordingFlags,
    /// Record which tests cover each pair and line, with JUnit 4, 5 or 6 or TestNG
    #[arg(long)]
    pub per_test: bool,
    /// Record the calls on the objects of this class, for `ducat states`
    #[arg(long, value_delimiter = ',', value_name = "CLASS")]
    pub states: Vec<String>,
    /// Add to the stored data, and do not replace it
    #[arg(long)]
    pub append: bool,
    #[command(flatten)]
    pub program: AnalysisFlags,
    /// The command and its arguments, after --
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    pub command: Vec<OsString>,
}

#[derive(Args)]
pub struct AgentFlags {
    /// The form of the result [default: text]
    #[arg(long, value_parser = Format::among(Format::PLAIN))]
    pub format: Option<Format>,
    #[command(flatten)]
    pub recording: RecordingFlags,
}

#[derive(Args)]
pub struct InstrumentFlags {
    /// The folder to write to
    #[arg(long, short, value_name = "DIR")]
    pub output: Option<PathBuf>,
    /// The form of the summary [default: text]
    #[arg(long, value_parser = Format::among(Format::PLAIN))]
    pub format: Option<Format>,
    #[command(flatten)]
    pub recording: RecordingFlags,
    /// Folders and jars [default: the project's classes]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}

#[derive(Args)]
pub struct MergeFlags {
    /// The form of the summary [default: text]
    #[arg(long, value_parser = Format::among(Format::PLAIN))]
    pub format: Option<Format>,
    /// Data folders, or projects that have a .ducat folder
    #[arg(required = true, value_name = "DIR")]
    pub shards: Vec<PathBuf>,
}

#[derive(Args, Default)]
pub struct RecordingFlags {
    /// What to record besides method scope, as in state,path
    #[arg(long, value_delimiter = ',', value_name = "LIST", value_parser = scope_parser(ScopeSet::all()))]
    pub scope: Vec<Scope>,
}

//! The flags of the commands that run a class in the explorer.

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde::Deserialize;

use super::values::Format;

#[derive(Args)]
pub struct StatesFlags {
    /// The form of the result [default: text]
    #[arg(long, value_parser = Format::among(Format::OF_RELATIONS))]
    pub format: Option<Format>,
    /// Write to this file, not to stdout
    #[arg(long, short, value_name = "PATH")]
    pub output: Option<PathBuf>,
    /// Call every method on every state. Without it: only what the tests did in a run with --states
    #[arg(long)]
    pub explore: bool,
    /// How many calls after a constructor to explore. It implies --explore [default: 5]
    #[arg(long, value_name = "N")]
    pub depth: Option<u16>,
    /// How many states to find at most [default: 500]
    #[arg(long, value_name = "N")]
    pub max_states: Option<NonZeroU32>,
    /// Keep apart all states whose objects differ
    #[arg(long)]
    pub concrete: bool,
    /// List every state, condition and transition
    #[arg(long)]
    pub all: bool,
    #[command(flatten)]
    pub exploring: ExploringFlags,
}

#[derive(Args)]
pub struct GenerateFlags {
    /// The form of the summary [default: text]
    #[arg(long, value_parser = Format::among(Format::PLAIN))]
    pub format: Option<Format>,
    /// The .java file to write, or the folder at which its packages start [default: the module's src/test/java]
    #[arg(long, short, value_name = "PATH")]
    pub output: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long)]
    pub force: bool,
    /// The JUnit to write for, 4 or 5 [default: that of the class path]
    #[arg(long, value_name = "VERSION")]
    pub junit: Option<u8>,
    /// How to look for call sequences [default: guided]
    #[arg(long)]
    pub search: Option<Search>,
    #[command(flatten)]
    pub exploring: ExploringFlags,
}

#[derive(Args)]
pub struct ExploringFlags {
    /// As in Stack or shop.Stack
    #[arg(value_name = "CLASS")]
    pub class: String,
    /// The only arguments of a type, as in int=1,2,3,4 or 'Clock=new FakeClock(0)'
    #[arg(long, value_name = "TYPE=V,V...")]
    pub values: Vec<String>,
    /// How long it may take [default: 20 for states, 30 for generate]
    #[arg(long, value_name = "N")]
    pub seconds: Option<NonZeroU32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Search {
    /// Led by the missed pairs and transitions
    Guided,
    /// By chance alone, for comparison
    Random,
}

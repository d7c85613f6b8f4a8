//! The flags of the commands that run a class in the explorer.

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueEnum};
use ducat_coverage::RequirementId;
use serde::Deserialize;

use super::values::{Format, gap_id};

#[derive(Args)]
pub struct StatesFlags {
    /// As in Stack or shop.Stack
    #[arg(value_name = "CLASS")]
    pub class: String,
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
    /// Tell states apart by only these fields and methods [default: those that decide most, if there are over 15 states]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', conflicts_with = "concrete")]
    pub by: Vec<String>,
    /// Show the whole machine, and list every state, condition and transition
    #[arg(long)]
    pub all: bool,
    #[command(flatten)]
    pub exploring: ExploringFlags,
}

#[derive(Args)]
#[command(group = ArgGroup::new("wanted").required(true).args(["class", "gap", "diff"]))]
pub struct GenerateFlags {
    /// Write for the gaps of this class, as in Stack or shop.Stack
    #[arg(value_name = "CLASS")]
    pub class: Option<String>,
    /// Write for these gaps, by their ids in `ducat gaps`
    #[arg(long, value_name = "ID", num_args = 1.., value_delimiter = ',', value_parser = gap_id)]
    pub gap: Vec<RequirementId>,
    /// Write for the gaps in what has changed since this git revision
    #[arg(long, value_name = "REV")]
    pub diff: Option<String>,
    /// How many tests to write at most [default: 20]
    #[arg(long, value_name = "N")]
    pub limit: Option<NonZeroU32>,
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
    /// The only arguments of a type, as in int=1,2,3,4 or 'Clock=new FakeClock(0)'
    #[arg(long, value_name = "TYPE=V,V...")]
    pub values: Vec<String>,
    /// How long it may take for a class [default: 20 for states, 30 for generate]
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

//! The flags of the commands and scopes that analyse a whole program.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use ducat_program::relations;
use serde::Deserialize;

use super::values::Format;

const HEADING: &str = "Analysis of the whole program";

#[derive(Args)]
pub struct RelationsFlags {
    /// The form of the result [default: text]
    #[arg(long, value_parser = Format::among(Format::OF_RELATIONS))]
    pub format: Option<Format>,
    /// One edge for each statement
    #[arg(long)]
    pub extended: bool,
    #[command(flatten)]
    pub diagram: DiagramFlags,
}

#[derive(Args)]
pub struct FirewallFlags {
    /// The form of the result [default: text]
    #[arg(long, value_parser = Format::among(Format::PLAIN))]
    pub format: Option<Format>,
    #[command(flatten)]
    pub changed: ChangedFlags,
    #[command(flatten)]
    pub diagram: DiagramFlags,
}

#[derive(Args)]
pub struct OrderFlags {
    /// The form of the result [default: text]
    #[arg(long, value_parser = Format::among(Format::PLAIN))]
    pub format: Option<Format>,
    /// Start with the classes that nothing depends on, and give the stubs of each level
    #[arg(long)]
    pub top_down: bool,
    #[command(flatten)]
    pub changed: ChangedFlags,
    #[command(flatten)]
    pub diagram: DiagramFlags,
}

#[derive(Args)]
pub struct SelectFlags {
    /// One class on each line, JSON with reasons, or the arguments of a build tool [default: text]
    #[arg(long, value_parser = Format::among(Format::OF_SELECT))]
    pub format: Option<Format>,
    /// Write to this file, not to stdout
    #[arg(long, short, value_name = "PATH")]
    pub output: Option<PathBuf>,
    /// Never select the test classes that match, such as those that the build excludes
    #[arg(long, value_name = "GLOB")]
    pub skip: Vec<String>,
    /// Files that no test reads, so that a change to one selects nothing [default: documentation]
    #[arg(long, value_name = "GLOB")]
    pub unread: Vec<String>,
    #[command(flatten)]
    pub program: AnalysisFlags,
}

#[derive(Args)]
pub struct EffectsFlags {
    /// The form of the result [default: text]
    #[arg(long, value_parser = Format::among(Format::PLAIN))]
    pub format: Option<Format>,
    /// Write to this file, not to stdout
    #[arg(long, short, value_name = "PATH")]
    pub output: Option<PathBuf>,
    /// As in Cart, shop.Cart or java.util.List
    #[arg(value_name = "CLASS")]
    pub class: String,
}

#[derive(Args, Clone, Default)]
pub struct AnalysisFlags {
    /// How to find the classes that a variable can hold [default: object, and andersen in context scope]
    #[arg(long, help_heading = HEADING)]
    pub analysis: Option<Analysis>,
    /// An entry point: a class with main, tests or an API, or a glob [default: every main, test and public method]
    #[arg(long, help_heading = HEADING, value_name = "CLASS", value_delimiter = ',')]
    pub main: Vec<String>,
    /// After this time, the object analysis gives way to andersen, and any other stops [default: 60]
    #[arg(long, help_heading = HEADING, value_name = "N")]
    pub budget_seconds: Option<u32>,
    /// The same for its memory [default: 1500]
    #[arg(long, help_heading = HEADING, value_name = "N")]
    pub budget_megabytes: Option<u32>,
}

#[derive(Args)]
pub struct DiagramFlags {
    /// Write to this file, not to stdout
    #[arg(long, short, value_name = "PATH")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub program: AnalysisFlags,
    /// Class files, folders and jars [default: the project's classes]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}

#[derive(Args)]
pub struct ChangedFlags {
    /// The classes that have changed, as in Cart, shop.Cart or 'shop.tax.*'
    #[arg(long, num_args = 1.., value_delimiter = ',', value_name = "CLASS")]
    pub changed: Vec<String>,
    /// Take the classes whose source has changed since this git revision, uncommitted edits included
    #[arg(long, value_name = "REV")]
    pub diff: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Analysis {
    /// Every subclass of its declared type
    Cha,
    /// Those that the program creates somewhere
    Rta,
    /// Those whose objects can flow to it
    Andersen,
    /// The same, with each method followed for each of its objects
    Object,
}

impl From<Analysis> for relations::Analysis {
    fn from(analysis: Analysis) -> Self {
        match analysis {
            Analysis::Cha => Self::Cha,
            Analysis::Rta => Self::Rta,
            Analysis::Andersen => Self::Andersen,
            Analysis::Object => Self::Object,
        }
    }
}

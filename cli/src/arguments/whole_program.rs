//! The flags of the commands and scopes that analyse a whole program.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use ducat_program::relations;
use serde::Deserialize;

const HEADING: &str = "Analysis of the whole program";

#[derive(Args, Default)]
pub struct WholeProgram {
    /// How to find the classes that a variable can hold [default: object, and andersen in context scope]
    #[arg(long, help_heading = HEADING)]
    pub analysis: Option<Analysis>,
    /// An entry point: a class with main, tests or an API, or a glob [default: every main, test and public method]
    #[arg(long, help_heading = HEADING, value_name = "CLASS", value_delimiter = ',')]
    pub main: Vec<String>,
    /// After this time, the object analysis gives way to andersen [default: 60]
    #[arg(long, help_heading = HEADING, value_name = "N")]
    pub budget_seconds: Option<u32>,
    /// The same for its memory [default: 1500]
    #[arg(long, help_heading = HEADING, value_name = "N")]
    pub budget_megabytes: Option<u32>,
}

#[derive(Args)]
pub struct Subject {
    /// Write to this file, not to stdout
    #[arg(long, short, value_name = "PATH")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub program: WholeProgram,
    /// Class files, folders and jars [default: the project's classes]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}

#[derive(Args)]
pub struct ChangedClasses {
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

//! The flags of the commands that run a class in the explorer.

use std::num::NonZeroU32;

use clap::{Args, ValueEnum};
use serde::Deserialize;

#[derive(Args)]
pub struct Exploring {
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Search {
    /// Led by the missed pairs and transitions
    #[default]
    Guided,
    /// By chance alone, for comparison
    Random,
}

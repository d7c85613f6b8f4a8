//! One file for each command.

mod agent;
mod check;
mod completions;
mod effects;
mod export;
mod instrument;
mod manual;
mod merge;
mod pairs;
mod plugin;
mod relations;
mod report;
mod run;
mod select;
mod states;
mod suspects;
mod views;

pub use agent::agent;
pub use check::check;
pub use completions::completions;
pub use effects::effects;
pub use instrument::instrument;
pub use manual::manual;
pub use merge::merge;
pub use pairs::pairs;
pub use plugin::plugin;
pub use relations::{firewall, order, relations};
pub use report::report;
pub use run::run;
pub use select::select;
pub use states::{generate, states};
pub use suspects::suspects;
pub use views::{explain, graph};

use crate::reporting::build_report;

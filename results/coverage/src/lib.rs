//! One model of a project's coverage. It knows neither how the data was recorded nor how a result is laid out.
//!
//! ```text
//! ExecutionData ──► judge ──► scopes ──► ignore ──► baseline ──► diff ──► count ──► Report
//! ```
//!
//! [`Report::build`] is the only way to a report. Whatever a scope asks of the tests is a [`Requirement`], so counting,
//! ignoring, narrowing to a diff, gates, gaps and suspects are written once. Each module of [`scopes`] lists its own
//! requirements, judges them and puts them into words.

pub mod baseline;
mod block_lines;
mod build;
mod count;
mod criteria;
mod diff;
mod gaps;
mod gate;
mod ignore;
mod judge;
pub mod machine;
mod model;
mod ranking;
pub mod scopes;
mod suspects;
#[cfg(test)]
mod tests;
mod verdict;
pub mod wording;

pub use build::{Options, SourceCheck, WholeProgram, project_of};
pub use criteria::{Count, Criterion, PUseRule, Totals};
pub use ducat_data::Scope;
pub use gaps::Gap;
pub use gate::{Gate, Standing, Unit};
pub use model::*;
pub use ranking::{Cause, Order, Quiet, RankedGap, Ranking};
pub use suspects::{Suspect, Suspects, Tally};
pub use verdict::{GateResult, Verdict};

/// With more classes, the summary of a run and the default report have no gaps. To find and rank them takes far longer
/// than the figures do.
pub const MOST_RANKED_CLASSES: usize = 10_000;

/// The version of every JSON result.
pub const SCHEMA: u32 = 1;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Analysis(#[from] ducat_program::AnalysisError),
    #[error(transparent)]
    Changes(#[from] ducat_sources::changes::Error),
}

pub type Result<T> = std::result::Result<T, Error>;

//! Starts JVMs with the agent, and stores what they recorded.
//!
//! ```text
//! run_command ──► EndedRun ──┐
//!                            ├──► Conclusion ──► save ──► the stored run
//! BuildSteps (a plugin) ─────┘
//! ```
//!
//! JVMs write into a session. A [`Conclusion`] is that session's data with the classes that never loaded and with the
//! footprints of the tests. Until it is saved the session stays on disk, and a report can be made from there.

mod build_steps;
mod command;
mod conclusion;
mod footprints;
mod recording;

pub use build_steps::{BuildOutcome, BuildSteps, Parts};
pub use command::{EndedRun, run_command};
pub use conclusion::{Conclusion, NothingMeasured, Saved};
pub use recording::{Recording, start_agent};

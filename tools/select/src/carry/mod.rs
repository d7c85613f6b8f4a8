//! Joins a run of some tests with the earlier data of the others.
//!
//! After a selection, the next run has only the selected test classes. The others keep their [`footprints`] and their
//! [`coverage`]. [`selection`] works out which of the selected ones have really run, and [`reused`] does
//! so for the results that Gradle has kept.

mod coverage;
mod footprints;
mod reused;
mod selection;

pub use footprints::renew_footprints;
pub use reused::add_reused;
pub use selection::{Carried, carry_forward, may_run_no_test};

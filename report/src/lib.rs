//! One model of a project's coverage, and its renderers. It knows nothing of how the data was recorded.

mod build;
mod criteria;
mod evidence;
pub mod json;
mod kotlin;
mod model;
mod per_test;
pub mod text;

pub use build::{FindSource, Options};
pub use criteria::{Count, Criterion, PUseRule, Totals};
pub use model::{ClassReport, Diff, LineReport, MethodReport, PairReport, Report, Skipped, Status};
pub use per_test::{TestOutcome, TestReport, TestSet};

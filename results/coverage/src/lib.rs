//! One model of a project's coverage, and its renderers. It knows nothing of how the data was recorded.

mod build;
mod changed;
pub mod class_scope;
pub mod contexts;
mod criteria;
pub mod diagram;
mod evidence;
mod gaps;
mod gate;
mod ignore;
pub mod json;
mod leaders;
pub mod machine;
mod method;
mod model;
mod neighbours;
mod per_test;
mod piece_lines;
mod recount;
mod relations;
mod scope;
mod suspects;
pub mod text;
mod verdict;
mod warnings;

pub use build::{FindSource, Options};
pub use changed::{Change, Deletion, Edits};
pub use criteria::{Count, Criterion, PUseRule, Totals};
pub use gate::{Gate, Standing, Unit};
pub use ignore::IgnoreRules;
pub use leaders::Gap;
pub use model::{
    ClassReport, Diff, LineReport, MethodReport, Origin, PairDetails, PairReport, PathReport, Piece, Report,
    Skipped, Status, Unchanged,
};
pub use per_test::{TestOutcome, TestReport, TestSet};
pub use relations::{EdgeReport, MethodEdges};
pub use scope::Scope;
pub use suspects::Suspects;
pub use verdict::Verdict;

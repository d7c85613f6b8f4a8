//! One model of a project's coverage, and its renderers. It knows nothing of how the data was recorded.

mod build;
#[path = "diff/narrow.rs"]
mod changed;
#[path = "scopes/class/mod.rs"]
pub mod class_scope;
#[path = "scopes/context/mod.rs"]
pub mod contexts;
mod criteria;
pub mod diagram;
#[path = "judge/evidence.rs"]
mod evidence;
#[path = "scopes/method/infeasible.rs"]
mod gaps;
mod gate;
mod ignore;
pub mod json;
#[path = "scopes/method/leaders.rs"]
mod leaders;
pub mod machine;
#[path = "judge/mod.rs"]
mod method;
mod model;
#[path = "judge/inlined.rs"]
mod neighbours;
#[path = "judge/covering_tests.rs"]
mod per_test;
#[path = "block_lines.rs"]
mod piece_lines;
#[path = "count.rs"]
mod recount;
#[path = "scopes/relation/mod.rs"]
mod relations;
#[path = "scopes/state.rs"]
mod scope;
mod suspects;
pub mod text;
mod verdict;
#[path = "build/warnings.rs"]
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

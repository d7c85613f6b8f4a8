//! Explanations, graphs and the HTML report: the views that help a reader to understand a gap.
//!
//! They show the report's model, and analyse a stored class again only for what the model leaves out: the
//! blocks and edges between a definition and a use. They know nothing of how the data was recorded.

pub mod contexts;
pub mod explain;
pub mod exports;
pub mod graph;
pub mod html;
mod json;
pub mod machine;
pub mod relations;
mod source;
pub mod target;
pub mod witness;

// TEMPORARY
pub mod paths {
    pub use ducat_witness::{DefUsePath, Step, StepKind, caught_name, place};

    pub use crate::witness::{PairPath, find_paths as find_with};
    pub(crate) use crate::witness::{PathFinder as Finder, by_definition, flow_of};
}

// TEMPORARY
pub mod sequences {
    pub use ducat_witness::{Call, CallSequence as Sequence};

    pub use crate::witness::OutlinedReport as Atlas;
    pub(crate) use crate::witness::SequenceFinder as Guide;
}

use ducat_classfile::without_package;
use ducat_collector::Coverage;
use ducat_coverage::{ClassReport, PairReport, Status};

/// The class file that `class` was made from. It is empty if `class` comes from other data.
fn bytes_of<'c>(coverage: &'c Coverage, class: &ClassReport) -> &'c [u8] {
    coverage.classes.get(&class.id).and_then(|it| it.file.as_ref()).map_or(&[], |file| &file.bytes)
}

/// As the JSON report has it.
fn id_of(pair: &PairReport) -> String {
    format!("{:08x}", pair.id)
}

/// Without its package.
fn simple_name(class: &ClassReport) -> &str {
    without_package(&class.name)
}

/// The last part of a source's path.
fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Tells the statuses apart without colour.
fn mark_of(status: Status) -> &'static str {
    match status {
        Status::Covered => "✓",
        Status::Missed => "✗",
        Status::Infeasible => "∅",
        Status::Ignored => "–",
    }
}

/// How wide a text is at most in a monospaced font. East Asian letters and emoji take two columns.
fn columns_of(text: &str) -> usize {
    text.chars().map(|letter| if letter >= '\u{2e80}' { 2 } else { 1 }).sum()
}

//! Lays out results: text, JSON, HTML, graphs and the formats of other tools. It knows nothing of how the data was
//! recorded.
//!
//! The renderers show the report's model. They analyse a stored class again only for what the model leaves out: the
//! blocks and edges between a definition and a use.

pub mod diagram;
mod drawing;
pub mod editor;
pub mod explain;
pub mod exports;
pub mod gaps;
pub mod graph;
pub mod html;
pub mod json;
pub mod machine;
pub mod relations;
mod source;
pub mod target;
pub mod text;
pub mod witness;

use ducat_classfile::without_package;
use ducat_coverage::{ClassReport, Status};

/// A class's name without its package.
fn simple_name(class: &ClassReport) -> String {
    without_package(&class.name_in_source()).into()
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

//! `ducat explain`, `ducat graph`, the views of `ducat relations` and the HTML report.

mod contexts;
mod drawing;
mod explain;
mod graph;
mod relations;
mod site;

pub use explain::explain;
pub use graph::graph;
pub use relations::draw_relations;
pub use site::write_site;

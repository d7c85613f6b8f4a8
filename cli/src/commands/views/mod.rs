//! `ducat explain`, `ducat graph` and the HTML report.

mod explain;
mod graph;
mod site;

pub use explain::explain;
pub use graph::graph;
pub use site::write_site;

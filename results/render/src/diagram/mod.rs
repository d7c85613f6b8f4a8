//! A relation diagram, a firewall and a test order, as text and as JSON.

pub mod json;
pub mod text;

use ducat_program::relations::{Diagram, Kind};
use serde::Serialize;

/// The figures by which analyses are compared. Inheritance does not depend on the analysis, and has its own.
#[derive(Serialize)]
struct Totals {
    classes: usize,
    inheritance: usize,
    aggregation: usize,
    association: usize,
    /// Aggregations and associations, one for each statement.
    extended: usize,
    mean_firewall: f64,
}

impl Totals {
    fn of(diagram: &Diagram) -> Self {
        let count = |kind| diagram.plain_edges().filter(|edges| edges[0].kind == kind).count();
        let inheritance = count(Kind::Inheritance);
        Self {
            classes: diagram.classes.len(),
            inheritance,
            aggregation: count(Kind::Aggregation),
            association: count(Kind::Association),
            extended: diagram.edges.len() - inheritance,
            mean_firewall: (diagram.mean_firewall() * 10.0).round() / 10.0,
        }
    }
}

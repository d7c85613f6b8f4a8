//! Explanations, graphs and the HTML report.

pub mod paths;

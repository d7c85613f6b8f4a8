//! Explanations, graphs and the HTML report.

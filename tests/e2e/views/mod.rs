//! `explain`, `graph` and the HTML report.

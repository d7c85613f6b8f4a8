//! The report in the formats that CI tools read.

//! Counts, lists and tables in English plain text. It knows nothing of the JVM or of coverage.

mod columns;
mod words;

pub use columns::{Align, Columns, width};
pub use words::{first_of, ordinal, plural, printable};

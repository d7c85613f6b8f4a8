//! Counts, lists and tables in English plain text. It knows nothing of the JVM or of coverage.

mod columns;
mod palette;
mod words;

pub use columns::{Align, Columns, width};
pub use palette::Palette;
pub use words::{first_few, first_of, ordinal, plural, printable};

//! A project's source files: which one a class has, whether it is still the text that was measured, and what has changed
//! in it. All of that takes a parser, so it is not in `ducat_project`, which the agent links.

pub mod changes;
mod finder;
mod generated;
mod index;
mod stamp;

pub use finder::SourceFinder;
pub use generated::GeneratedSources;
pub use stamp::{IGNORE_MARKER, SourceState};

use ducat_project::{SourceFile, with_plain_line_ends};
use ducat_syntax::{Language, Syntax};

/// `None` if the file cannot be read.
pub fn parse(file: &SourceFile) -> Option<Syntax> {
    Some(Syntax::parse(with_plain_line_ends(&file.read().ok()?), Language::of(&file.path)))
}

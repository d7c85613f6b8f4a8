//! What a run remembers of a source file.

use serde::{Deserialize, Serialize};

/// Tells whether a source file is still the one that was measured, without storing its text.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SourceStamp {
    /// The hash of the text without its byte order mark, its kind of line ending and its ignore comments. Adding
    /// one of those to a line therefore needs no new run.
    pub hash: u64,
    pub lines: u32,
    pub ignore_comments: Vec<IgnoreComment>,
}

/// A comment that takes code out of the totals.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct IgnoreComment {
    pub line: u32,
    /// What follows `ducat:ignore` on its line.
    pub words: String,
    /// The comment's own line if that has code, and else the next one that has.
    pub code_line: u32,
    pub code: String,
}

//! The lines of text in a node or on an edge.

use ducat_text::printable;

pub(crate) struct Row {
    pub text: String,
    /// Whether it tells of a gap, and so is coloured.
    pub is_missed: bool,
}

impl Row {
    /// A row that tells of no gap.
    pub fn plain(text: &str) -> Self {
        Self { text: legible(text), is_missed: false }
    }
}

/// A printable text that is also fit for XML, which has no way to write the last two characters of the basic plane.
pub(crate) fn legible(text: &str) -> String {
    printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// A [`legible`] text, with an ellipsis in place of all but its first letters.
pub(crate) fn shortened(text: &str, letters: usize) -> String {
    let text = legible(text);
    match text.char_indices().nth(letters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

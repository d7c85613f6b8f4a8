//! Puts any text into a code span.

use ducat_text::printable;

const MAX_LETTERS: usize = 300;

/// The fence is longer than any run of backticks inside it.
pub(crate) fn code(text: &str) -> String {
    let mut text = printable(text);
    if let Some((end, _)) = text.char_indices().nth(MAX_LETTERS) {
        text.replace_range(end.., "…");
    }
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}
